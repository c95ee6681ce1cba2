#!/usr/bin/env bash
# The part of check.sh that works with recorded history. spillstat never fetches or pushes, so that is done here.
# shellcheck disable=SC2154 # check.sh sets flags, paths and markdown
notes=refs/notes/spillstat

# fetch_notes replaces the clone's records with those of origin. With the *, it is no error if origin has none.
fetch_notes() {
  git fetch --quiet --no-tags --no-filter origin "+$notes*:$notes*" || give_up "cannot fetch the recorded history"
}

# is_recorded_branch reports whether this run builds the default branch or a protected one.
is_recorded_branch() {
  [[ -z ${GITHUB_BASE_REF:-} && ${GITHUB_REF:-} == refs/heads/* ]] || return
  [[ $GITHUB_REF == "refs/heads/$SPILLSTAT_DEFAULT_BRANCH" || ${GITHUB_REF_PROTECTED:-} == true ]]
}

# fetch_base sets against to the branch that this change is meant for, with the history back to where they parted.
fetch_base() {
  local branch=${GITHUB_BASE_REF:-$SPILLSTAT_DEFAULT_BRANCH} depth=--no-tags
  [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=--unshallow
  against=origin/$branch
  git fetch --quiet --no-tags "$depth" origin "+refs/heads/$branch:refs/remotes/$against" || give_up "cannot fetch the base branch"
}

# record stores the build for this commit. Of the flags for check or diff, it takes those that say what the build is,
# and the rules, whose figures the record must hold.
record() {
  local own=()
  set -- ${flags[@]+"${flags[@]}"}
  while (($#)); do
    case $1 in
      --target | --job | --config | --max | --min | --min-kernels) own+=("$1" "${2:-}") ;;
      --target=* | --job=* | --config=* | --max=* | --min=* | --min-kernels=* | --code) own+=("$1") ;;
    esac
    shift
  done
  spillstat history record ${own[@]+"${own[@]}"} -- "${paths[@]}" || give_up "nothing was recorded; the log of the step says why"
}

# push_notes publishes the records. If another job got there first, it takes in that job's and tries again.
push_notes() {
  until git push --quiet --no-verify origin "$notes"; do
    sleep "0.$((RANDOM % 10))"
    if ! git fetch --quiet --no-tags --no-filter origin "$notes" || git merge-base --is-ancestor FETCH_HEAD "$notes"; then
      give_up "cannot push the record; that needs the permission contents: write"
    fi
    git -c user.name=spillstat -c user.email=spillstat@localhost notes --ref "$notes" merge --quiet --strategy cat_sort_uniq FETCH_HEAD ||
      give_up "cannot merge the records of another job"
  done
}

# use_history records the build and ends the step, or else sets against.
use_history() {
  [[ -z ${SPILLSTAT_BASELINE:-} ]] || give_up "history replaces the baseline, so give only one"
  git rev-parse --git-dir >/dev/null || give_up "there is no git repository to keep history in; in a container, install git before actions/checkout"
  fetch_notes
  if ! is_recorded_branch; then
    fetch_base
    return
  fi
  record
  push_notes
  output verdict recorded
  echo "### RECORDED: the report of this commit is in $notes" | tee "$markdown" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  exit 0
}
