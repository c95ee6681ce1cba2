//go:build linux

package manual

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// historyStory runs a CI service's job, as the functions on_main TARGET and on_change, in shallow checkouts.
// While the first job of a matrix records, a spillstat that stands in for the real one lets the second overtake it.
const historyStory = `
cd .. && top=$PWD
checkout() { git clone -q --depth 1 --branch "$1" "file://$top/origin" "$top/$2" && cd "$top/$2"; }
(checkout topic early && build=$top/testdata/diff/base.log exits 2 on_change)

build=$top/testdata/diff/base.log
sed 's/SIMD.: 10/SIMD]: 8/' "$build" >"$top/gfx90a.log"
(checkout main second && build=$top/gfx90a.log && on_main gfx90a && git -C "$top/origin" update-ref -d refs/notes/spillstat)
mkdir slow
printf '#!/bin/sh\n%s "$@" && git -C %s push -q origin refs/notes/spillstat\n' "$(command -v spillstat)" "$top/second" >slow/spillstat
chmod +x slow/spillstat
(checkout main first && PATH=$top/slow:$PATH on_main gfx908)
test "$(git -C origin notes --ref spillstat show main | grep -o '"part":"[a-z0-9]*"' | xargs)" = 'part:gfx908 part:gfx90a'

# A push that is refused, and a build with a gap, fail the job.
(checkout main refused && git config remote.origin.pushurl "$top/nowhere" && exits 2 'on_main gfx908')
(cd first && build=$top/testdata/logs/failed.log exits 2 'on_main gfx908')

# A push straight to main is judged by the last record, and recorded even if it fails.
pushed=$(git -C origin rev-parse main)
for subject in Unbuilt Spills; do
  git -C origin update-ref refs/heads/main "$(git -C origin commit-tree -p main -m $subject 'topic^{tree}')"
done
(checkout main same && build=$top/gfx90a.log exits 0 'on_main gfx90a' && build=$top/testdata/diff/head.log exits 1 'on_main gfx908')
git -C origin notes --ref spillstat show main | grep -c '"part":"gfx908"'
git -C origin update-ref refs/heads/main "$pushed"

checkout topic change
exits 0 on_change
build=$top/testdata/diff/head.log exits 1 on_change
`

func TestTheActionKeepsHistory(t *testing.T) {
	t.Parallel()
	newDesk(t).run(t, actionSteps(t)+`
history=true baseline= default_branch=main
on_main() { paths=$build args="--job lib --target $1" GITHUB_BASE_REF= GITHUB_REF=refs/heads/main check; }
on_change() { paths=$build args='--target gfx908 --job=lib' GITHUB_REF=refs/pull/7/merge check; }
`+historyStory+`
grep '^compared with .*the merge base with origin/main' ../log
mode=diff build=$top/testdata/diff/head.log exits 1 on_change
grep '^### FAIL: .* regressed' ../summary

# A branch with no pull request is judged too, and not recorded.
paths=$top/testdata/diff/head.log GITHUB_BASE_REF= GITHUB_REF=refs/heads/topic args='--target gfx908 --job lib' exits 1 check

# So is every run that may build a change, whatever its ref. A protected branch is recorded as well.
export GITHUB_BASE_REF= GITHUB_REF=refs/heads/main
paths=$top/testdata/diff/head.log args='--target gfx908 --job lib'
GITHUB_EVENT_NAME=issue_comment exits 1 check
GITHUB_EVENT_NAME=merge_group GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-abc GITHUB_REF_PROTECTED=true exits 1 check
exits 1 'git -C "$top/origin" notes --ref spillstat show topic'
GITHUB_REF=refs/heads/topic GITHUB_REF_PROTECTED=true exits 1 check
git -C "$top/origin" notes --ref spillstat list topic
GITHUB_REF=refs/heads/topic branches=topic exits 1 check
grep '^compared with .*the merge base with HEAD^' ../log

# A job that is overtaken by another with the same part fails, and leaves that one's record.
cd "$top/second"
spillstat history record "$top/testdata/diff/base.log"
git -C "$top/origin" update-ref -d refs/notes/spillstat
checkout main rival
args= PATH=$top/slow:$PATH exits 2 check
grep 'has a record of another build' ../log
test "$(git -C "$top/origin" rev-parse refs/notes/spillstat)" = "$(git -C "$top/second" rev-parse refs/notes/spillstat)"
`)
}

func TestTheActionNamesANoteThatIsTooLarge(t *testing.T) {
	t.Parallel()
	newDesk(t).run(t, actionSteps(t)+`
git notes --ref spillstat add -C "$(head -c 101M /dev/zero | git hash-object -w --stdin)"
give_up() { echo "$1"; exit 2; }
source "$GITHUB_ACTION_PATH/integrations/github/history.sh"
(explain_refusal) >../log || true
grep 'has 101 MiB, and GitHub takes 100' ../log
`)
}

func TestTheGitLabJobKeepsHistory(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	var jobs map[string]struct{ Script []string }
	readYAML(t, "integrations/gitlab/spillstat.yml", &jobs)
	newDesk(t).run(t, pullRequest+`
export SPILLSTAT_HISTORY=true SPILLSTAT_JOB=lib CI_DEFAULT_BRANCH=main
job() { SPILLSTAT_PATHS=$build sh -ec `+quote(strings.Join(jobs[".spillstat"].Script, "\n"))+`; }
on_main() { SPILLSTAT_TARGET=$1 CI_COMMIT_BRANCH=main job; }
on_change() { SPILLSTAT_TARGET=gfx908 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main job; }
`+historyStory+`
grep 'failures="1"' spillstat.xml
`)
}
