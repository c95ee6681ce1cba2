package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
)

// A Line is a run of commits, each the first parent of the next.
type Line struct {
	Commits []git.Summary
	// Start is the index of the first commit of the range that was asked for. Those before it hold
	// the records that the range changed.
	Start int
	Cut   bool // a shallow clone lacks the commits before these
}

// Line returns the commits of a range such as v1..main. An error that has a cure is a [metrics.Gap].
func (s *Store) Line(revisions string) (*Line, error) {
	commits, err := s.repo.MainLine(revisions)
	if err != nil {
		return nil, fmt.Errorf("%s is no range of commits: %w; %s", revisions, err, git.HowToFetch)
	}
	if len(commits) == 0 {
		return nil, fmt.Errorf("the range %s holds no commit", revisions)
	}
	if !slices.ContainsFunc(commits, func(c git.Summary) bool { return s.Has(c.ID) }) {
		return nil, s.noRecord("no commit of "+revisions+" has a recorded report", commits[len(commits)-1].ID)
	}
	earlier, _ := s.repo.MainLine(commits[0].ID + "^") // a first commit has no parent
	from, found := len(earlier), 0
	for i, c := range slices.Backward(earlier) {
		if found < mostRecords && s.Has(c.ID) {
			from = i
			found++
		}
	}
	line := &Line{Commits: slices.Concat(earlier[from:], commits), Start: len(earlier) - from}
	if found == 0 {
		line.Cut, err = s.repo.IsCut(commits[0].ID)
	}
	return line, err
}

// Walk calls visit with each record of the line, oldest first, and the index of its commit. The
// records lack tests and timings. What cannot be read is a gap, and so is a [Record.Conflict].
func (s *Store) Walk(l *Line, visit func(at int, rec Record)) (gaps []metrics.Gap) {
	var ids []string
	for _, c := range l.Commits {
		ids = append(ids, c.ID)
	}
	note := func(err error) {
		if gap, ok := errors.AsType[metrics.Gap](err); ok {
			gaps = append(gaps, gap)
		}
	}
	cache := kernelCache{}
	note(s.each(ids, func(at int, text []byte) {
		rec, err := parse(text, ids[at], cache.decode)
		note(err)
		if err == nil {
			note(rec.Conflict(ids[at]))
			visit(at, rec)
		}
	}))
	return gaps
}
