package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// suite takes "name outcome tier suite device" for each test, of which the end may be left out.
func suite(t *testing.T, tests ...string) *report.Report {
	t.Helper()
	r := &report.Report{}
	for _, text := range tests {
		f := append(strings.Split(text, " "), "", "", "")
		test := junit.Test{Name: f[0], Tier: junit.Tier(f[2]), Suite: f[3], Device: f[4], Count: 1}
		if err := test.Outcome.UnmarshalText([]byte(f[1])); err != nil {
			t.Fatal(err)
		}
		r.Tests = append(r.Tests, test)
	}
	return r
}

func TestTests(t *testing.T) {
	r := Compare(
		suite(t, "breaks passed compiler", "stays failed", "mended errored logic", "hidden failed compiler", "blind passed compiler", "gone passed",
			"back skipped", "moved passed logic shard1", "two passed  s gfx908", "two failed  s gfx942", "twice passed", "twice passed"),
		suite(t, "breaks errored unmeasured", "stays errored", "mended passed logic", "hidden skipped compiler-capable", "blind passed", "new passed", "bad failed harness",
			"back passed", "moved passed logic shard2", "two failed  s gfx908", "two failed  s gfx942", "twice passed", "twice failed"),
	)
	var got []string
	for _, c := range r.Tests {
		got = append(got, strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.Test().Name, " ", c.Tier(), " ", c.Test().Device)))
	}
	want := []string{
		"failing breaks compiler", "failing twice unmeasured", "failing two unmeasured gfx908", "failing bad harness", "skipped hidden compiler",
		"unmeasured blind compiler", "vanished gone unmeasured", "fixed mended logic", "resumed back unmeasured", "added new unmeasured",
	}
	if d := cmp.Diff(want, got); d != "" || r.TestsUnchanged != 3 || len(r.Gaps) > 0 {
		t.Errorf("%d unchanged, gaps %v\n%s", r.TestsUnchanged, r.Gaps, d)
	}
}

func TestAHeadWithoutItsTestsIsPartial(t *testing.T) {
	base := suite(t, "a passed")
	base.Kernels = build("k").Kernels
	if r := Compare(base, build("k")); !r.Partial || r.Disjoint {
		t.Errorf("%+v", r)
	}
}

func TestASuiteOfTotalsCanBePartial(t *testing.T) {
	base, head := suite(t, "all passed"), suite(t, "all passed")
	base.Tests[0].Count, head.Tests[0].Count = 100, 10
	if r := Compare(base, head); !r.Partial || r.Gaps[0].Cause != "the head is partial: it lacks 90 of the base's 100 tests" {
		t.Errorf("%+v", r)
	}
}

func TestTimingsThatCannotBeComparedAreNoPass(t *testing.T) {
	steady := report.Timing{Name: "steady", Median: 1, Samples: 10}
	base := &report.Report{Timings: []report.Timing{steady, {Name: "case", Median: 1, Samples: 10}}}
	for name, timing := range map[string]report.Timing{
		"one sample":     {Name: "case", Median: 9, Samples: 1},
		"cold cache":     {Name: "case", Median: 9, Samples: 10, ColdCache: true},
		"another device": {Name: "case", Median: 9, Samples: 10, Device: "other"},
	} {
		r := Compare(base, &report.Report{Timings: []report.Timing{steady, timing}})
		if len(r.Gaps) != 1 || !strings.HasPrefix(r.Gaps[0].Cause, "1 timing cannot be compared, such as case") || r.Timings != nil {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestAPartialBaseIsNoPass(t *testing.T) {
	sides := map[string]func(names []string) *report.Report{
		"kernels": func(names []string) *report.Report { return build(strings.Join(names, ",")) },
		"tests": func(names []string) *report.Report {
			r := new(report.Report)
			for _, name := range names {
				r.Tests = append(r.Tests, junit.Test{Name: name})
			}
			return r
		},
	}
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprintf("k%d", i))
	}
	for what, side := range sides {
		for _, c := range []struct{ base, head, gaps int }{{1, 4, 0}, {2, 20, 1}, {10, 20, 0}, {180, 300, 1}, {250, 300, 0}} {
			if r := Compare(side(names[:c.base]), side(names[:c.head])); len(r.Gaps) != c.gaps || r.Warnings != nil {
				t.Errorf("%d %s, then %d: got %v and %q", c.base, what, c.head, r.Gaps, r.Warnings)
			}
		}
	}
}

func TestTimings(t *testing.T) {
	at := func(median, spread float64) report.Timing {
		return report.Timing{Name: "case", Kernel: "k", Device: "card", Median: median, Spread: spread, Samples: 10}
	}
	elsewhere := at(9, 0)
	elsewhere.Device = "another"
	for _, c := range []struct {
		name       string
		base, head []report.Timing
		want       Kind
	}{
		{"slower", []report.Timing{at(1, 0.1)}, []report.Timing{at(2.1, 0.1)}, Regressed},
		{"faster", []report.Timing{at(2, 0.1)}, []report.Timing{at(1, 0.1)}, Improved},
		{"within the noise", []report.Timing{at(1, 0.3)}, []report.Timing{at(1.5, 0.3)}, ""},
		{"within 5%", []report.Timing{at(1, 0)}, []report.Timing{at(1.04, 0)}, ""},
		{"noise unknown", []report.Timing{at(1, -1)}, []report.Timing{at(9, 0)}, ""},
		{"runs disagree", []report.Timing{at(1, 0), at(3, 0)}, []report.Timing{at(4, 0)}, ""},
		{"another device", []report.Timing{at(1, 0)}, []report.Timing{elsewhere}, ""},
	} {
		base, head := build("k vgpr_spill=0"), build("k vgpr_spill=323")
		base.Timings, head.Timings = c.base, c.head
		var got Kind
		if linked := Compare(base, head).Changes[0].Timings; linked != nil {
			got = linked[0].Kind
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestProvenance(t *testing.T) {
	base, head := build("k"), build("k")
	base.Provenance = report.Provenance{
		Compilers: []string{"clang 19.1.7"}, Labels: map[string]string{"job": "a", "os": "linux"},
		Source: &report.Source{Commit: "aa", Submodules: []report.Submodule{{Path: "llvm", Commit: "11"}}, Patches: []report.Patch{{Name: "fix.patch", ID: "77"}}},
	}
	head.Provenance = report.Provenance{
		Compilers: []string{"clang 22.1.8"}, Labels: map[string]string{"job": "b", "os": "linux"},
		Source: &report.Source{Commit: "aa", Dirty: true, Submodules: []report.Submodule{{Path: "llvm", Commit: "22"}}},
	}
	r := Compare(base, head)
	want := []Move{{"compiler", "clang 19.1.7", "clang 22.1.8"}, {"commit", "aa", "aa (dirty)"}, {"patch fix.patch", "77", ""}, {"submodule llvm", "11", "22"}, {"label job", "a", "b"}}
	if d := cmp.Diff(want, r.Moves); d != "" || len(r.Warnings) != 1 || !strings.HasPrefix(r.Warnings[0], "the compilers differ") {
		t.Errorf("%q\n%s", r.Warnings, d)
	}
	if r := Compare(build("k"), &report.Report{Kernels: head.Kernels, Provenance: report.Provenance{Compilers: head.Provenance.Compilers}}); r.Moves != nil {
		t.Errorf("an unknown compiler moved: %v", r.Moves)
	}
}

func TestSkippedTestsAreNoEvidence(t *testing.T) {
	suite := func(outcomes ...junit.Outcome) *report.Report {
		r := &report.Report{}
		for i, outcome := range outcomes {
			r.Tests = append(r.Tests, junit.Test{Name: string(rune('a' + i)), Outcome: outcome})
		}
		return r
	}
	const pass, skip = junit.Passed, junit.Skipped
	for _, c := range []struct {
		name       string
		base, head *report.Report
		gaps       int
	}{
		{"all", suite(pass, pass), suite(skip, skip), 1},
		{"all, on both sides", suite(skip), suite(skip), 1},
		{"all but a new one", suite(pass, pass), suite(skip, skip, pass), 1},
		{"many", suite(pass, pass, pass), suite(skip, skip, pass), 1},
		{"one", suite(pass, pass), suite(skip, pass), 0},
	} {
		if r := Compare(c.base, c.head); len(r.Gaps) != c.gaps || r.Warnings != nil {
			t.Errorf("%s: %v, %q", c.name, r.Gaps, r.Warnings)
		}
	}
}

func TestChangesThatKeepTheCounts(t *testing.T) {
	failed := func(message string) junit.Test { return junit.Test{Outcome: junit.Failed, Message: message} }
	skipped := func(message string) junit.Test { return junit.Test{Outcome: junit.Skipped, Message: message} }
	took := func(seconds float64) junit.Test { return junit.Test{Seconds: seconds} }
	for _, c := range []struct {
		base, head junit.Test
		want       TestKind
	}{
		{failed("AssertionError: off by 0.02"), failed("RuntimeError: an illegal memory access"), TestNewReason},
		{failed("k.cc:9: Failure\nExpected 3"), failed("k.cc:9: Failure\nC++ exception"), TestNewReason},
		{failed("off by 0.02 at 0x7f10 in /tmp/ab/k.py"), failed("off by 1e-3 at 0x55aa in /tmp/cd/k.py"), ""},
		{failed(""), failed("off by 1"), ""},
		{took(0.5), took(30), TestSlower},
		{took(10), took(30), ""},
		{took(0.01), took(0.5), ""},
		{took(-1), took(30), ""},
		{took(1), skipped("expected failure: known"), TestFailing},
		{took(1), skipped("no device"), TestSkipped},
		{skipped("expected failure"), skipped("expected failure"), ""},
	} {
		var got TestKind
		for _, change := range Compare(&report.Report{Tests: []junit.Test{c.base}}, &report.Report{Tests: []junit.Test{c.head}}).Tests {
			got = change.Kind
		}
		if got != c.want {
			t.Errorf("%+v, then %+v: got %q, want %q", c.base, c.head, got, c.want)
		}
	}
}
