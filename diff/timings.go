package diff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A TimingChange is a case that got slower or faster by more than its noise: the sum of
// both sides' interquartile ranges.
type TimingChange struct {
	Kind       Kind // Regressed or Improved
	Base, Head report.Timing
}

// Ratio returns the head's time over the base's.
func (c *TimingChange) Ratio() float64 { return c.Head.Median / c.Base.Median }

// leastSamples is what a spread must rest on.
const leastSamples = 3

type timingKey struct{ name, device string }

// timingsOf joins repeated runs of a case. Their disagreement is noise too.
func timingsOf(all []report.Timing) map[timingKey]report.Timing {
	runs := map[timingKey][]report.Timing{}
	for _, t := range all {
		if t.Median > 0 {
			key := timingKey{t.Name, t.Device}
			runs[key] = append(runs[key], t)
		}
	}
	joined := map[timingKey]report.Timing{}
	for key, ts := range runs {
		slices.SortFunc(ts, func(a, b report.Timing) int { return cmp.Compare(a.Median, b.Median) })
		t := ts[len(ts)/2]
		t.Samples = 0
		for _, other := range ts {
			t.Spread, t.Samples = max(t.Spread, other.Spread), t.Samples+other.Samples
		}
		if len(ts) > 1 {
			t.Spread = max(t.Spread, ts[len(ts)-1].Median-ts[0].Median)
		}
		joined[key] = t
	}
	return joined
}

func (c *comparison) timings(baseTimings, headTimings []report.Timing) (o overlap) {
	base, head := timingsOf(baseTimings), timingsOf(headTimings)
	var uncompared []string
	newlyTimed := map[string]bool{} // the cases that the head ran on a device where the base did not
	for key := range head {
		if _, found := base[key]; !found {
			newlyTimed[key.name] = true
		}
	}
	for key, b := range base {
		h, found := head[key]
		if !found {
			if newlyTimed[key.name] {
				uncompared = append(uncompared, key.name)
			}
			continue
		}
		o.common++
		switch gap := math.Abs(h.Median - b.Median); {
		case gap > 0 && (!hasNoise(b) || !hasNoise(h) || b.ColdCache != h.ColdCache):
			uncompared = append(uncompared, key.name)
		case gap == 0 || gap <= b.Spread+h.Spread || gap <= c.Time*min(b.Median, h.Median):
			c.TimingsUnchanged++
		case h.Median > b.Median:
			c.Timings = append(c.Timings, TimingChange{Regressed, b, h})
		default:
			c.Timings = append(c.Timings, TimingChange{Improved, b, h})
		}
	}
	slices.SortFunc(c.Timings, func(a, b TimingChange) int {
		return cmp.Or(
			cmp.Compare(slices.Index(Kinds(), a.Kind), slices.Index(Kinds(), b.Kind)),
			cmp.Compare(max(b.Ratio(), 1/b.Ratio()), max(a.Ratio(), 1/a.Ratio())),
			strings.Compare(a.Head.Name, b.Head.Name), strings.Compare(a.Head.Device, b.Head.Device),
		)
	})
	if uncompared != nil {
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("%s, such as %s: the noise was not measured, the devices differ, or only one side flushed the cache",
				phrase.Count(len(uncompared), "{timing cannot|timings cannot} be compared"), slices.Min(uncompared)),
			Cure: "time both sides in the same way, on the same model of device, with at least 3 samples",
		})
	}
	// A case that fails has no time, and is reported already.
	failing := map[string]bool{}
	for _, t := range c.Tests {
		if t.Kind == TestFailing {
			failing[t.Head.Name] = true
		}
	}
	maps.DeleteFunc(base, func(key timingKey, _ report.Timing) bool { return failing[key.name] && head[key].Name == "" })
	o.removed, o.added = len(base)-o.common, len(head)-o.common
	o.partial = o.lacksMany(c.Missing)
	return o
}

func hasNoise(t report.Timing) bool {
	return t.Spread >= 0 && (t.Samples == 0 || t.Samples >= leastSamples)
}

// linkTimings gives each kernel's change the timings that moved with it. Among
// namesakes of one variant, none is linked.
func (c *comparison) linkTimings() {
	type key struct{ kernel, variant, target string }
	changes := map[key][]*Change{}
	for i := 0; c.Timings != nil && i < len(c.Changes); i++ {
		if change := &c.Changes[i]; change.Base != nil && change.Head != nil {
			k := key{change.Head.Name, change.Head.Variant, change.Target()}
			changes[k] = append(changes[k], change)
		}
	}
	for i := range c.Timings {
		t := &c.Timings[i]
		if found := changes[key{t.Head.Kernel, t.Head.Variant, t.Head.Target}]; len(found) == 1 {
			found[0].Timings = append(found[0].Timings, t)
		}
	}
}
