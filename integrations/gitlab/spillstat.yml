# Include this file, and extend .spillstat in a job that needs the build's artifacts.
# The job that builds must run in merge request pipelines too.
.spillstat:
  image: golang:1.26
  rules:
    - if: $CI_MERGE_REQUEST_ID # unlike the source of the pipeline, this holds in a child pipeline too
    - if: $CI_COMMIT_BRANCH || $CI_COMMIT_TAG
  variables:
    SPILLSTAT_PATHS: build
    SPILLSTAT_MODE: check # or diff, which fails what got worse since the baseline or the record
    SPILLSTAT_BASELINE: "" # a stored report; a merge request reads it from its target branch
    SPILLSTAT_HISTORY: "false" # true records trusted branches and compares with their records, in place of a baseline
    SPILLSTAT_BRANCHES: "" # more branches that are trusted as the default branch is, such as "release/*"
    SPILLSTAT_TARGET: "" # in a matrix, the GPU target of this job
    SPILLSTAT_JOB: "" # with history, a name for this build if another job has the same target
    SPILLSTAT_ARGS: "" # more flags for spillstat check or diff
    SPILLSTAT_VERSION: latest
  script:
    - command -v spillstat || go install "github.com/spillstat/spillstat/cmd/spillstat@$SPILLSTAT_VERSION"
    - |
      # A change must not be able to excuse itself. A branch pipeline does not know of any merge
      # request, so there a branch that is not trusted is taken to be meant for the default branch.
      is_trusted() (
        set -f
        for pattern in ${SPILLSTAT_BRANCHES:-}; do
          case ${CI_COMMIT_BRANCH:-} in $pattern) exit 0 ;; esac
        done
        [ "${CI_COMMIT_BRANCH:-}" = "${CI_DEFAULT_BRANCH:-}" ]
      )
      target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}
      if [ -z "$target${CI_COMMIT_TAG:-}" ] && ! is_trusted; then
        target=$CI_DEFAULT_BRANCH
      fi
      # In the pipeline of a fork, origin is the fork. The job's token is sent only if the server asks.
      remote=origin
      if [ "${CI_MERGE_REQUEST_PROJECT_ID:-${CI_PROJECT_ID:-}}" != "${CI_PROJECT_ID:-}" ]; then
        remote=$CI_MERGE_REQUEST_PROJECT_URL.git
      fi
      helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
      fetch() { git -c credential.helper="$helper" fetch --quiet --no-tags --no-filter "$@"; }
      base=spillstat/${target:-${CI_DEFAULT_BRANCH:-}}
      unshallow() {
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch --unshallow origin || exit 2
        fi
      }
      fetch_base() {
        unshallow
        fetch "$remote" "+refs/heads/${base#spillstat/}:refs/remotes/$base" || exit 2
      }
    - |
      # The pipeline may build the source branch alone, so the baseline is that of the merge base.
      baseline=$SPILLSTAT_BASELINE
      if [ -n "$baseline" ] && [ -n "$target" ]; then
        fetch_base
        parted=$(git merge-base HEAD "refs/remotes/$base") || exit 2
        if git cat-file -e "$parted:./$baseline" 2>/dev/null; then
          baseline=$parted:./$baseline
        elif git cat-file -e "refs/remotes/$base:./$baseline" 2>/dev/null; then
          baseline=refs/remotes/$base:./$baseline
        elif git cat-file -e "HEAD:./$baseline" 2>/dev/null; then # otherwise a job has built it
          echo "error: the target branch has no baseline, and a change cannot bring its own; merge the baseline first" >&2
          exit 2
        fi
      fi
    - |
      against=
      notes=refs/notes/spillstat
      record() {
        spillstat history record $SPILLSTAT_PATHS ${SPILLSTAT_TARGET:+"--target=$SPILLSTAT_TARGET"} ${SPILLSTAT_JOB:+"--job=$SPILLSTAT_JOB"} || exit 2
      }
      # If another job got there first, record again on top of its records. Unlike a merge of the
      # notes, that fails if both jobs claim one part.
      publish() {
        record
        until git -c credential.helper="$helper" push --quiet --no-verify "${SPILLSTAT_PUSH_URL:-origin}" "$notes"; do
          sleep 1
          if ! fetch origin "$notes" || git merge-base --is-ancestor FETCH_HEAD "$notes"; then
            size=$(git cat-file -s "$(git notes --ref "$notes" list HEAD)")
            echo "error: cannot push the record; let the job token push, or set SPILLSTAT_PUSH_URL; the server must take a file of $size bytes" >&2
            exit 2
          fi
          git update-ref "$notes" FETCH_HEAD
          record
        done
      }
      if [ "${SPILLSTAT_HISTORY:-}" = true ]; then
        fetch "$remote" "+$notes*:$notes*" || exit 2 # with the *, it is no error if there are no records yet
        if [ -z "$target${CI_COMMIT_TAG:-}" ]; then
          # A trusted branch is compared with its last record, however old. Its first has none.
          publish
          unshallow
          [ -n "$({ git rev-list --skip=1 HEAD && git notes --ref "$notes" list | cut -d ' ' -f 2; } | sort | uniq -d)" ] || exit 0
          against=HEAD^
          SPILLSTAT_ARGS="--max-distance=1000000 ${SPILLSTAT_ARGS:-}"
        else
          # A change may be meant for a protected branch, and then needs its record.
          if [ -z "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}${CI_COMMIT_TAG:-}" ] && [ "${CI_COMMIT_REF_PROTECTED:-}" = true ]; then
            publish
          fi
          fetch_base
          against=$base
        fi
      fi
    - |
      case ${SPILLSTAT_MODE:-check}:${baseline:+1}${against:+1} in
        check:*) base_flag=--baseline ;;
        diff:1*) base_flag=--base ;;
        *)
          echo "error: SPILLSTAT_MODE must be check, or else diff with a baseline or history" >&2
          exit 2
          ;;
      esac
    - >-
      spillstat "${SPILLSTAT_MODE:-check}" $SPILLSTAT_PATHS ${SPILLSTAT_ARGS:-} ${SPILLSTAT_TARGET:+"--target=$SPILLSTAT_TARGET"}
      ${baseline:+"$base_flag=$baseline"} ${against:+"--against=$against"} ${SPILLSTAT_JOB:+"--job=$SPILLSTAT_JOB"} -o spillstat.xml -o spillstat.html
  artifacts:
    when: always
    paths: [spillstat.html]
    reports:
      junit: spillstat.xml
