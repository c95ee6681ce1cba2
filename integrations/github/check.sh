#!/usr/bin/env bash
# The step of action.yml. Its inputs come as variables, so none is ever run as shell.
set -euo pipefail
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
give_up() {
  output verdict unknown
  echo "::error title=spillstat::$1"
  exit 2
}

if ! command -v spillstat >/dev/null; then
  export GOBIN=$RUNNER_TEMP/spillstat
  CGO_ENABLED=0 go install -C "$GITHUB_ACTION_PATH" -buildvcs=false ./cmd/spillstat || give_up "cannot build spillstat"
  PATH=$GOBIN:$PATH
  echo "$GOBIN" >>"$GITHUB_PATH"
fi

# A pattern that matches nothing stays as it is, and spillstat reports it.
set -f
IFS=$'\r\n' read -r -d '' -a lines <<<"$SPILLSTAT_PATHS" || true
read -r -d '' -a flags <<<"${SPILLSTAT_ARGS:-}" || true
set +f
paths=()
for line in ${lines[@]+"${lines[@]}"}; do
  IFS=
  # shellcheck disable=SC2206 # a pattern, which the empty IFS keeps whole
  paths+=($line)
  unset IFS
done

# A pull request must not be able to excuse itself, so its own copy counts only if the base has none.
baseline=${SPILLSTAT_BASELINE:-}
if [[ $baseline && ${GITHUB_BASE_REF:-} ]]; then
  depth=--no-tags
  [[ $(git rev-parse --is-shallow-repository) == true ]] && depth=--depth=1
  git fetch --quiet --no-tags "$depth" origin "refs/heads/$GITHUB_BASE_REF" || give_up "cannot fetch the base branch, which has the baseline"
  stored=$(git rev-parse FETCH_HEAD):./$baseline
  if git cat-file -e "$stored" 2>/dev/null; then
    baseline=$stored
  else
    echo "::warning title=spillstat::the base branch has no baseline, so that of the pull request is used"
  fi
fi

sarif=${SPILLSTAT_SARIF:-spillstat.sarif}
[[ $sarif == *.sarif ]] || give_up "the name of the SARIF file must end in .sarif"
rm -f -- "$sarif"
status=0
spillstat check --format github -o "$sarif" ${baseline:+--baseline "$baseline"} ${flags[@]+"${flags[@]}"} -- ${paths[@]+"${paths[@]}"} || status=$?

case $status in
  0) output verdict pass ;;
  1) output verdict fail ;;
  *) output verdict unknown ;;
esac
[[ $sarif == /* ]] || sarif=$PWD/$sarif
[[ ! -f $sarif ]] || output sarif "$sarif"
exit $status
