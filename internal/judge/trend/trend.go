// Package trend compares the recorded reports of many commits: at which did kernels' figures move?
//
// Each target and job is compared with its own last record, so a job that did not run for one commit
// makes no kernel vanish. Package diff says what moved.
package trend

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Trend is what a line of commits did to the kernels.
type Trend struct {
	*history.Line
	Range    string
	Recorded int      // commits of the range
	Steps    []Step   // newest first
	Tracks   []*Track // in the order in which they began
	Enums    *demangle.Enums
	Gaps     []metrics.Gap
	Warnings []string

	last      map[history.Key]*series
	ambiguous bool
}

// A Step is a commit at which figures moved, or the compiler changed.
type Step struct {
	At        int // the index of its commit
	Since     int // that of the oldest record that it was compared with
	Dirty     bool
	Compilers []diff.Move
	Changes   []Change // the worst first
}

// Unrecorded counts the commits before the step's own that may be the cause instead.
func (s *Step) Unrecorded() int { return s.At - s.Since - 1 }

// A series is the records of one target and job.
type series struct {
	key     history.Key
	records []int          // the indices of their commits
	report  *report.Report // of the last
	tracks  map[trackKey]*Track
}

// Read compares the records of a range. With filters, it keeps the kernels that match under any
// name that they have had.
func Read(store *history.Store, revisions string, filters []string, enums *demangle.Enums) (*Trend, error) {
	line, err := store.Line(revisions)
	if err != nil {
		return nil, err
	}
	t := &Trend{Line: line, Range: revisions, Enums: enums, last: map[history.Key]*series{}}
	t.Gaps = store.Walk(line, t.add)
	if len(filters) > 0 {
		t.keep(filters)
	}
	for i := range t.Steps {
		slices.SortStableFunc(t.Steps[i].Changes, worseFirst)
	}
	slices.Reverse(t.Steps)
	if t.ambiguous {
		t.Gaps = append(t.Gaps, metrics.Gap{Cause: "some records are of logs in which several compilers printed at once, so a move may be missing", Cure: "record the binaries"})
	}
	if line.Cut {
		t.Gaps = append(t.Gaps, metrics.Gap{Cause: "this clone is too shallow to hold the earlier commits", Cure: "run git fetch --unshallow"})
	}
	return t, nil
}

func (t *Trend) add(at int, rec history.Record) {
	if at < t.Start {
		for _, part := range rec {
			t.last[part.Key] = &series{key: part.Key, records: []int{at}, report: part.Report}
		}
		return
	}
	t.Recorded++
	step := Step{At: at, Since: at - 1}
	for _, part := range rec {
		t.Warnings = append(t.Warnings, part.Warnings...)
		last := t.last[part.Key]
		if last == nil {
			last = &series{key: part.Key, records: []int{at}, report: part.Report}
			t.last[part.Key] = last
		}
		since := last.records[len(last.records)-1]
		if last.tracks == nil {
			last.tracks = map[trackKey]*Track{}
			t.extend(last, since, nil, last.report.Kernels)
		}
		if since == at {
			continue
		}
		if t.compare(&step, last, part.Report) {
			step.Since = min(step.Since, since)
			step.Dirty = step.Dirty || part.Dirty
		}
		last.records = append(last.records, at)
		last.report = part.Report
	}
	if step.Changes != nil || step.Compilers != nil {
		t.Steps = append(t.Steps, step)
	}
}

// compare adds to step what moved in one part, and reports whether anything did.
func (t *Trend) compare(step *Step, last *series, head *report.Report) (moved bool) {
	base := last.report
	if compiler.Differ(base.Provenance.Compilers, head.Provenance.Compilers) {
		moved = true
		move := diff.Move{What: "compiler", Base: strings.Join(base.Provenance.Compilers, ", "), Head: strings.Join(head.Provenance.Compilers, ", ")}
		if !slices.Contains(step.Compilers, move) {
			step.Compilers = append(step.Compilers, move)
		}
	}
	before, after := differing(base.Kernels, head.Kernels)
	if before == nil && after == nil {
		return moved
	}
	t.ambiguous = t.ambiguous || slices.ContainsFunc(slices.Concat(before, after), func(k metrics.Kernel) bool { return k.Ambiguous() })
	changes := diff.Compare(&report.Report{Provenance: base.Provenance, Kernels: before}, &report.Report{Provenance: head.Provenance, Kernels: after}).Changes
	for _, c := range changes {
		if track := last.tracks[keyOf(c.Base)]; track != nil && c.Renamed() {
			delete(last.tracks, keyOf(c.Base))
			last.tracks[keyOf(c.Head)] = track
		}
	}
	t.extend(last, step.At, before, after)
	for _, c := range changes {
		track := last.tracks[keyOf(c.Kernel())]
		if track == nil { // a namesake of a renamed kernel was removed
			track = &Track{Points: []Point{{Kernels: []metrics.Kernel{*c.Kernel()}}}}
		}
		change := Change{Change: c, At: step.At, Job: last.key.Job, track: track}
		track.changes = append(track.changes, change)
		step.Changes = append(step.Changes, change)
	}
	return moved || changes != nil
}

// differing returns the kernels of each name that is not the same on both sides, which are sorted.
// Comparing only those makes a long history cheap.
func differing(base, head []metrics.Kernel) (before, after []metrics.Kernel) {
	for len(base)+len(head) > 0 {
		var name string
		if len(head) == 0 || len(base) > 0 && base[0].Name < head[0].Name {
			name = base[0].Name
		} else {
			name = head[0].Name
		}
		b, h := countNamed(base, name), countNamed(head, name)
		if !slices.Equal(base[:b], head[:h]) {
			before = append(before, base[:b]...)
			after = append(after, head[:h]...)
		}
		base, head = base[b:], head[h:]
	}
	return before, after
}

func countNamed(kernels []metrics.Kernel, name string) (n int) {
	for n < len(kernels) && kernels[n].Name == name {
		n++
	}
	return n
}

func (t *Trend) keep(filters []string) {
	total, kept := len(t.Tracks), map[*Track]bool{}
	matches := func(track *Track) bool {
		if _, known := kept[track]; !known {
			kept[track] = slices.ContainsFunc(track.Points, func(p Point) bool { return len(listing.Filter(slices.Clone(p.Kernels), filters, t.Enums)) > 0 })
		}
		return kept[track]
	}
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *Track) bool { return !matches(track) })
	if len(t.Tracks) == 0 {
		t.Steps = nil
		t.Gaps = append(t.Gaps, metrics.Gap{Cause: "none of the " + phrase.Count(total, "recorded kernel") + " matches --filter " + strings.Join(filters, " --filter ")})
	}
	for i := range t.Steps {
		t.Steps[i].Changes = slices.DeleteFunc(t.Steps[i].Changes, func(c Change) bool { return !matches(c.track) })
	}
	t.Steps = slices.DeleteFunc(t.Steps, func(s Step) bool { return len(s.Changes) == 0 && s.Compilers == nil })
}
