//go:build linux

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const elementTree = `import sys, xml.etree.ElementTree as tree
cases = list(tree.parse(sys.argv[1]).iter("testcase"))
print(len(cases), sum(case.find("failure") is not None for case in cases))`

func bigTestReport(b *testing.B) string {
	b.Helper()
	python, report := testenv.Program(b, "python3"), filepath.Join(b.TempDir(), "big.xml")
	if out, err := exec.CommandContext(b.Context(), python, testenv.Shared(b, "junit/genbig.py")[0], report).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return report
}

func BenchmarkSummary(b *testing.B) {
	python, report := testenv.Program(b, "python3"), bigTestReport(b)
	race(b,
		entrant{"summary", []string{buildSpillstat(b), "junit", "summary", report}, "500000 tests: 470361 passed, 7407 failed"},
		entrant{"python", []string{python, "-c", elementTree, report}, "500000 7407"},
		entrant{"xmllint", []string{testenv.Program(b, "xmllint"), "--stream", "--noout", report}, ""},
	)
}

// The peer of a merge is a summary, which reads the same report and keeps next to nothing.
func BenchmarkMerge(b *testing.B) {
	const counts = "500000 tests: 470361 passed, 7407 failed"
	spillstat, report := buildSpillstat(b), bigTestReport(b)
	cases := regexp.MustCompile(`(?m)^</?testsuite[ >].*\n`).ReplaceAllString(testenv.ReadFile(b, report), "")
	oneSuite := filepath.Join(b.TempDir(), "one.xml")
	if err := os.WriteFile(oneSuite, []byte(strings.ReplaceAll(cases, "testsuites>", "testsuite>")), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, test := range [][]string{
		{"suites", report}, {"one-suite", oneSuite}, {"one-suite-reruns", oneSuite, "--reruns"},
	} {
		b.Run(test[0], func(b *testing.B) {
			race(b,
				entrant{"merge", slices.Concat([]string{spillstat, "junit", "merge", "-o", report + ".merged"}, test[1:]), counts},
				entrant{"summary", []string{spillstat, "junit", "summary", test[1]}, counts},
			)
		})
	}
}
