package diff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spillstat/spillstat/junit"
)

// A TestKind says what became of a test.
type TestKind string

// The kinds, in the order in which a [Result] lists them.
const (
	TestFailing    TestKind = "failing"    // it is red, and was not or did not exist; or it passed, and now fails as expected
	TestNewReason  TestKind = "new-reason" // it is red on both sides, with messages that differ in more than figures
	TestSlower     TestKind = "slower"     // it passes, and takes many times as long
	TestSkipped    TestKind = "skipped"    // it ran in the base, with any outcome
	TestUnmeasured TestKind = "unmeasured" // it no longer shows what it reaches, or reaches the toolchain no more
	TestVanished   TestKind = "vanished"
	TestFixed      TestKind = "fixed"
	TestResumed    TestKind = "resumed" // it passes, and was skipped
	TestAdded      TestKind = "added"   // it is new, and not red
)

// TestKinds returns the kinds, in the order in which a [Result] lists them.
func TestKinds() []TestKind {
	return []TestKind{TestFailing, TestNewReason, TestSlower, TestSkipped, TestUnmeasured, TestVanished, TestFixed, TestResumed, TestAdded}
}

// A TestChange is what became of one test. Where a side has it several times, the
// worst result stands for them.
type TestChange struct {
	Kind       TestKind
	Base, Head *junit.Test // nil if that side lacks it
}

// Test returns the test of the head, or else of the base.
func (c *TestChange) Test() *junit.Test { return cmp.Or(c.Head, c.Base) }

// Tier returns the stronger tier of the two sides: a test that is skipped or crashes
// early shows less than it covers.
func (c *TestChange) Tier() junit.Tier {
	for _, tier := range junit.Tiers() {
		if tier != junit.Unmeasured && (c.Base != nil && c.Base.Tier == tier || c.Head != nil && c.Head.Tier == tier) {
			return tier
		}
	}
	return junit.Unmeasured
}

// A run is all the results of one test on one side.
type run struct {
	worst  *junit.Test
	counts junit.Counts
	totals bool // it is a suite that gives only those
}

// size returns how many tests the run stands for. Repeats of one test do not count.
func (r *run) size() int {
	if r.totals {
		return r.counts.Total()
	}
	return 1
}

// stoppedIn returns how many tests of the run are skipped in the head.
func (r *run) stoppedIn(head *run) int {
	if testKind(r, head) != TestSkipped && !r.totals {
		return 0
	}
	return min(max(head.counts[junit.Skipped]-r.counts[junit.Skipped], 0), r.size())
}

type testKey struct{ class, name, suite, device string }

func runsOf(tests []junit.Test) map[testKey]*run {
	runs := make(map[testKey]*run, len(tests))
	for i := range tests {
		t := &tests[i]
		key := testKey{t.Class, t.Name, t.Suite, t.Device}
		if runs[key] == nil {
			runs[key] = &run{worst: t}
		}
		r := runs[key]
		r.totals = r.totals || t.Count > 1
		r.counts.Add(t)
		if cmp.Or(cmp.Compare(t.Outcome, r.worst.Outcome), cmp.Compare(t.Message, r.worst.Message), cmp.Compare(t.Tier, r.worst.Tier)) > 0 {
			r.worst = t
		}
	}
	return runs
}

// tests matches by every name, and then, where that is unambiguous, whatever the suite
// and the device: shards move tests between suites.
func (c *comparison) tests(baseTests, headTests []junit.Test) (o overlap) {
	c.HasTiers = junit.HasTiers(baseTests) || junit.HasTiers(headTests)
	base, head := runsOf(baseTests), runsOf(headTests)
	for _, blur := range []func(testKey) testKey{
		func(k testKey) testKey { return k },
		func(k testKey) testKey { return testKey{class: k.class, name: k.name, device: k.device} },
		func(k testKey) testKey { return testKey{class: k.class, name: k.name} },
	} {
		heads := groupKeys(head, blur)
		for blurred, keys := range groupKeys(base, blur) {
			if len(keys) != 1 || len(heads[blurred]) != 1 {
				continue
			}
			before, after := base[keys[0]], head[heads[blurred][0]]
			delete(base, keys[0])
			delete(head, heads[blurred][0])
			common := min(before.size(), after.size())
			o.common, o.removed, o.added = o.common+common, o.removed+before.size()-common, o.added+after.size()-common
			o.stopped += before.stoppedIn(after)
			if kind := testKind(before, after); kind != "" {
				c.Tests = append(c.Tests, TestChange{kind, before.worst, after.worst})
			} else {
				c.TestsUnchanged += after.counts.Total()
			}
		}
	}
	for _, r := range base {
		o.removed += r.size()
		c.Tests = append(c.Tests, TestChange{Kind: TestVanished, Base: r.worst})
	}
	for _, r := range head {
		o.added += r.size()
		change := TestChange{Kind: TestAdded, Head: r.worst}
		if r.worst.Outcome.IsRed() {
			change.Kind = TestFailing
		}
		c.Tests = append(c.Tests, change)
	}
	slices.SortFunc(c.Tests, compareTests)
	o.partial = o.lacksMany(c.Missing)
	return o
}

func groupKeys(runs map[testKey]*run, blur func(testKey) testKey) map[testKey][]testKey {
	groups := make(map[testKey][]testKey, len(runs))
	for key := range runs {
		groups[blur(key)] = append(groups[blur(key)], key)
	}
	return groups
}

// testKind works on counts, so that it also holds for a suite that gives only totals.
func testKind(base, head *run) TestKind {
	b, h := base.counts, head.counts
	before, after := cmp.Or(base.worst.Tier, junit.Unmeasured), cmp.Or(head.worst.Tier, junit.Unmeasured)
	switch {
	case h.Red() > b.Red(), base.worst.Outcome == junit.Passed && head.worst.FailsAsExpected():
		return TestFailing
	case h[junit.Skipped] > b[junit.Skipped] && h[junit.Passed]+h.Red() < b[junit.Passed]+b.Red():
		return TestSkipped
	case h.Red() < b.Red() && h[junit.Passed] > b[junit.Passed]:
		return TestFixed
	case h[junit.Skipped] < b[junit.Skipped] && h[junit.Passed] > b[junit.Passed]:
		return TestResumed
	case h[junit.Passed] > 0 && before != after && (before == junit.Compiler || after == junit.Unmeasured):
		return TestUnmeasured
	case h.Red() > 0 && b.Red() > 0 && isNewReason(base.worst.Message, head.worst.Message):
		return TestNewReason
	case head.worst.Outcome == junit.Passed && base.worst.Outcome == junit.Passed && isMuchSlower(base.worst.Seconds, head.worst.Seconds):
		return TestSlower
	}
	return ""
}

// isMuchSlower allows for the noise of a single run on a shared machine.
func isMuchSlower(before, after float64) bool {
	const factor, leastSeconds = 5, 1
	return before >= 0 && after >= factor*before && after-before >= leastSeconds
}

func isNewReason(before, after string) bool {
	before, after = reasonOf(before), reasonOf(after)
	return before != after && before != "" && after != ""
}

// reasonOf returns the first words of a message, less the figures, addresses and paths that vary
// from run to run. A line that only says where a test failed does not count.
func reasonOf(message string) string {
	for line := range strings.Lines(message) {
		var words []string
		for field := range strings.FieldsSeq(line) {
			if !strings.ContainsAny(field, `0123456789/\`) {
				words = append(words, strings.FieldsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) })...)
			}
		}
		if reason := strings.Join(words, " "); !slices.Contains(preambles, reason) {
			return reason
		}
	}
	return ""
}

// preambles are what googletest and Catch2 put before a reason.
var preambles = []string{"", "Failure", "unknown file", "unknown file Failure", "FAILED"}

func compareTests(a, b TestChange) int {
	if a.Kind != b.Kind {
		return cmp.Compare(slices.Index(TestKinds(), a.Kind), slices.Index(TestKinds(), b.Kind))
	}
	x, y := a.Test(), b.Test()
	return cmp.Or(
		cmp.Compare(slices.Index(junit.Tiers(), a.Tier()), slices.Index(junit.Tiers(), b.Tier())),
		strings.Compare(x.Class, y.Class), strings.Compare(x.Name, y.Name), strings.Compare(x.Suite, y.Suite), strings.Compare(x.Device, y.Device),
	)
}
