package finding

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// Options say how much the outputs will tell, since advice for a whole library takes seconds.
type Options struct {
	// Advised is how many findings of each rank and kind get advice and an accepting line. Unless it
	// is 0, so does the worst of each family that is shown.
	Advised int
	// Sourced has a source line sought for every kernel that needs a cure, advised or not.
	Sourced  bool
	Profiles ProfileFunc // nil decodes nothing
	BuildDir string      // the folder of compile_commands.json, or ""
}

// A Result is a check or a diff with its findings.
type Result struct {
	*gate.Background
	Check *gate.Result // nil in a diff
	Diff  *gate.Diff   // nil in a check

	Verdict  rule.Status
	Findings []*Finding // worst first
	Sections []*Section // of the same findings
	Asides   []Aside    // the stale entries of a check, or the tests and then the timings of a diff
	Gaps     []metrics.Gap
	Warnings []string

	// ListPlace says where the accepting lines go. It finishes "add its line to".
	ListPlace string
}

// An Aside is a finding that is about no kernel. One of its pointers is set.
type Aside struct {
	Level  Level
	IsGain bool
	Stale  *gate.Use
	Test   *diff.TestChange
	Timing *diff.TimingChange
}

// OfCheck returns a finding for each kernel that does not pass.
func OfCheck(res *gate.Result, o Options) *Result {
	r := &Result{Background: &res.Background, Check: res, Verdict: res.Verdict, Gaps: res.Gaps, Warnings: res.Warnings}
	ranks := [...]gate.Rank{rule.Fail: gate.FailsByRule, rule.Unknown: gate.InDoubt, rule.Ignored: gate.Harmless}
	byName := map[string][]*Finding{}
	for i := range res.Findings {
		b := &res.Findings[i]
		namesakes := byName[b.Kernel.Name]
		if i := slices.IndexFunc(namesakes, func(f *Finding) bool { return metrics.Compare(f.Kernel, b.Kernel) == 0 }); i >= 0 {
			namesakes[i].Breaches = append(namesakes[i].Breaches, b)
			continue
		}
		f := &Finding{
			Kernel: b.Kernel, Target: b.Kernel.Target, Source: b.Kernel.Source, Count: b.Count,
			Rank: ranks[b.Status], Level: LevelOf[b.Status], Breaches: []*gate.Finding{b},
		}
		byName[b.Kernel.Name] = append(namesakes, f)
		r.Findings = append(r.Findings, f)
	}
	if res.Kernels > 0 { // with none, every entry seems stale
		for _, u := range res.Stale {
			r.Asides = append(r.Asides, Aside{Level: levelOf(res.FailedOnStale, true), Stale: u})
		}
	}
	r.complete(o)
	return r
}

// OfDiff returns a finding for each change.
func OfDiff(d *gate.Diff, o Options) *Result {
	r := &Result{Background: &d.Background, Diff: d, Verdict: d.Verdict, Gaps: d.Gaps, Warnings: d.Warnings}
	for i := range d.Changes {
		c := &d.Changes[i]
		f := newChange(c, d.Rank(c))
		if b := d.Broken[c.Head]; b != nil {
			f.Breaches = []*gate.Finding{b}
		}
		f.Pleas = d.Pleas[gate.PairOf(c)]
		if f.Level != Error && d.IsAccepted(c) {
			f.Level = Accepted
		}
		if f.Level <= Accepted && d.Doubts(c) {
			f.Level = Unknown
		}
		r.Findings = append(r.Findings, &f)
	}
	for i := range d.Tests {
		c := &d.Tests[i]
		gain := c.Kind == diff.TestFixed || c.Kind == diff.TestResumed
		r.Asides = append(r.Asides, Aside{Level: levelOf(d.TestFails(c), !gain && c.Kind != diff.TestAdded), IsGain: gain, Test: c})
	}
	for i := range d.Timings {
		c := &d.Timings[i]
		r.Asides = append(r.Asides, Aside{Level: levelOf(d.TimingFails(c), c.Kind == diff.Regressed), IsGain: c.Kind == diff.Improved, Timing: c})
	}
	r.complete(o)
	return r
}

// complete groups the findings, and gives those that the options ask for their source lines, advice
// and accepting lines.
func (r *Result) complete(o Options) {
	r.Sections = sectionsOf(r.Findings, r.Enums)
	advised := r.worst(o.Advised)
	profiles := r.decodeAll(advised, o)
	parallel.Each(advised, func(f *Finding) { f.advise(profiles[f.Kernel], profiles[f.base()]) })
	for _, f := range advised {
		f.Try = f.tryCommand(o.BuildDir)
	}
	r.propose(advised)
}

// propose gives an accepting line to each of some findings that breaks a rule, and one for the harms that fail a diff.
func (r *Result) propose(findings []*Finding) {
	regresses := func(f *Finding) bool { return r.Diff != nil && r.Diff.Regresses(f.Change) }
	hasHarms := slices.ContainsFunc(findings, regresses)
	if !hasHarms && !slices.ContainsFunc(findings, func(f *Finding) bool { return f.Rank.IsForRule() }) {
		return
	}
	var breaches []*gate.Finding
	for _, f := range r.Findings {
		breaches = append(breaches, f.Breaches...)
	}
	proposer := listedit.NewProposer(r.Background, breaches)
	switch {
	case len(r.Lists) == 0:
		r.ListPlace = "a file and pass that as --ignore"
	case proposer.List.IsScript() && hasHarms:
		r.ListPlace = "the top of the set in " + proposer.List.Name() + ", or one with accept= to a text file that you also pass as --ignore"
	case proposer.List.IsScript():
		r.ListPlace = "the top of the set in " + proposer.List.Name()
	default:
		r.ListPlace = proposer.List.Name()
	}
	var regressions *listedit.Regressions
	if hasHarms {
		regressions = listedit.RegressionsOf(r.Diff)
	}
	parallel.Each(findings, func(f *Finding) {
		if f.Rank.IsForRule() {
			f.Accept = proposer.For(f.Breach())
			f.signature = r.Enums.Full(f.Kernel.Name)
		}
	})
	for _, f := range findings {
		if regresses(f) {
			f.Accept = f.Accept.Join(regressions.For(f.Change))
		}
	}
}

// worst returns the findings that need a cure: so many of each rank and kind, and the worst of each
// family that is shown.
func (r *Result) worst(most int) (worst []*Finding) {
	type key struct {
		kind    diff.Kind
		inDoubt bool // of another rule, which is annotated apart from the failures
	}
	for _, s := range r.Sections {
		if most == 0 || !s.Findings[0].needsCure() {
			continue
		}
		leads, taken := map[*Finding]bool{}, map[key]int{}
		if len(s.Findings) > most {
			for _, family := range s.Shown(false) {
				leads[family.Lead()] = true
			}
		}
		for _, f := range s.Findings {
			k := key{f.kind(), slices.ContainsFunc(f.Breaches, func(b *gate.Finding) bool { return b.Status == rule.Unknown })}
			taken[k]++
			if taken[k] <= most || leads[f] {
				worst = append(worst, f)
			}
		}
	}
	return worst
}

// Acceptance returns the lines that accept the worst kernel of each family that is shown, and notes
// on the failures that those do not accept.
func (r *Result) Acceptance(expand bool) (lines, notes []string) {
	hasOthers, seen := false, map[string]bool{}
	for _, s := range r.Sections {
		if !slices.ContainsFunc(s.Findings, func(f *Finding) bool { return f.Accept.Line != "" }) {
			continue
		}
		shown := s.Shown(expand)
		hasOthers = hasOthers || len(shown) < len(s.Findings)
		for _, family := range shown {
			proposal := family.Lead().Accept
			if seen[proposal.Line] {
				continue
			}
			seen[proposal.Line] = true
			if proposal.Replaces != "" {
				lines = append(lines, "# in place of "+proposal.Replaces)
			}
			lines = append(lines, proposal.Lines()...)
		}
	}
	if hasOthers && r.Diff != nil {
		notes = append(notes, "To accept all that fail, use spillstat ignore add with --base or --against.")
	} else if hasOthers {
		notes = append(notes, "To accept all that break a rule, use spillstat ignore add.")
	}
	if r.Check != nil && r.Check.BindsLists && slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Level == Error && f.Breach().Before != nil }) {
		notes = append(notes, "No entry excuses a kernel that is worse than in this baseline. To accept one, store the baseline again.")
	}
	return lines, notes
}
