package render

import "github.com/spillstat/spillstat/internal/judge/gate"

// Highlights are the findings with which a page opens, grouped as a terminal groups them.
type Highlights struct {
	Leads []Lead
	More  int      // the kernels of the families for which there was no room
	Notes []string // on how to accept them
}

// A Lead is the worst card of a family.
type Lead struct {
	*Card
	Others string // counts the rest of the family; empty if there is none
}

// HighlightsOf returns at most so many families of the cards that fail, break a rule, or may.
func HighlightsOf(cards []*Card, most int) (h Highlights) {
	grave := 0
	for grave < len(cards) && cards[grave].Rank <= gate.InDoubt {
		grave++
	}
	sections := sectionsOf(cards[:grave], false)
	for _, s := range sections {
		room := min(most-len(h.Leads), len(s.families))
		for _, f := range s.families[:room] {
			lead := Lead{Card: f.lead()}
			if len(f.cards) > 1 {
				lead.Others = f.others()
			}
			h.Leads = append(h.Leads, lead)
		}
		h.More += kernelsOf(s.families[room:])
	}
	h.Notes = acceptanceOf(sections, false).notes
	return h
}
