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
	word, _ = statusWord(d.Verdict)
	if d.Disjoint {
		rest = "the two sides have nothing in common"
		if !slices.ContainsFunc(d.Gaps, func(g metrics.Gap) bool { return strings.HasPrefix(g.Cause, rest) }) {
			rest = "nothing was read from one side"
		}
		return word, rest
	}
	var parts []string
	if d.Partial {
		parts = append(parts, "the head is partial")
	}
	list := func(noun string, labels []string, counts []int) {
		var phrases []string
		for i, n := range counts {
			if n > 0 && phrases == nil {
				phrases = append(phrases, phrase.Count(n, noun)+" "+labels[i])
			} else if n > 0 {
				phrases = append(phrases, fmt.Sprint(n, " ", labels[i]))
			}
		}
		if phrases != nil {
			parts = append(parts, strings.Join(phrases, ", "))
		}
	}

	var labels []string
	var counts []int
	for _, kind := range diff.Kinds() {
		labels, counts = append(labels, kindLabel(d, kind)), append(counts, d.Count(kind))
	}
	list("kernel", append(labels, "unchanged"), append(counts, d.Unchanged))
	if broken := brokenKernels(d); broken > 0 {
		parts = append(parts, phrase.Count(broken, newlyBreak))
	}
	labels, counts = nil, nil
	for _, kind := range diff.TestKinds() {
		labels, counts = append(labels, testLabel(kind)), append(counts, len(testsOf(d, kind)))
	}
	list("test", append(labels, "unchanged"), append(counts, d.TestsUnchanged))
	slower := slowerTimings(d)
	list("timing", []string{"slower", "faster", "unchanged"}, []int{slower, len(d.Timings) - slower, d.TimingsUnchanged})
	return word, cmp.Or(strings.Join(parts, "; "), "nothing could be compared")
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

func slowerTimings(d *gate.Diff) (n int) {
	for n < len(d.Timings) && d.Timings[n].Kind == diff.Regressed {
		n++
	}
	return n
}

func testsOf(d *gate.Diff, kind diff.TestKind) []diff.TestChange {
	from := slices.IndexFunc(d.Tests, func(c diff.TestChange) bool { return c.Kind == kind })
	if from < 0 {
		return nil
	}
	to := from
	for to < len(d.Tests) && d.Tests[to].Kind == kind {
		to++
	}
	return d.Tests[from:to]
}

func testLabel(kind diff.TestKind) string {
	if kind == diff.TestFailing || kind == diff.TestSkipped || kind == diff.TestUnmeasured {
		return "newly " + string(kind)
	}
	return string(kind)
}

// ShownTotals leaves out occupancy, whose sum means nothing, and the metrics that no kernel uses.
func ShownTotals(d *gate.Diff) []diff.Total {
	return slices.DeleteFunc(slices.Clone(d.Totals), func(t diff.Total) bool { return t.Before+t.After == 0 || t.Metric == metrics.Occupancy })
}

// briefTotals also leaves out all if no kernel changed.
func briefTotals(d *gate.Diff) []diff.Total {
	if len(d.Changes) == 0 {
		return nil
	}
	return ShownTotals(d)
}

// Sums spells out the two sums of a total. A plus marks a lower bound.
func Sums(t diff.Total) (before, after string) {
	plus := map[bool]string{true: "+"}
	return fmt.Sprint(t.Before, plus[t.BeforeIsLeast]), fmt.Sprint(t.After, plus[t.AfterIsLeast])
}
