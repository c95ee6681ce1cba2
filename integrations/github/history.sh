#!/usr/bin/env bash
# The part of check.sh that works with recorded history. spillstat never fetches or pushes, so that is done here.
# shellcheck disable=SC2154 # check.sh sets flags, paths, markdown and base
notes=refs/notes/spillstat

# fetch_notes replaces the clone's records with those of origin. With the *, it is no error if origin has none.
fetch_notes() {
  git fetch --quiet --no-tags --no-filter origin "+$notes*:$notes*" || give_up "cannot fetch the recorded history"
}

# record stores the build for this commit. Of the flags for check or diff, it takes those that say what the build is.
record() {
  local own=()
  set -- ${flags[@]+"${flags[@]}"}
  while (($#)); do
    case $1 in
      --target | --job | --config | --min-kernels) own+=("$1" "${2:-}") ;;
      --target=* | --job=* | --config=* | --min-kernels=*) own+=("$1") ;;
    esac
    shift
  done
  spillstat history record ${own[@]+"${own[@]}"} -- "${paths[@]}" || give_up "nothing was recorded; the log of the step says why"
}

# has_earlier_record fetches the commits of this branch, and reports whether one before HEAD has a record.
has_earlier_record() {
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    git fetch --quiet --no-tags --unshallow origin "$GITHUB_REF" || give_up "cannot fetch the earlier commits"
  fi
  [[ $({ git rev-list --skip=1 HEAD && git notes --ref "$notes" list | cut -d ' ' -f 2; } | sort | uniq -d) ]]
}

# explain_refusal says why origin does not take the records.
explain_refusal() {
  local size most=$((100 << 20)) # GitHub's limit for a file
  size=$(git cat-file -s "$(git notes --ref "$notes" list HEAD)")
  ((size <= most)) ||
    give_up "cannot push the record: the note of this commit has $((size >> 20)) MiB, and GitHub takes 100; record fewer targets, or keep a baseline as an artifact"
  give_up "cannot push the record; that needs the permission contents: write, and the log of the step has git's message"
}

# publish records the build and pushes it. If another job got there first, it records again on top of
# that job's records. Unlike a merge of the notes, that fails if both jobs claim one part.
publish() {
  record
  until git push --quiet --no-verify origin "$notes"; do
    sleep "0.$((RANDOM % 10))"
    if ! git fetch --quiet --no-tags --no-filter origin "$notes" || git merge-base --is-ancestor FETCH_HEAD "$notes"; then
      explain_refusal
    fi
    git update-ref "$notes" FETCH_HEAD
    record
  done
}

# use_history records the build and ends the step, or else sets against.
use_history() {
  [[ -z ${SPILLSTAT_BASELINE:-} ]] || give_up "history replaces the baseline, so give only one"
  git rev-parse --git-dir >/dev/null || give_up "there is no git repository to keep history in; in a container, install git before actions/checkout"
  fetch_notes
  if ! is_trusted_branch; then
    # A change may be meant for a protected branch, and then needs its record.
    if [[ ${GITHUB_REF_PROTECTED:-} == true && ${GITHUB_REF:-} == refs/heads/* ]] && builds_its_ref; then
      publish
    fi
    fetch_base
    # shellcheck disable=SC2034 # check.sh reads it
    against=$base
    return
  fi
  publish
  if has_earlier_record; then
    # All that was pushed since that record is the change, however many commits it has.
    # shellcheck disable=SC2034 # check.sh reads it
    against=HEAD^
    flags=(--max-distance 1000000 ${flags[@]+"${flags[@]}"})
    return
  fi
  output verdict recorded
  echo "### RECORDED: the report of this commit is in $notes" | tee "$markdown" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  exit 0
}
