#!/usr/bin/env bash
# The main step of action.yml. Its inputs come as variables, so none is ever run as shell.
set -euo pipefail
scratch=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/spillstat.XXXXXX")
markdown=$scratch/comment.md

output() { echo "$1=${2//[$'\r\n']/ }" >>"$GITHUB_OUTPUT"; }

# give_up leaves a verdict too, so that the comment does not keep that of an earlier push.
give_up() {
  output verdict unknown
  echo "::error title=spillstat::$1"
  echo "### CANNOT TELL: $1" | tee "$markdown" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  exit 2
}

# name_use tells this use of the action from the others, whose comments and alerts it must not replace.
name_use() {
  local count=$((${SPILLSTAT_USES:-0} + 1)) use
  echo "SPILLSTAT_USES=$count" >>"${GITHUB_ENV:-/dev/null}"
  use=${GITHUB_WORKFLOW:-}/${GITHUB_JOB:-}/$count/$(cksum <<<"${SPILLSTAT_MATRIX:-}" | cut -d' ' -f1)
  output use "${SPILLSTAT_CATEGORY:-$use}"
  # With no category, upload-sarif makes one from the job and its matrix, which serves only once.
  if [[ ${SPILLSTAT_CATEGORY:-} ]] || ((count > 1)); then
    output category "${SPILLSTAT_CATEGORY:-$use}"
  fi
}

find_spillstat() {
  command -v spillstat >/dev/null && return
  export GOBIN=$RUNNER_TEMP/spillstat
  CGO_ENABLED=0 go install -C "$GITHUB_ACTION_PATH" -buildvcs=false ./cmd/spillstat || give_up "cannot build spillstat"
  PATH=$GOBIN:$PATH
  echo "$GOBIN" >>"$GITHUB_PATH"
}

# split_inputs sets paths and flags. A pattern that matches nothing stays as it is, and spillstat reports it.
split_inputs() {
  local lines line
  IFS=$'\r\n' read -r -d '' -a lines <<<"$SPILLSTAT_PATHS" || true
  read -r -d '' -a flags <<<"${SPILLSTAT_ARGS:-}" || true
  paths=()
  local IFS=
  for line in ${lines[@]+"${lines[@]}"}; do
    # shellcheck disable=SC2206 # a pattern, which the empty IFS keeps whole
    paths+=($line)
  done
  ((${#paths[@]})) || give_up "the input paths is empty"
}

# In a container job the checkout belongs to another user, and git refuses to read it. trust_checkout
# lifts that for this step alone, and keeps git from looking for a repository above the workspace.
trust_checkout() {
  command -v git >/dev/null || return 0
  local config=$scratch/gitconfig
  git config --file "$config" --add include.path "${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config"
  git config --file "$config" --add include.path "${GIT_CONFIG_GLOBAL:-${HOME:-}/.gitconfig}"
  git config --file "$config" safe.directory '*'
  GIT_CEILING_DIRECTORIES=$(dirname "${GITHUB_WORKSPACE:-$PWD}")
  export GIT_CONFIG_GLOBAL=$config GIT_CEILING_DIRECTORIES
}

# builds_its_ref reports whether this run builds the branch or tag in GITHUB_REF. Under an event such as
# issue_comment or workflow_run, that is the default branch, whatever the job checks out or downloads.
builds_its_ref() {
  [[ -z ${GITHUB_BASE_REF:-} && ${GITHUB_REF:-} != refs/heads/gh-readonly-queue/* ]] || return
  [[ ${GITHUB_EVENT_NAME:-push} =~ ^(push|schedule|workflow_dispatch|release)$ ]] || return
  local head
  head=$(git rev-parse HEAD 2>/dev/null) || return 0 # with no repository, nothing else is checked out
  [[ $head == "${GITHUB_SHA:-$head}" ]]
}

# is_trusted_branch reports whether this run builds the default branch, or one of the input branches.
# That a branch is protected says nothing, since a ruleset may cover every branch.
is_trusted_branch() {
  builds_its_ref || return
  local patterns pattern
  read -r -d '' -a patterns <<<"${SPILLSTAT_BRANCHES:-}" || true
  for pattern in ${patterns[@]+"${patterns[@]}"}; do
    # shellcheck disable=SC2053 # a pattern
    [[ ${GITHUB_REF:-} != refs/heads/$pattern ]] || return 0
  done
  [[ ${GITHUB_REF:-} == "refs/heads/${SPILLSTAT_DEFAULT_BRANCH:-}" ]]
}

# fetch_base sets base to the branch that this change is meant for, with the history back to where they parted.
fetch_base() {
  local branch=${GITHUB_BASE_REF:-${SPILLSTAT_DEFAULT_BRANCH:-}} shallow depth=--no-tags
  if [[ ${GITHUB_REF:-} =~ ^refs/heads/gh-readonly-queue/(.+)/[^/]+$ ]]; then
    branch=${BASH_REMATCH[1]}
  fi
  [[ $branch ]] || give_up "the event names no base branch and no default branch"
  shallow=$(git rev-parse --is-shallow-repository) ||
    give_up "there is no git repository to read the base branch from; in a container, install git before actions/checkout"
  [[ $shallow == false ]] || depth=--unshallow
  base=origin/$branch
  git fetch --quiet --no-tags "$depth" origin "+refs/heads/$branch:refs/remotes/$base" || give_up "cannot fetch the base branch"
}

# choose_baseline sets baseline. A change must not be able to excuse itself, so it gets the copy from
# where it parted from the base branch, or else from the tip of that.
choose_baseline() {
  baseline=${SPILLSTAT_BASELINE:-}
  if [[ -z $baseline ]] || is_trusted_branch; then
    return
  elif [[ ${GITHUB_REF:-} == refs/tags/* ]] && builds_its_ref; then
    return
  fi
  fetch_base
  local parted commit
  parted=$(git merge-base HEAD "refs/remotes/$base") || give_up "this commit and the base branch have no history in common"
  for commit in "$parted" "$(git rev-parse "refs/remotes/$base")"; do
    if git cat-file -e "$commit:./$baseline" 2>/dev/null; then
      baseline=$commit:./$baseline
      return
    fi
  done
  if git cat-file -e "HEAD:./$baseline" 2>/dev/null; then # otherwise the job has built or downloaded it
    give_up "the base branch has no baseline, and a change cannot bring its own; merge the baseline first, or give it as --baseline in args"
  fi
}

# choose_arguments sets arguments, which follow the flags.
choose_arguments() {
  if [[ $against ]]; then
    arguments=(--against "$against" -- "${paths[@]}")
    return
  fi
  if [[ $mode == check ]]; then
    arguments=(${baseline:+--baseline "$baseline"} -- "${paths[@]}")
    return
  fi
  [[ $baseline ]] || give_up "mode diff needs a baseline or history to compare with"
  arguments=(--base "$baseline" -- "${paths[@]}")
}

# GitHub follows an alert by primaryLocationLineHash. With spillstat's fingerprint there, each instance
# of a template has an alert of its own.
separate_alerts() {
  sed -e '/^ *"primaryLocationLineHash": /d' -e 's|^\( *\)"spillstat/v1": \(.*\)|\1"primaryLocationLineHash": \2,\
&|' "$sarif" >"$sarif.new"
  mv -- "$sarif.new" "$sarif"
}

output markdown "$markdown"
name_use
mode=${SPILLSTAT_MODE:-check}
sarif=${SPILLSTAT_SARIF:-spillstat.sarif}
[[ $mode == check || $mode == diff ]] || give_up "the mode must be check or diff"
[[ $sarif == *.sarif ]] || give_up "the name of the SARIF file must end in .sarif"
[[ $sarif == /* ]] || sarif=$PWD/$sarif
rm -f -- "$sarif"
find_spillstat
split_inputs
trust_checkout
against=
if [[ ${SPILLSTAT_HISTORY:-} == true ]]; then
  # shellcheck source-path=SCRIPTDIR
  source "$(dirname "${BASH_SOURCE[0]}")/history.sh"
  use_history
fi
choose_baseline
choose_arguments

status=0
spillstat "$mode" --format github -o "$sarif" -o "$markdown" ${flags[@]+"${flags[@]}"} "${arguments[@]}" || status=$?
[[ -s $markdown ]] || give_up "spillstat gave no verdict; the log of the step says why"
case $status in
  0) output verdict pass ;;
  1) output verdict fail ;;
  *) output verdict unknown ;;
esac
if [[ -f $sarif ]]; then
  separate_alerts
  output sarif "$sarif"
fi
exit $status
