#!/usr/bin/env bash
# generate-releases.sh PTXAS...: compiles src/stack.hip with each ptxas into releases/. The samples
# are from 12.4, the last that was seen to list no spills, and 12.6. Needs clang-22, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT
clang-22 -x cuda -nocudainc -nocudalib --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 \
  -Wno-unknown-cuda-version -O3 -S src/stack.hip -o "$ptx"
mkdir -p releases
for ptxas; do
  release=$("$ptxas" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
  "$ptxas" -arch=sm_80 "$ptx" -o "releases/$release.cubin"
done
