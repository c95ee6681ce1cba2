package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

const newlyBreak = "{kernel newly breaks|kernels newly break} a rule"

// DiffVerdict returns the two parts of a diff's verdict.
func DiffVerdict(d *gate.Diff) (word, rest string) {
	heading := newDocument(d.Verdict, diffSummary(d), nil, nil)
	return heading.Word, heading.Summary
}

// A tally is a count of kernels, tests or timings of one kind.
type tally struct {
	kind, label string // as JSON and as people have it
	count       int
}

// tallies counts the changes of each kind, and what is unchanged.
func tallies(d *gate.Diff) (kernels, tests, timings []tally) {
	counts, speeds := map[diff.TestKind]int{}, map[diff.Kind]int{}
	for _, c := range d.Tests {
		counts[c.Kind]++
	}
	for _, c := range d.Timings {
		speeds[c.Kind]++
	}
	for _, kind := range diff.Kinds() {
		kernels = append(kernels, tally{string(kind), kindLabel(d, kind), d.Count(kind)})
	}
	for _, kind := range diff.TestKinds() {
		tests = append(tests, tally{string(kind), testLabel(kind), counts[kind]})
	}
	for _, kind := range []diff.Kind{diff.Regressed, diff.Improved} {
		timings = append(timings, tally{string(kind), speedWords[kind], speeds[kind]})
	}
	const same = "unchanged"
	return append(kernels, tally{same, same, d.Unchanged}), append(tests, tally{same, same, d.TestsUnchanged}), append(timings, tally{same, same, d.TimingsUnchanged})
}

// spell returns a phrase such as "2 kernels regressed, 1 added".
func spell(noun string, all []tally) string {
	var phrases []string
	for _, t := range all {
		if t.count > 0 && phrases == nil {
			phrases = append(phrases, phrase.Count(t.count, noun)+" "+t.label)
		} else if t.count > 0 {
			phrases = append(phrases, fmt.Sprint(t.count, " ", t.label))
		}
	}
	return strings.Join(phrases, ", ")
}

func diffSummary(d *gate.Diff) string {
	const disjoint = "the two sides have nothing in common"
	if d.Disjoint && slices.ContainsFunc(d.Gaps, func(g metrics.Gap) bool { return strings.HasPrefix(g.Cause, disjoint) }) {
		return disjoint
	} else if d.Disjoint {
		return "nothing was read from one side"
	}
	var partial, broken string
	if d.Partial {
		partial = "the head is partial"
	}
	if n := brokenKernels(d); n > 0 {
		broken = phrase.Count(n, newlyBreak)
	}
	if n := acceptedKernels(d); n > 0 {
		broken = joined("; ", "lists accept the harms of "+phrase.Count(n, "kernel"), broken)
	}
	if d.Unmixed > 0 {
		broken = joined("; ", broken, "the instructions of "+phrase.Count(d.Unmixed, "kernel")+" are not compared: store both sides again with this release, from binaries for gfx8 to gfx12 or from sm_70")
	}
	kernels, tests, timings := tallies(d)
	return cmp.Or(joined("; ", partial, spell("kernel", kernels), broken, spell("test", tests), spell("timing", timings), scope(d)), "nothing could be compared")
}

// scope says what a pass leaves out, because its inputs never show it.
func scope(d *gate.Diff) string {
	if d.Verdict != rule.Pass {
		return ""
	}
	var logs, unshown string
	if d.FromLogs {
		logs = "compared on what logs hold"
	}
	if d.Unshown != nil {
		unshown = "the inputs do not show " + strings.Join(namesOf(d.Unshown), " or ")
	}
	return joined("; ", logs, unshown)
}

func namesOf(all []metrics.Metric) (names []string) {
	for _, m := range all {
		names = append(names, m.String())
	}
	return names
}

// kindLabel does not call removed what a partial head may only have left out.
func kindLabel(d *gate.Diff, kind diff.Kind) string {
	if kind == diff.Removed && d.Partial {
		return "missing"
	}
	return string(kind)
}

func brokenKernels(d *gate.Diff) (n int) {
	for i := range d.Changes {
		if f := d.Broken[d.Changes[i].Head]; f != nil && f.Status == rule.Fail {
			n += d.Changes[i].Count
		}
	}
	return n
}

func acceptedKernels(d *gate.Diff) (n int) {
	for i := range d.Changes {
		if d.IsAccepted(&d.Changes[i]) {
			n += d.Changes[i].Count
		}
	}
	return n
}

func testLabel(kind diff.TestKind) string {
	switch kind {
	case diff.TestFailing, diff.TestSkipped, diff.TestUnmeasured:
		return "newly " + string(kind)
	case diff.TestNewReason:
		return "failing for a new reason"
	}
	return string(kind)
}

// ShownTotals leaves out occupancy, whose sum means nothing, and the metrics that no kernel uses.
func ShownTotals(d *gate.Diff) []diff.Total {
	return slices.DeleteFunc(slices.Clone(d.Totals), func(t diff.Total) bool { return t.Before+t.After == 0 || t.Metric == metrics.Occupancy })
}

// Sums spells out the two sums of a total. A plus marks a lower bound.
func Sums(t diff.Total) (before, after string) {
	plus := map[bool]string{true: "+"}
	return fmt.Sprint(t.Before, plus[t.BeforeIsLeast]), fmt.Sprint(t.After, plus[t.AfterIsLeast])
}
