package html

import (
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
)

const (
	mostLeads = 5 // findings at the top of a page
	// MostAdvised is how many rows hold their advice and accepting line, which are long.
	MostAdvised = 1000
)

var rankBadges = map[gate.Rank]cell{
	gate.FailsByRule: {Text: "fails a rule", Tone: bad, Grave: true, Value: known(0)},
	gate.FailsAnyway: {Text: "fails", Tone: bad, Value: known(1)},
	gate.BreaksRule:  {Text: "over a limit", Tone: doubt, Value: known(2)},
	gate.InDoubt:     {Text: "cannot tell", Tone: doubt, Value: known(3)},
}

// acceptingLine returns the line that accepts a kernel, and where it goes. Both are empty if nothing is to accept.
func acceptingLine(c render.Card) (line, place string) {
	proposal := c.Accept
	switch {
	case proposal.Line == "":
		return "", ""
	case proposal.Replaces != "":
		return proposal.Line, "Put " + render.TheseLines(proposal.Lines()) + " in place of " + proposal.Replaces
	}
	return proposal.Line, "Add " + render.TheseLines(proposal.Lines()) + " to " + c.Of.ListPlace
}

// A lead is the worst finding of a family, as the top of a page shows it.
type lead struct {
	render.Item
	Badge          cell
	Symbol, Others string
	Line, Place    string
	SameAs         string // an earlier lead that tells a remedy of this one
}

// Lines returns the accepting line, or the two.
func (l lead) Lines() []string { return strings.Split(l.Line, "\n") }

// dropRepeats leaves out what the earlier leads have said already. A cure of a few words costs no more
// than a reference to it, and stays.
func (l *lead) dropRepeats(earlier []lead) {
	if slices.ContainsFunc(earlier, func(e lead) bool { return e.Place == l.Place }) {
		l.Place = ""
	}
	var kept []advice.Advice
	for _, a := range l.Remedies {
		hasCure := func(told advice.Advice) bool { return told.Action == a.Action }
		at := slices.IndexFunc(earlier, func(e lead) bool { return slices.ContainsFunc(e.Remedies, hasCure) })
		switch {
		case at < 0 || a.Fact == "":
			kept = append(kept, a)
		case l.SameAs == "" && slices.Contains(earlier[at].Remedies, a):
			l.SameAs = earlier[at].Name
		default:
			a.Action = "As for " + earlier[at].Name + "."
			kept = append(kept, a)
		}
	}
	l.Remedies = kept
}

// Judged writes a check or a diff: the verdict, the worst findings, and tables of the rest.
func Judged(w io.Writer, j *render.Judged, inputs []string) error {
	d := &document{Document: j.Heading(), Command: j.Command(), Inputs: subjectOf(inputs)}
	leads, more := j.Leads(mostLeads)
	for _, f := range leads {
		l := lead{Item: j.Whole(f), Badge: rankBadges[f.Lead().Rank], Symbol: f.Lead().Kernel.Name, Others: render.Others(f)}
		l.Line, l.Place = acceptingLine(render.Card{Finding: f.Lead(), Of: j})
		l.dropRepeats(d.Findings)
		d.Findings = append(d.Findings, l)
	}
	d.MoreFindings = more
	_, d.Notes = j.Acceptance(false)
	if j.Diff != nil {
		d.addDiff(j)
	} else {
		d.addCheck(j)
	}
	return d.write(w)
}

// addAdvice lets the first rows that have a card tell the rest of it once they are opened.
func (t *table) addAdvice(rows []kernelRow) {
	type advised struct{ why, cure, line, place string }
	all := map[int]advised{}
	for i := 0; i < len(rows) && len(all) < MostAdvised; i++ {
		c := rows[i].card
		if c == nil || c.Rank == gate.Harmless {
			continue
		}
		var a advised
		for _, remedy := range c.Remedies() {
			a.why = strings.TrimSpace(a.why + " " + remedy.Fact)
			a.cure = strings.TrimSpace(a.cure + " " + remedy.Action)
		}
		a.line, a.place = acceptingLine(*c)
		all[i] = a
	}
	t.addText("why", asAdvice, "Why", func(i int) string { return all[i].why })
	t.addText("cure", asAdvice, "Cure", func(i int) string { return all[i].cure })
	t.addText("accept", asAdvice, "To accept it", func(i int) string { return all[i].place })
	t.addText("line", asLine, "", func(i int) string { return all[i].line })
}
