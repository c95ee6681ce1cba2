package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file writes records.

// A Build is a report, and how it came about.
type Build struct {
	*report.Report
	Job   string // see [Key]
	Dirty bool   // see [Part]

	Replace bool // take the place of parts that may be another job's
}

// Add stores a build as parts of a commit's record, beside those of other targets and jobs. It returns
// the new parts, and the names of those that replaced an earlier one. It stores nothing if that
// one may be another job's.
func Add(repo git.Repo, commit string, build Build) (parts Record, replaced []string, err error) {
	parts = split(build)
	// A write fails if another got there first, so start again from what that one wrote. If the ref
	// stays where it was, another may only be holding its lock.
	const mostStalls = 5
	tip := ""
	for stalls := 0; stalls < mostStalls; stalls++ {
		s, openErr := Open(repo, build.Job)
		old, readErr := s.text(commit)
		if err := cmp.Or(openErr, readErr); err != nil {
			return nil, nil, err
		}
		var note []byte
		if note, replaced, err = merge(old, commit, parts, build.Replace, time.Now()); err != nil {
			return nil, nil, err
		}
		if err = repo.PutNote(s.notes, commit, note); err == nil {
			return parts, replaced, nil
		}
		if s.notes.Tip != tip {
			tip, stalls = s.notes.Tip, 0
		}
		time.Sleep(time.Duration(stalls*stalls) * 50 * time.Millisecond)
	}
	return nil, nil, fmt.Errorf("cannot write %s: %w", Ref, err)
}

// split gives each target a part. The first also gets the tests and timings.
func split(build Build) (parts Record) {
	build.Report = build.Sorted()
	kernels := map[string][]metrics.Kernel{}
	for _, k := range build.Kernels {
		kernels[k.Target] = append(kernels[k.Target], k)
	}
	if len(kernels) == 0 {
		kernels[OnlyTests] = nil
	}
	for name, own := range kernels {
		parts = append(parts, Part{Key: Key{name, build.Job}, Dirty: build.Dirty, Report: &report.Report{Provenance: build.Provenance, Kernels: own}})
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Name, b.Name) })
	parts[0].Tests, parts[0].Timings = build.Tests, build.Timings
	return parts
}

// merge puts parts into a note, and keeps every line of the others, even one that it cannot read.
func merge(old []byte, commit string, parts Record, force bool, now time.Time) (note []byte, replaced []string, err error) {
	lines, foreign := linesByPart(old)
	for _, p := range parts {
		p.Recorded, p.Warnings = now, nil
		earlier := lines[p.Key]
		if earlier != nil {
			if !force && !p.succeedsAll(earlier, readReport) {
				return nil, nil, p.refusal(commit)
			}
			replaced = append(replaced, p.Name)
			p.replaces = earlier[0].Recorded
			if !now.After(earlier[0].Recorded) { // the other machine's clock was ahead
				p.Recorded = earlier[0].Recorded.Add(time.Millisecond)
			}
		}
		text, err := encode(p)
		if err != nil {
			return nil, nil, err
		}
		lines[p.Key] = []line{{text: text}}
	}
	var all []line
	for _, key := range slices.SortedFunc(maps.Keys(lines), Key.Compare) {
		all = append(all, lines[key]...)
	}
	for _, l := range append(all, foreign...) {
		note = append(append(note, l.text...), '\n')
	}
	return note, replaced, nil
}

// Uncommitted names a change that a build may have and its commit lacks, or returns "". It looks at
// the checkout, and at the source that the build's report names, if it names one. A report of
// another commit is an error.
func Uncommitted(repo git.Repo, build *report.Report, commit string) (string, error) {
	sources := build.Provenance.Sources()
	for _, s := range sources {
		if s.Commit != commit {
			return "", fmt.Errorf("the report is of commit %s, not of %s; give that one with --commit", phrase.Commit(s.Commit), phrase.Commit(commit))
		}
	}
	for _, s := range sources {
		if s.Dirty || slices.ContainsFunc(s.Submodules, func(m report.Submodule) bool { return m.Dirty }) {
			return "the source of the report", nil
		}
	}
	changed, err := repo.ChangedWithSubmodules()
	if len(changed) == 0 {
		return "", err
	}
	return changed[0], err
}
