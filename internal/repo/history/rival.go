package history

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file tells a job that records again from another job with the same key.

// succeeds reports whether p may take the place of an earlier part with its key. It may if the key
// names the job in full, or if nothing would be lost. The figures of uncommitted changes are no loss.
func (p Part) succeeds(earlier Part) bool {
	if p.Job != "" && p.Name != NoTarget {
		return true
	}
	anyFigures := earlier.Dirty && !p.Dirty
	return hasKernels(p.Kernels, earlier.Kernels, anyFigures) && hasTests(p.Tests, earlier.Tests) && hasTimings(p.Timings, earlier.Timings)
}

func hasKernels(all, wanted []metrics.Kernel, anyFigures bool) bool {
	byName := map[string][]*metrics.Kernel{}
	for i := range all {
		byName[all[i].Name] = append(byName[all[i].Name], &all[i])
	}
	compared := metrics.All()
	if anyFigures {
		compared = nil
	}
	for i := range wanted {
		if !slices.ContainsFunc(byName[wanted[i].Name], func(k *metrics.Kernel) bool { return agree(k, &wanted[i], compared) }) {
			return false
		}
	}
	return true
}

// agree reports whether two kernels can have the same figures, as a log and a binary of one compile do.
func agree(a, b *metrics.Kernel, compared []metrics.Metric) bool {
	for _, m := range compared {
		if m == metrics.Occupancy && a.OccupancyEstimated != b.OccupancyEstimated {
			continue
		}
		aLeast, aMost := a.Bounds(m)
		bLeast, bMost := b.Bounds(m)
		if aMost < bLeast || bMost < aLeast {
			return false
		}
	}
	return true
}

func hasTests(all, wanted []junit.Test) bool {
	type result struct {
		suite, class, name string
		outcome            junit.Outcome
	}
	has := map[result]bool{}
	for _, t := range all {
		has[result{t.Suite, t.Class, t.Name, t.Outcome}] = true
	}
	return !slices.ContainsFunc(wanted, func(t junit.Test) bool { return !has[result{t.Suite, t.Class, t.Name, t.Outcome}] })
}

// hasTimings compares no times, since those differ from run to run.
func hasTimings(all, wanted []report.Timing) bool {
	type subject struct{ name, device string }
	has := map[subject]bool{}
	for _, t := range all {
		has[subject{t.Name, t.Device}] = true
	}
	return !slices.ContainsFunc(wanted, func(t report.Timing) bool { return !has[subject{t.Name, t.Device}] })
}

// subject words what a part is of.
func (k Key) subject() string {
	if k.Name == NoTarget {
		return "kernels that name no target"
	}
	return k.Name
}

const rivalCure = "give each job its own --target and --job; if the earlier record is wrong, record again with --replace"

// refusal is the error for a part that would take the place of another job's.
func (p Part) refusal(commit string) error {
	return metrics.Gap{
		Cause: fmt.Sprintf("nothing is recorded, because %s has a record of another build for %s", phrase.Commit(commit), p.subject()),
		Cure:  rivalCure,
	}
}

// rivalry is the gap of a part that two clones recorded from different builds.
func (p Part) rivalry(commit string) metrics.Gap {
	return metrics.Gap{Cause: fmt.Sprintf("%s has records of two different builds for %s", phrase.Commit(commit), p.subject()), Cure: rivalCure}
}

// Conflict returns a gap if it is not known which build some part should be of.
func (rec Record) Conflict(commit string) error {
	for _, p := range rec {
		if p.contested {
			return p.rivalry(commit)
		}
	}
	return nil
}
