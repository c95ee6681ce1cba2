package render

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds what a check says about ignore lists.

func obstacleText(o *gate.Obstacle, k *metrics.Kernel, enums *demangle.Enums) string {
	entry := "the entry at " + o.Use.Where()
	switch o.Kind {
	case gate.HasExpired:
		return fmt.Sprintf("%s expired after %s", entry, o.Use.Expires)
	case gate.OverCeiling:
		return fmt.Sprintf("%s has the ceiling %s, and the kernel is at %s", entry, o.Ceiling, inWords(o.Ceiling.Bounds(k)))
	case gate.CeilingUnknown:
		return fmt.Sprintf("%s has the ceiling %s, which the input cannot decide", entry, o.Ceiling)
	case gate.Renamed:
		return fmt.Sprintf("%s, %s, probably means this kernel; ignore prune --follow-renames rewrites it", entry, o.Use.Readable(enums))
	}
	return fmt.Sprintf("%s holds only for %s", entry, strings.Join(o.Use.Targets, ", "))
}

func (t *sheet) stale(res *gate.Result) {
	if res.Kernels == 0 {
		return
	}
	listed := min(len(res.Stale), mostListed)
	if res.FailedOnStale || t.expand {
		listed = len(res.Stale)
	}
	for _, u := range res.Stale[:listed] {
		t.line(span{text: "stale  "}, span{text: u.Where() + "  " + u.Readable(res.Enums) + " " + u.WhyStale(res.Enums)})
	}
	andMore(t.out, "and %d more stale; spillstat ignore lint lists them all\n", len(res.Stale)-listed)
	t.gap()
}
