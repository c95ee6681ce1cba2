package diff

import (
	"cmp"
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
	if c.Changes == nil && c.Tests == nil && c.Timings == nil && c.Unchanged+c.TestsUnchanged+c.TimingsUnchanged+kernels.undecided == 0 {
		c.Gaps = append(c.Gaps, metrics.Gap{Cause: "the two sides share only timings, and none can be compared", Cure: "time both in the same way, with at least 3 samples"})
	}
	if why == "" {
		cure = "up-to-date files print nothing, so rebuild from clean; if they are gone on purpose, raise --max-missing"
	}
	c.wholeness(kernels, "kernel", why, cure)
	c.wholeness(tests, "test", "", "run the whole suite; if they are gone on purpose, raise --max-missing")
	c.skips(base.Tests, head.Tests)
	c.wholeness(timings, "timing", "", "run the same cases on the same model of device; if they are gone on purpose, raise --max-missing")
}

// skips notes a head whose tests were skipped, and so show nothing.
func (c *comparison) skips(base, head []junit.Test) {
	ran := func(tests []junit.Test) int {
		var counts junit.Counts
		for i := range tests {
			counts.Add(&tests[i])
		}
		return counts.Total() - counts[junit.Skipped]
	}
	stopped := 0
	var added []junit.Test
	for _, t := range c.Tests {
		if t.Kind == TestSkipped {
			stopped++
		} else if t.Base == nil {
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
		c.Warnings = append(c.Warnings, fmt.Sprintf("the head skips %d of the %s that ran in the base; --fail-on skipped fails that", stopped, phrase.Count(ran(base), "test")))
	}
}

func explainsEmptiness(r *report.Report) bool {
	return len(r.Kernels)+len(r.Tests)+len(r.Timings) == 0 && len(r.Gaps) > 0
}

// wholeness says how much of either side has no partner, if that is much.
func (c *comparison) wholeness(o overlap, what, why, cure string) {
	before, after := o.common+o.removed, o.common+o.added
	switch {
	case o.common == 0 && o.removed > 0 && c.Missing < 1 || o.partial:
		c.Partial = true
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("the head is partial: it lacks %d of the base's %s%s", o.removed, phrase.Count(before, what), why), Cure: cure,
		})
	case pairing.IsPartial(o.added-o.removed, after, cmp.Or(c.Missing, Defaults().Missing)):
		c.Warnings = append(c.Warnings, fmt.Sprintf("the base lacks %d of the head's %s, which are not compared", o.added, phrase.Count(after, what)))
	}
}
