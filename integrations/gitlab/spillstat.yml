# Include this file, and extend .spillstat in a job that needs the build's artifacts.
# The job that builds must run in merge request pipelines too.
.spillstat:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH || $CI_COMMIT_TAG
  variables:
    SPILLSTAT_PATHS: build
    SPILLSTAT_BASELINE: "" # a stored report; a merge request reads it from its target branch
    SPILLSTAT_HISTORY: "false" # true records protected branches and compares the others, in place of a baseline
    SPILLSTAT_TARGET: "" # in a matrix, the GPU target of this job
    SPILLSTAT_JOB: "" # with history, a name for this build if another job has the same target
    SPILLSTAT_VERSION: latest
  script:
    - command -v spillstat || go install "github.com/spillstat/spillstat/cmd/spillstat@$SPILLSTAT_VERSION"
    - |
      # A change must not be able to excuse itself. A branch pipeline does not know of any merge
      # request, so there an unprotected branch is taken to be meant for the default branch.
      target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}
      if [ -z "$target${CI_COMMIT_TAG:-}" ] && [ "${CI_COMMIT_REF_PROTECTED:-}" != true ] && [ "${CI_COMMIT_BRANCH:-}" != "${CI_DEFAULT_BRANCH:-}" ]; then
        target=$CI_DEFAULT_BRANCH
      fi
      # In the pipeline of a fork, origin is the fork. The job's token is sent only if the server asks.
      remote=origin
      if [ "${CI_MERGE_REQUEST_PROJECT_ID:-${CI_PROJECT_ID:-}}" != "${CI_PROJECT_ID:-}" ]; then
        remote=$CI_MERGE_REQUEST_PROJECT_URL.git
      fi
      helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
      baseline=$SPILLSTAT_BASELINE
      if [ -n "$baseline" ] && [ -n "$target" ]; then
        git -c credential.helper="$helper" fetch --quiet --depth=1 "$remote" "refs/heads/$target" || exit 2
        if git cat-file -e "FETCH_HEAD:./$baseline" 2>/dev/null; then
          baseline=FETCH_HEAD:./$baseline
        else
          echo "warning: the target branch has no baseline, so that of the merge request is used" >&2
        fi
      fi
    - |
      against=
      notes=refs/notes/spillstat
      fetch() { git -c credential.helper="$helper" fetch --quiet --no-tags --no-filter "$@"; }
      if [ "${SPILLSTAT_HISTORY:-}" = true ]; then
        fetch "$remote" "+$notes*:$notes*" || exit 2 # with the *, it is no error if there are no records yet
        if [ -z "$target${CI_COMMIT_TAG:-}" ]; then
          spillstat history record $SPILLSTAT_PATHS ${SPILLSTAT_TARGET:+"--target=$SPILLSTAT_TARGET"} ${SPILLSTAT_JOB:+"--job=$SPILLSTAT_JOB"} || exit 2
          # If another job got there first, take in its records and try again.
          until git -c credential.helper="$helper" push --quiet --no-verify "${SPILLSTAT_PUSH_URL:-origin}" "$notes"; do
            sleep 1
            if ! fetch origin "$notes" || git merge-base --is-ancestor FETCH_HEAD "$notes"; then
              echo "error: cannot push the record; let the job token push, or set SPILLSTAT_PUSH_URL" >&2
              exit 2
            fi
            git -c user.name=spillstat -c user.email=spillstat@localhost notes --ref "$notes" merge --quiet --strategy cat_sort_uniq FETCH_HEAD || exit 2
          done
          exit 0
        fi
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch --unshallow origin || exit 2
        fi
        against=spillstat/${target:-$CI_DEFAULT_BRANCH}
        fetch "$remote" "+refs/heads/${target:-$CI_DEFAULT_BRANCH}:refs/remotes/$against" || exit 2
      fi
    - >-
      spillstat check $SPILLSTAT_PATHS ${SPILLSTAT_TARGET:+"--target=$SPILLSTAT_TARGET"}
      ${baseline:+"--baseline=$baseline"} ${against:+"--against=$against"} ${SPILLSTAT_JOB:+"--job=$SPILLSTAT_JOB"} -o spillstat.xml -o spillstat.html
  artifacts:
    when: always
    paths: [spillstat.html]
    reports:
      junit: spillstat.xml
