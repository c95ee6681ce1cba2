package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds what a check says about ignore lists.

func obstacleText(o *gate.Obstacle, k *metrics.Kernel, enums *demangle.Enums) string {
	entry := "the entry at " + o.Use.Where()
	switch o.Kind {
	case gate.HasExpired:
		return fmt.Sprintf("%s expired after %s", entry, o.Use.Expires)
	case gate.OverCeiling:
		return fmt.Sprintf("%s has the ceiling %s, and the kernel is at %s", entry, o.Ceiling, figure(o.Ceiling.Bounds(k)))
	case gate.CeilingUnknown:
		return fmt.Sprintf("%s has the ceiling %s, which the input cannot decide", entry, o.Ceiling)
	case gate.Renamed:
		return fmt.Sprintf("%s, %s, probably means this kernel; ignore prune --follow-renames rewrites it", entry, o.Use.Readable(enums))
	}
	return fmt.Sprintf("%s holds only for %s", entry, strings.Join(o.Use.Targets, ", "))
}

// writeLinesToAdd leaves out kernels that have an entry: a bare line would undo
// its ceiling or date.
func writeLinesToAdd(w io.Writer, res *gate.Result, _ Style) bool {
	list, place := &ignorelist.List{}, "a file and pass that as --ignore"
	if len(res.Lists) > 0 {
		list = res.Lists[len(res.Lists)-1]
		place = Text(list.Name())
		if list.IsScript() {
			place = "the top of the set in " + place
		}
	}
	seen := map[string]bool{}
	for _, f := range res.Findings {
		if f.Status != rule.Fail || f.Obstacle != nil && f.Obstacle.Kind != gate.Renamed {
			continue
		}
		line := list.LineFor(f.Kernel.Name)
		if listed := variant.Listed(f.Kernel.Variant); listed != "" && !list.IsScript() {
			entry := list.EntryFor(f.Kernel.Name)
			entry.Variant = listed
			line = entry.String()
		}
		if seen[line] {
			continue
		}
		if len(seen) == 0 {
			fmt.Fprintf(w, "To accept a kernel, add its line to %s:\n", place)
		}
		seen[line] = true
		fmt.Fprintf(w, "  %s\n", Text(line))
	}
	return len(seen) > 0
}

func writeStale(w io.Writer, res *gate.Result, _ Style) bool {
	if res.Kernels == 0 {
		return false
	}
	listed := min(len(res.Stale), mostListed)
	if res.FailedOnStale {
		listed = len(res.Stale)
	}
	for _, u := range res.Stale[:listed] {
		fmt.Fprintf(w, "stale  %s  %s\n", Text(u.Where()), Text(u.Readable(res.Enums)+" "+u.WhyStale(res.Enums)))
	}
	if more := len(res.Stale) - listed; more > 0 {
		fmt.Fprintf(w, "and %d more stale; spillstat ignore lint lists them all\n", more)
	}
	return listed > 0
}
