#!/usr/bin/env bash
# Rebuilds junit/ from junit/suite. Needs pytest and clang-22 on PATH.
set -euo pipefail
cd "$(dirname "$0")/junit"
export PYTHONPATH=$PWD/../../junit/plugin PYTHONDONTWRITEBYTECODE=1

run() {
  pytest -q -p no:cacheprovider -p spillstat_relevance --rootdir=suite --tb=line -o junit_logging=system-err \
    --junitxml="$1" "${@:2}" >/dev/null || true
  sed -i "s/hostname=\"[^\"]*\"/hostname=\"runner\"/; s|$PWD/||g" "$1"
}
run first.xml suite --relevance-out=relevance.json
RETRY=1 run retry.xml suite -k recurrence
