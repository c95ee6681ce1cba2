package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// This file puts a check or a diff in the terms that the flat formats share: GitHub's annotations,
// SARIF and JUnit.

// A notice is one thing to say about one kernel, test or entry.
type notice struct {
	level       finding.Level
	kind        *gate.Kind
	title, text string

	symbol, variant, target string // of a kernel
	source                  string // file:line
	card                    *Card  // nil unless it is about a kernel
}

// notices returns those of at least some level, worst first: one for each change, aside, and rule
// that a kernel breaks in a check.
func (j *Judged) notices(least finding.Level) (all []notice) {
	if j.Diff != nil && j.Diff.Disjoint {
		return nil
	}
	all = parallel.Concat(parallel.Map(len(j.Findings), func(i int) []notice { return j.noticesOf(j.Findings[i], least) }))
	for _, a := range j.Asides {
		n := j.aside(a)
		if a.Test != nil {
			n.text = testLabel(a.Test.Kind) + j.tierNote(" (%s)", a.Test) + ": " + n.text
		} else if a.Stale != nil {
			n.text = "the entry " + n.text
		}
		all = append(all, n)
	}
	slices.SortStableFunc(all, func(x, y notice) int { return cmp.Compare(y.level, x.level) })
	return slices.DeleteFunc(all, func(n notice) bool { return n.level < least })
}

func (j *Judged) noticesOf(f *finding.Finding, least finding.Level) (all []notice) {
	c := &Card{f, j}
	add := func(level finding.Level, breach *gate.Finding, text string) {
		all = append(all, notice{
			level: level, kind: gate.KindOf(f.Change, breach), title: c.Name(), text: text + prefixed("; in ", c.files()),
			symbol: f.Kernel.Name, variant: f.Kernel.Variant, target: f.Target, source: f.Source, card: c,
		})
	}
	switch {
	case f.Level < least:
	case f.Change != nil:
		add(f.Level, f.Breach(), kindLabel(j.Diff, f.Change.Kind)+": "+ChangeText(j.Diff, f.Change))
	default:
		for _, b := range f.Breaches {
			add(finding.LevelOf[b.Status], b, FindingStory(j.Check, b))
		}
	}
	return all
}

// aside words a finding that is about no kernel.
func (j *Judged) aside(a finding.Aside) notice {
	switch {
	case a.Test != nil:
		return notice{level: a.Level, kind: gate.TestChange, title: title(a.Test.Test()), text: TestChangeText(a.Test)}
	case a.Timing != nil:
		return notice{level: a.Level, kind: gate.TimingChange, title: a.Timing.Head.Name, text: TimingText(a.Timing), target: a.Timing.Head.Target}
	}
	return notice{level: a.Level, kind: gate.StaleEntry, title: a.Stale.Readable(j.Enums), text: a.Stale.WhyStale(j.Enums), source: a.Stale.Where()}
}

// severity is the level as GitHub and SARIF spell it. They are told nothing below a warning.
func (n *notice) severity() string {
	if n.level == finding.Error {
		return "error"
	}
	return "warning"
}

// nextSteps returns the remedy and the accepting line, in plain text.
func (n *notice) nextSteps() (lines []string) {
	if n.card == nil || n.level < finding.Warning {
		return nil
	}
	lines = []string{n.card.traffic()}
	for _, a := range n.card.Remedies() {
		lines = append(lines, prefixed("Why: ", a.Fact), "Cure: "+a.Action)
	}
	lines = append(lines, prefixed("To seek a patch that cures it: ", n.card.Try))
	if accepting := n.card.Accept.Lines(); len(accepting) > 0 {
		lines = append(lines, "To accept it, add "+TheseLines(accepting)+" to "+n.card.Of.ListPlace+":")
		lines = append(lines, accepting...)
	}
	return slices.DeleteFunc(lines, isEmpty)
}

// heading names the subject of a notice.
func (n *notice) heading() string {
	return WithVariant(n.title, n.variant) + prefixed(" on ", n.target)
}

// splitSource cuts "file:line". The line is 0 if there is none.
func splitSource(source string) (file string, line int) {
	colon := strings.LastIndexByte(source, ':')
	if n, err := strconv.ParseUint(source[colon+1:], 10, 31); colon >= 0 && err == nil {
		return source[:colon], int(n)
	}
	return source, 0
}

// TheseLines points to the one or two lines that accept a kernel.
func TheseLines(lines []string) string {
	if len(lines) > 1 {
		return "these lines"
	}
	return "this line"
}
