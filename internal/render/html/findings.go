package html

import (
	"strings"

	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
)

const (
	mostLeads   = 5    // findings at the top of a page
	mostAdvised = 1000 // rows that hold their advice and accepting line, which are long
)

var rankBadges = map[gate.Rank]cell{
	gate.FailsByRule: {Text: "fails a rule", Tone: bad, Grave: true, Value: known(0)},
	gate.FailsAnyway: {Text: "fails", Tone: bad, Value: known(1)},
	gate.BreaksRule:  {Text: "over a limit", Tone: doubt, Value: known(2)},
	gate.InDoubt:     {Text: "cannot tell", Tone: doubt, Value: known(3)},
}

// acceptingLine returns the line that accepts a kernel, and where it goes. Both are empty if it breaks no rule.
func acceptingLine(c *render.Card) (line, place string) {
	proposal := c.Accept()
	switch {
	case proposal.Line == "":
		return "", ""
	case proposal.Replaces != "":
		return proposal.Line, "Put this line in place of " + proposal.Replaces
	}
	return proposal.Line, "Add this line to " + c.AcceptWhere()
}

// A finding is a card as the top of a page shows it.
type finding struct {
	render.Lead
	Badge       cell
	Line, Place string
}

func (d *document) addFindings(cards []*render.Card) {
	h := render.HighlightsOf(cards, mostLeads)
	for _, lead := range h.Leads {
		f := finding{Lead: lead, Badge: rankBadges[lead.Rank]}
		f.Line, f.Place = acceptingLine(lead.Card)
		d.Findings = append(d.Findings, f)
	}
	d.MoreFindings, d.Notes = h.More, h.Notes
}

// addAdvice lets the first rows that have a card tell the rest of it once they are opened.
func (t *table) addAdvice(rows []kernelRow) {
	type advised struct{ why, cure, line, place string }
	all := map[int]advised{}
	for i := 0; i < len(rows) && len(all) < mostAdvised; i++ {
		c := rows[i].card
		if c == nil || c.Rank == gate.Harmless {
			continue
		}
		var a advised
		for _, remedy := range c.Remedies() {
			a.why = strings.TrimSpace(a.why + " " + remedy.Fact)
			a.cure = strings.TrimSpace(a.cure + " " + remedy.Action)
		}
		a.line, a.place = acceptingLine(c)
		all[i] = a
	}
	t.addText("why", asAdvice, "Why", func(i int) string { return all[i].why })
	t.addText("cure", asAdvice, "Cure", func(i int) string { return all[i].cure })
	t.addText("accept", asAdvice, "To accept it", func(i int) string { return all[i].place })
	t.addText("line", asLine, "", func(i int) string { return all[i].line })
}
