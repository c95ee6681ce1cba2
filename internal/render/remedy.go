package render

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds the second half of a card: why, how to cure it, and how to accept it.

// needsCure reports whether the kernel is known to have a fault that nothing excuses.
func (c *Card) needsCure() bool {
	return c.Rank != gate.InDoubt && c.Rank != gate.Harmless && (c.Change == nil || c.Change.Head != nil)
}

// concerns reports whether a metric that passes a test is what is wrong with the kernel.
func (c *Card) concerns(test func(metrics.Metric) bool) bool {
	if !c.needsCure() {
		return false
	}
	if slices.ContainsFunc(c.Findings, func(f *gate.Finding) bool { return f.Status == rule.Fail && slices.ContainsFunc(f.Rule.Sum, test) }) {
		return true
	}
	if c.Change == nil {
		return false
	}
	if c.Change.Kind == diff.Added && rule.Spills(c.Kernel) && test(rule.SpillMetric(c.Kernel)) {
		return true
	}
	return slices.ContainsFunc(c.Change.Effects, func(e diff.Effect) bool { return e.Worse && test(e.Metric) })
}

// limits reports whether the kernel's rule of that name is on a metric that passes a test.
func (c *Card) limits(name string, test func(metrics.Metric) bool) bool {
	return slices.ContainsFunc(c.Findings, func(f *gate.Finding) bool { return f.Rule.String() == name && slices.ContainsFunc(f.Rule.Sum, test) })
}

// isOfScratch reports whether a metric is one of those that explain's advice is about.
func isOfScratch(m metrics.Metric) bool {
	return m == metrics.ScratchOps || m.Info().Harm != "" && m != metrics.Occupancy && m != metrics.SGPRSpill
}

func isOfOccupancy(m metrics.Metric) bool {
	return slices.Contains([]metrics.Metric{metrics.Occupancy, metrics.VGPR, metrics.AGPR, metrics.VGPRCount, metrics.SGPR, metrics.LDS}, m)
}

// traffic counts the kernel's scratch accesses, and names the hottest line.
func (c *Card) traffic() string {
	p := c.Profiles[c.Kernel]
	if p == nil || !p.Decoded || !c.concerns(isOfScratch) {
		return ""
	}
	ops := map[metrics.Metric]int{metrics.ScratchOps: 0, metrics.LoopScratchOps: p.InLoops()}
	for _, site := range p.Sites {
		ops[metrics.ScratchOps] += site.Ops()
	}
	k := *c.Kernel
	for m, n := range ops {
		k.Set(m, n)
		if len(p.Doubts) > 0 {
			k.SetRange(m, n, metrics.Unbounded)
		}
	}
	if len(p.Sites) == 0 || p.Sites[0].Line == 0 {
		return headlineOf(&k)
	}
	return headlineOf(&k) + "; the hottest at " + c.place(p.Sites[0].Place)
}

// Advice returns what explain advises for the kernel, if its spills or scratch are what is wrong.
func (c *Card) Advice() []advice.Advice {
	if !c.concerns(isOfScratch) {
		return nil
	}
	return advice.For(c.Kernel, c.Profiles[c.Kernel])
}

// Remedies returns the most relevant pieces of advice. Each says why the kernel is as it is, in its
// Fact, which may be empty, and how to cure that, in its Action.
func (c *Card) Remedies() []advice.Advice {
	const most = 2
	if all := c.Advice(); all != nil {
		return all[:min(len(all), most)]
	}
	// A kernel that spills needs more registers, so it is told to cut some only for the sake of occupancy.
	lacksWaves := c.concerns(func(m metrics.Metric) bool { return m == metrics.Occupancy })
	hint := OccupancyHint(c.Kernel)
	if hint != "" && (lacksWaves || c.concerns(isOfOccupancy) && !rule.Spills(c.Kernel)) {
		return []advice.Advice{{Action: hint}}
	}
	return nil
}

// Accept returns the line for an ignore list. It is empty unless the kernel breaks a rule.
func (c *Card) Accept() listedit.Proposal {
	if !c.Rank.IsForRule() {
		return listedit.Proposal{}
	}
	return c.proposer().For(c.Findings[0])
}

// AcceptWhere finishes a sentence that begins with "add its line to".
func (c *Card) AcceptWhere() string {
	switch list := c.proposer().List; {
	case len(c.Lists) == 0:
		return "a file and pass that as --ignore"
	case list.IsScript():
		return "the top of the set in " + list.Name()
	default:
		return list.Name()
	}
}

// nextSteps is the remedy and the accepting line, for a format that has only plain text.
func (c *Card) nextSteps() (lines []string) {
	if text := c.traffic(); text != "" {
		lines = append(lines, text)
	}
	for _, a := range c.Remedies() {
		if a.Fact != "" {
			lines = append(lines, "Why: "+a.Fact)
		}
		lines = append(lines, "Cure: "+a.Action)
	}
	if line := c.Accept().Line; line != "" {
		lines = append(lines, "To accept it, add this line to "+c.AcceptWhere()+":", line)
	}
	return lines
}

// An acceptance tells how to accept the failures that an output shows.
type acceptance struct {
	heading      string
	lines, notes []string
}

// acceptanceOf gives the lines for the first kernel of each family that is shown.
func acceptanceOf(sections []*section, expand bool) (a acceptance) {
	var hasOthers, regresses bool
	seen := map[string]bool{}
	for _, s := range sections {
		regresses = regresses || s.has(func(c *Card) bool { return c.Rank <= gate.FailsAnyway && c.Change != nil && c.diff.Regresses(c.Change) })
		if !s.lead().Rank.IsForRule() {
			continue
		}
		a.heading = "To accept a kernel, add its line to " + s.lead().AcceptWhere() + ":"
		shown := s.shown(expand)
		hasOthers = hasOthers || len(shown) < len(s.cards)
		for _, f := range shown {
			proposal := f.lead().Accept()
			if seen[proposal.Line] {
				continue
			}
			seen[proposal.Line] = true
			if proposal.Replaces != "" {
				a.lines = append(a.lines, "# in place of "+proposal.Replaces)
			}
			a.lines = append(a.lines, proposal.Line)
		}
	}
	if hasOthers {
		a.notes = append(a.notes, "To accept all that break a rule, use spillstat ignore add.")
	}
	if regresses {
		a.notes = append(a.notes, acceptChange)
	}
	return a
}
