# Include this file, and extend .spillstat in a job that needs the build's artifacts.
.spillstat:
  image: golang:1.26
  variables:
    SPILLSTAT_PATHS: build
    SPILLSTAT_BASELINE: "" # a stored report; a merge request reads it from its target branch
    SPILLSTAT_VERSION: latest
  script:
    - command -v spillstat || go install "github.com/spillstat/spillstat/cmd/spillstat@$SPILLSTAT_VERSION"
    - |
      baseline=$SPILLSTAT_BASELINE
      if [ -n "$baseline" ] && [ -n "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}" ]; then
        git fetch --quiet --depth=1 origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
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
