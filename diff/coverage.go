package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// An overlap counts the kernels, tests or timings of the two sides.
type overlap struct {
	common, added, removed, undecided int
	partial                           bool // the head lacks too many
	stopped                           int  // tests that ran in the base, and are skipped in the head
}

// lacksMany counts what is missing on its own: what was added makes up for none of it.
func (o overlap) lacksMany(share float64) bool {
	return pairing.IsPartial(o.removed, o.common+o.removed, share)
}

// coverage notes whether the two sides are of the same thing, and whole.
func (c *comparison) coverage(base, head *report.Report, kernels, tests, timings overlap) {
	why, cure := "", "give two builds of the same project"
	if before, after := base.Targets(), head.Targets(); !slices.Equal(before, after) && before != nil && after != nil {
		why = fmt.Sprintf("; the base is for %s and the head for %s", strings.Join(before, ", "), strings.Join(after, ", "))
		cure = "kernels compare within one target, and --target selects some"
	} else if len(before) > 1 && after == nil && len(head.Kernels) > 0 && kernels.common > 0 {
		why = fmt.Sprintf("; the base is for %s and the head names no target", strings.Join(before, ", "))
		cure = "if the head is for fewer, give those with --target; otherwise rebuild from clean"
	}
	c.Disjoint = kernels.common+kernels.undecided+tests.common+timings.common == 0
	if c.Disjoint {
		if !explainsEmptiness(base) && !explainsEmptiness(head) {
			c.Gaps = append(c.Gaps, metrics.Gap{Cause: "the two sides have nothing in common" + why, Cure: cure})
		}
		return
	}
	if why == "" {
		cure = "up-to-date files print nothing, so rebuild from clean; if they are gone on purpose, raise --max-missing"
	}
	c.wholeness(kernels, "kernel", why, cure)
	c.wholeness(tests, "test", "", "run the whole suite; if they are gone on purpose, raise --max-missing")
	c.skips(base.Tests, head.Tests, tests.stopped)
	c.wholeness(timings, "timing", "", "run the same cases on the same model of device; if they are gone on purpose, raise --max-missing")
	kernels.added -= forNewTargets(c.Changes, base)
	c.baseWholeness(kernels, "kernel")
	c.baseWholeness(tests, "test")
	c.baseWholeness(timings, "timing")
}

// skips notes a head whose tests were skipped, and so show nothing.
func (c *comparison) skips(base, head []junit.Test, stopped int) {
	ran := func(tests []junit.Test) int {
		var counts junit.Counts
		for i := range tests {
			counts.Add(&tests[i])
		}
		return counts.Total() - counts[junit.Skipped]
	}
	var added []junit.Test
	for _, t := range c.Tests {
		if t.Base == nil {
			added = append(added, *t.Head)
		}
	}
	const cure = "run them where they are not skipped, such as on a machine with a GPU"
	switch {
	case len(head) > 0 && ran(head) == 0:
		c.Gaps = append(c.Gaps, metrics.Gap{Cause: "no test ran in the head: all were skipped", Cure: cure})
	case stopped > 0 && ran(head) == ran(added):
		c.Gaps = append(c.Gaps, metrics.Gap{Cause: "no test ran in the head that the base has too: all were skipped", Cure: cure})
	case pairing.IsPartial(stopped, ran(base), c.Missing):
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("the head skips %d of the %s that ran in the base", stopped, phrase.Count(ran(base), "test")),
			Cure:  cure + "; if they are skipped on purpose, raise --max-missing",
		})
	}
}

func explainsEmptiness(r *report.Report) bool {
	return len(r.Kernels)+len(r.Tests)+len(r.Timings) == 0 && len(r.Gaps) > 0
}

// wholeness notes a head that lacks much of the base.
func (c *comparison) wholeness(o overlap, what, why, cure string) {
	if o.common == 0 && o.removed > 0 && c.Missing < 1 || o.partial {
		c.Partial = true
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("the head is partial: it lacks %d of the base's %s%s", o.removed, phrase.Count(o.common+o.removed, what), why), Cure: cure,
		})
	}
}

// growthLimits say how much of the head a change can plausibly have added. A small project can
// double in one change, and a large one does not grow by half.
var growthLimits = []struct {
	least int
	share float64
}{{5, 1.0 / 2}, {50, 1.0 / 3}}

// baseWholeness notes a base that lacks more of the head than a change would add, as a cached or cut
// build does. A base with none at all is another kind of input, and all that the head has is new.
func (c *comparison) baseWholeness(o overlap, what string) {
	growth, after := o.added-o.removed, o.common+o.added
	for _, limit := range growthLimits {
		if o.common > 0 && growth >= limit.least && pairing.IsPartial(growth, after, max(limit.share, c.Missing)) {
			c.Gaps = append(c.Gaps, metrics.Gap{
				Cause: fmt.Sprintf("the base is partial: it lacks %d of the head's %s", o.added, phrase.Count(after, what)),
				Cure:  "make the base from a whole, clean run; if they are all new, raise --max-missing",
			})
			return
		}
	}
}

// forNewTargets counts the added kernels of the targets that the base was not built for.
func forNewTargets(changes []Change, base *report.Report) (n int) {
	targets := base.Targets()
	for i := range changes {
		if c := &changes[i]; c.Kind == Added && targets != nil && c.Head.Target != "" && !slices.Contains(targets, c.Head.Target) {
			n += c.Count
		}
	}
	return n
}
