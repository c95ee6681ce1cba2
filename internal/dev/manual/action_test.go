//go:build linux

package manual

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// expression matches what action.yml may put in a step's variables.
var expression = regexp.MustCompile(`^\$\{\{ (?:inputs\.(\w+)|steps\.check\.outputs\.(\w+)|toJSON\((matrix)\)|github\.event\.repository\.(default_branch)) }}$`)

// actionSteps returns a script that stands in for the runner, in the checkout of a pull request. Each
// step of action.yml that has variables is a function, named by its id. The input paths comes from $paths.
func actionSteps(t *testing.T) string {
	t.Helper()
	testenv.Program(t, "git")
	var action struct {
		Runs struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	readYAML(t, "action.yml", &action)
	script := pullRequest + `
export GITHUB_ACTION_PATH=` + quote(testenv.Root(t)) + ` GITHUB_WORKSPACE=$PWD GITHUB_BASE_REF=main RUNNER_TEMP=$PWD/..
export GITHUB_OUTPUT=$PWD/../output GITHUB_STEP_SUMMARY=$PWD/../summary GITHUB_ENV=$PWD/../env
paths=$'my build/*.log\n' baseline=ci/kernels.json sarif=out.sarif default_branch=main
output() { sed -n "s/^$1=//p" ../output; }
`
	for _, step := range action.Runs.Steps {
		if step.Env == nil {
			continue
		}
		script += step.ID + "() (\n"
		for name, value := range step.Env {
			m := expression.FindStringSubmatch(value)
			switch {
			case m == nil:
				t.Fatalf("%s: unknown expression %s", name, value)
			case m[2] != "":
				script += fmt.Sprintf("export %s=\"$(output %s)\"\n", name, m[2])
			default:
				script += fmt.Sprintf("export %s=\"$%s\"\n", name, m[1]+m[3]+m[4])
			}
		}
		if step.ID == "check" {
			script += ": >../output; : >../summary\n"
		}
		script += step.Run + " >../log 2>&1\n)\n"
	}
	return script
}

func TestTheActionChecks(t *testing.T) {
	t.Parallel()
	newDesk(t).run(t, actionSteps(t)+`
# The baseline is the base branch's.
exits 1 check
grep '^::error file=src/change.hip,line=13,title=attention::' ../log
grep '^### FAIL: 1 of 10 kernels' ../summary
grep -x verdict=fail ../output
grep -x "sarif=$PWD/out.sarif" ../output
grep attention out.sarif
test "$(grep -c '"primaryLocationLineHash": ".*:1",$' out.sarif)" = "$(grep -c '"ruleId"' out.sarif)"
args='--max vgpr_spill=700' exits 0 check

# A change cannot bring its own. Only a trusted branch, or a tag, is judged by its own copy.
baseline=ci/new.json exits 2 check
grep '^::error.*the base branch has no baseline' ../log
(
export GITHUB_BASE_REF= GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/main
exits 0 check
grep -x verdict=pass ../output
GITHUB_REF=refs/tags/v1 exits 0 check
GITHUB_REF=refs/heads/release/1 branches='next release/*' exits 0 check
GITHUB_REF=refs/heads/topic GITHUB_REF_PROTECTED=true exits 1 check
GITHUB_EVENT_NAME=issue_comment exits 1 check
GITHUB_EVENT_NAME=workflow_run exits 1 check
GITHUB_EVENT_NAME=workflow_dispatch GITHUB_SHA=$(git rev-parse origin/main) exits 1 check
GITHUB_EVENT_NAME=merge_group GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-abc default_branch=topic branches='*' exits 1 check
)

# In a container, the checkout has another owner.
GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exits 128 'git status'
GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exits 1 check

# A second use in one job has a category of its own, and another in each job of a matrix.
test -z "$(output category)"
grep -x SPILLSTAT_USES=1 ../env
SPILLSTAT_USES=1 matrix=a exits 1 check
first=$(output category)
SPILLSTAT_USES=1 matrix=b exits 1 check
test -n "$first" -a "$first" != "$(output category)"
category=gfx942 exits 1 check
grep -x category=gfx942 ../output

# Missing evidence is no pass, and an input is never run.
GITHUB_BASE_REF=gone exits 2 check
grep -x verdict=unknown ../output
paths='nothing*' exits 2 check
paths='$(touch ran)' args='$(touch ran)' exits 2 check
test ! -e ran
`)
}

func TestTheActionDiffs(t *testing.T) {
	t.Parallel()
	newDesk(t).run(t, actionSteps(t)+`
mode=diff
exits 1 check
grep '^### FAIL: .* regressed' ../summary
grep '"ruleId": "new-spill"' out.sarif
args='--fail-on none' exits 0 check

# The job may have built the base itself.
cp 'my build/1.log' base.log
baseline=base.log exits 0 check
exits 1 'grep ::warning ../log'

# Several paths are one head, and each must be read.
baseline=base.log paths=$'base.log\n../testdata/metrics.log' args='--fail-on added' exits 1 check
baseline=base.log paths=$'base.log\nabsent.log' exits 2 check

baseline= exits 2 check
grep 'CANNOT TELL: mode diff needs a baseline' ../summary
mode=scan exits 2 check
`)
}

// An issueComment is a comment as GitHub's REST API gives it.
type issueComment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

// standInAPI serves the comments of pull request 7. The token "write" is a workflow's, "ann" is
// that user's own, and any other may only read.
func standInAPI(t *testing.T, comments []issueComment) (url string) {
	t.Helper()
	authors := map[string]map[string]string{"write": {"login": "github-actions[bot]", "type": "Bot"}, "ann": {"login": "ann", "type": "User"}}
	var lock sync.Mutex
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(r *http.Request, author map[string]string, sent issueComment) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			lock.Lock()
			defer lock.Unlock()
			author := authors[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
			var sent issueComment
			if r.Method != http.MethodGet && (author == nil || json.NewDecoder(r.Body).Decode(&sent) != nil) || r.URL.Path == "/user" && author["type"] != "User" {
				http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
			} else if err := json.NewEncoder(w).Encode(answer(r, author, sent)); err != nil {
				t.Error(err)
			}
		})
	}
	handle("GET /user", func(_ *http.Request, author map[string]string, _ issueComment) any { return author })
	handle("GET /repos/o/r/issues/7/comments", func(r *http.Request, _ map[string]string, _ issueComment) any {
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		return comments[min((page-1)*size, len(comments)):min(page*size, len(comments))]
	})
	handle("POST /repos/o/r/issues/7/comments", func(_ *http.Request, author map[string]string, sent issueComment) any {
		comments = append(comments, issueComment{len(comments), sent.Body, author})
		return comments[len(comments)-1]
	})
	handle("PATCH /repos/o/r/issues/comments/{id}", func(r *http.Request, _ map[string]string, sent issueComment) any {
		id, _ := strconv.Atoi(r.PathValue("id"))
		comments[id].Body = sent.Body
		return comments[id]
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheActionKeepsOneComment(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	var firstPage []issueComment
	for id := range 100 {
		firstPage = append(firstPage, issueComment{id, "<!-- spillstat mine -->\nquoted", map[string]string{"login": "bob", "type": "User"}})
	}
	newDesk(t).run(t, actionSteps(t)+`
export GITHUB_API_URL=`+standInAPI(t, firstPage)+` GITHUB_REPOSITORY=o/r GITHUB_EVENT_PATH=$PWD/../event.json no_proxy=127.0.0.1
echo '{"pull_request": {"number": 7, "head": {"sha": "abc123"}}}' >../event.json
verdicts() { curl -s "$GITHUB_API_URL/repos/o/r/issues/7/comments?per_page=100&page=2" | jq -r '.[].body' | tee ../bodies | grep -o '^### [A-Z ]*' | xargs; }
token=write category=mine

exits 1 check; comment
test "$(verdicts)" = '### FAIL'
grep 'for abc123' ../bodies
args='--max vgpr_spill=700' check; comment
test "$(verdicts)" = '### PASS'

# From a fork the token may only read.
exits 1 check; token=read comment
grep "^::warning.*The result is in the step's summary" ../log
grep '^### FAIL' ../summary
GITHUB_BASE_REF= comment
test "$(verdicts)" = '### PASS'

# A run with no verdict does not leave the pass standing.
args=--bogus exits 2 check; comment
test "$(verdicts)" = '### CANNOT TELL'

# Another category or another author has its own comment.
category='a --> b' exits 1 check; comment; token=ann comment; token=ann comment
test "$(verdicts)" = '### CANNOT TELL ### FAIL ### FAIL'
`)
}
