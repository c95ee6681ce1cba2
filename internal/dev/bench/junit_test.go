//go:build linux

package bench

import (
	"os/exec"
	"path/filepath"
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

func BenchmarkMerge(b *testing.B) {
	python, report := testenv.Program(b, "python3"), bigTestReport(b)
	race(b,
		entrant{"merge", []string{buildSpillstat(b), "junit", "merge", report, "-o", report + ".merged"}, "500000 tests: 470361 passed, 7407 failed"},
		entrant{"python", []string{python, "-c", elementTree, report}, "500000 7407"},
	)
}
