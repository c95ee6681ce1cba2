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
    - spillstat check $SPILLSTAT_PATHS ${baseline:+"--baseline=$baseline"} -o spillstat.xml -o spillstat.html
  artifacts:
    when: always
    paths: [spillstat.html]
    reports:
      junit: spillstat.xml
