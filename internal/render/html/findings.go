package html

import (
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/finding"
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

// acceptingLine returns the line that accepts a kernel, and where it goes. Both are empty if it breaks no rule.
func acceptingLine(c render.Card) (line, place string) {
	proposal := c.Accept
	switch {
	case proposal.Line == "":
		return "", ""
	case proposal.Replaces != "":
		return proposal.Line, "Put this line in place of " + proposal.Replaces
	}
	return proposal.Line, "Add this line to " + c.Of.ListPlace
}

// A lead is the worst finding of a family, as the top of a page shows it.
type lead struct {
	render.Item
	Badge          cell
	Symbol, Others string
	Line, Place    string
}

// Judged writes a check or a diff: the verdict, the worst findings, and tables of the rest.
func Judged(w io.Writer, j *render.Judged, inputs []string) error {
	d := &document{Document: j.Heading(), Command: j.Command(), Inputs: subjectOf(inputs)}
	for _, s := range j.Sections {
		if s.Rank > gate.InDoubt {
			break
		}
		families := s.Families(false)
		room := min(mostLeads-len(d.Findings), len(families))
		for _, f := range families[:room] {
			l := lead{Item: j.Whole(f), Badge: rankBadges[s.Rank], Symbol: f.Lead().Kernel.Name, Others: render.Others(f)}
			l.Line, l.Place = acceptingLine(render.Card{Finding: f.Lead(), Of: j})
			d.Findings = append(d.Findings, l)
		}
		d.MoreFindings += finding.Kernels(families[room:]...)
	}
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
