// Package finding turns the verdict of a check or a diff into what its reader is told: a finding for
// each kernel, worst first, with its family, its advice and the line that accepts it.
//
// Nothing here changes a verdict, and an output only words and lays out what is decided here.
package finding

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Level says how loudly a CI service is to report something.
type Level uint8

// The levels, the mildest first.
const (
	Note     Level = iota
	Accepted       // a list or the baseline excuses it
	Warning
	Unknown
	Error // it fails the command
)

// LevelOf gives the level of a rule that a kernel breaks, or may.
var LevelOf = [...]Level{rule.Fail: Error, rule.Unknown: Unknown, rule.Ignored: Accepted}

func levelOf(fails, isWorse bool) Level {
	switch {
	case fails:
		return Error
	case isWorse:
		return Warning
	}
	return Note
}

// A Finding is all that a check or a diff has to say of one kernel.
type Finding struct {
	Kernel   *metrics.Kernel
	Target   string
	Source   string          // "file:line", as the input or else a line table spells it
	Count    int             // of the equal kernels that it stands for
	Rank     gate.Rank       // in a check, FailsByRule, InDoubt, or Harmless if it is excused
	Level    Level           // in a check, that of its first breach
	Breaches []*gate.Finding // worst first; in a diff, at most one
	Change   *diff.Change    // nil in a check
	Pleas    []gate.Plea     // the entries that speak of its harms

	// The rest is set for the findings that [Options] ask for.
	Profile        *traffic.Profile  // nil unless the kernel was decoded
	Scratch        bool              // scratch is what is wrong
	Advice         []advice.Advice   // for the harms that spill nothing, and then for scratch
	Pressure       *advice.Pressure  // nil unless registers are what is wrong, and their values were followed
	PressureBefore *advice.Pressure  // likewise, in the base of a diff
	NeedsWave      bool              // there is no advice, and the cure is to cut what limits occupancy
	Accept         listedit.Proposal // empty unless the kernel breaks a rule, or fails a diff by a harm
	Try            string            // the command that seeks a cure; empty unless the build's commands are at hand

	signature string // kept from the accepting line, since demangling a library twice is slow
}

func newChange(c *diff.Change, rank gate.Rank) Finding {
	return Finding{
		Kernel: c.Kernel(), Target: c.Target(), Source: cmp.Or(c.Kernel().Source, cmp.Or(c.Base, c.Head).Source), Count: c.Count,
		Rank: rank, Level: levelOf(rank <= gate.FailsAnyway, c.Kind == diff.Regressed), Change: c,
	}
}

// OfChange returns the finding for a change that no rule applies to. Only a regression fails.
func OfChange(c *diff.Change) *Finding {
	rank := gate.HarmOf(c)
	if c.Kind == diff.Regressed {
		rank = gate.FailsAnyway
	}
	f := newChange(c, rank)
	return f.advise(nil, nil)
}

// Signature returns the kernel's demangled name.
func (f *Finding) Signature(enums *demangle.Enums) string {
	if f.signature != "" {
		return f.signature
	}
	return enums.Full(f.Kernel.Name)
}

// Breach returns the worst rule that the kernel breaks, or nil.
func (f *Finding) Breach() *gate.Finding {
	if len(f.Breaches) == 0 {
		return nil
	}
	return f.Breaches[0]
}

// kind returns the kind of the change, or "" in a check.
func (f *Finding) kind() diff.Kind {
	if f.Change == nil {
		return ""
	}
	return f.Change.Kind
}

// spillsMore reports whether a change fails for more vector spills, or more scratch traffic in loops.
func (f *Finding) spillsMore() bool {
	return f.Rank == gate.FailsAnyway && slices.ContainsFunc(f.Change.Effects, func(e diff.Effect) bool {
		return e.Worse && (e.Harm == diff.MoreInLoops || e.Metric == rule.SpillMetric(f.Kernel))
	})
}

// needsCure reports whether the kernel is known to have a fault that nothing excuses.
func (f *Finding) needsCure() bool {
	return f.Rank != gate.InDoubt && f.Rank != gate.Harmless && f.kind() != diff.Removed
}

// faults returns the metrics that are what is wrong with the kernel.
func (f *Finding) faults() (faults []metrics.Metric) {
	if !f.needsCure() {
		return nil
	}
	for _, b := range f.Breaches {
		if b.Status == rule.Fail {
			faults = append(faults, b.Rule.Sum...)
		}
	}
	if f.Change == nil {
		return faults
	}
	if f.Change.Kind == diff.Added && rule.Spills(f.Kernel) {
		faults = append(faults, rule.SpillMetric(f.Kernel))
	}
	for _, e := range f.Change.Effects {
		if e.Worse {
			faults = append(faults, e.Metric)
		}
	}
	return faults
}

// wantsValues reports whether too many live values may be what is wrong.
func (f *Finding) wantsValues() bool {
	return slices.ContainsFunc(f.faults(), func(m metrics.Metric) bool { return isOfRegisters(m) || rule.IsOfScratch(m) })
}

func isOfRegisters(m metrics.Metric) bool {
	return gate.IsOfOccupancy(m) && m != metrics.LDS || m == metrics.SGPRSpill || m == metrics.LoopCopyOps
}

// advise says how to cure the kernel, and returns f. The profiles, of the kernel and of its base, may be nil.
func (f *Finding) advise(p, before *traffic.Profile) *Finding {
	faults := f.faults()
	if p != nil && p.Decoded {
		f.Profile = p
	}
	f.Advice = f.harms()
	f.Scratch = slices.ContainsFunc(faults, rule.IsOfScratch)
	if f.Scratch || slices.Contains(faults, metrics.SGPRSpill) || slices.Contains(faults, metrics.LoopCopyOps) {
		f.Advice = append(f.Advice, advice.For(f.Kernel, p)...)
	}
	limiters, _ := f.Kernel.Limiters()
	byRegisters := slices.ContainsFunc(limiters, func(l metrics.Limiter) bool { return l.By == metrics.VGPRCount.String() })
	isHeld := func(m metrics.Metric) bool {
		return isOfRegisters(m) && (m != metrics.Occupancy || byRegisters) || rule.IsOfScratch(m) && rule.Spills(f.Kernel)
	}
	switch {
	case slices.Equal(faults, []metrics.Metric{metrics.SGPRSpill}):
		f.Pressure, f.PressureBefore = advice.ScalarsOf(f.Kernel, p), advice.ScalarsOf(f.Kernel, before)
	case slices.ContainsFunc(faults, isHeld):
		f.Pressure = first(advice.PressuresOf(f.Kernel, p))
		if before != nil {
			f.PressureBefore = first(advice.PressuresOf(f.Change.Base, before))
		}
	}
	// A kernel that spills needs more registers, so it is told to cut some only for the sake of occupancy.
	f.NeedsWave = f.Advice == nil && (slices.Contains(faults, metrics.Occupancy) || slices.ContainsFunc(faults, isOfRegisters) && !rule.Spills(f.Kernel) ||
		slices.Contains(faults, metrics.LDS) && !byRegisters)
	return f
}

func first(peaks []advice.Pressure) *advice.Pressure {
	if len(peaks) == 0 {
		return nil
	}
	return &peaks[0]
}

// harms returns the advice for each harm that the change did to the kernel's instructions.
func (f *Finding) harms() (all []advice.Advice) {
	if f.Change == nil || !slices.ContainsFunc(f.Change.Effects, func(e diff.Effect) bool { return e.Worse && e.Metric.Info().Mixed }) {
		return nil
	}
	c := harm.Compare(f.Change.Base, f.Change.Head)
	for _, h := range c.Harms() {
		if slices.Contains(f.Change.Effects, diff.Effect{Harm: diff.Harm(h.Name), Metric: h.Metric, Worse: true}) {
			all = append(all, advice.OfHarm(c, h, f.Profile))
		}
	}
	return all
}

// Moves returns the loops, or the code outside them, whose instructions changed most.
func (f *Finding) Moves(most int) []harm.Move {
	if f.Change == nil || f.Change.How != diff.OtherMix {
		return nil
	}
	return harm.Compare(f.Change.Base, f.Change.Head).Moves(most)
}
