package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
)

// This file groups cards, so that a template with hundreds of instances takes a few lines.

// A section is a run of cards of one rank. Unless they break a rule, their changes are of one kind.
type section struct {
	cards    []*Card
	families []*family
	room     int // how many of those a terminal shows
}

// A family is the cards of a section for the instances of one template, the worst first.
type family struct {
	function string
	cards    []*Card
}

func (s *section) lead() *Card { return s.cards[0] }
func (f *family) lead() *Card  { return f.cards[0] }

func (s *section) has(test func(*Card) bool) bool { return slices.ContainsFunc(s.cards, test) }

// isGrave reports whether the section's cards are shown whole.
func (s *section) isGrave() bool { return s.lead().Rank != gate.Harmless }

// shown returns the families for which a terminal has room.
func (s *section) shown(expand bool) []*family {
	if expand {
		return s.families
	}
	return s.families[:min(len(s.families), s.room)]
}

// kernelsOf counts the kernels of some families.
func kernelsOf(families []*family) (n int) {
	for _, f := range families {
		for _, c := range f.cards {
			n += c.count()
		}
	}
	return n
}

// sectionsOf groups cards that are in order. With expand, each is a family of its own.
func sectionsOf(cards []*Card, expand bool) (sections []*section) {
	for i, c := range cards {
		if i == 0 || c.Rank != cards[i-1].Rank || c.Change != nil && !c.Rank.IsForRule() && c.Change.Kind != cards[i-1].Change.Kind {
			sections = append(sections, &section{room: mostListed})
		}
		s := sections[len(sections)-1]
		s.cards = append(s.cards, c)
	}
	for _, s := range sections {
		s.families = familiesOf(s.cards, expand)
	}
	return sections
}

// leastFolded is how many instances it takes to fold them into one family.
const leastFolded = 3

// familiesOf puts each family where its worst member would stand.
func familiesOf(cards []*Card, expand bool) (families []*family) {
	type key struct {
		function string
		kind     diff.Kind
		harm     diff.Harm
	}
	functions := functionsOf(cards)
	keys, members := make([]key, len(cards)), map[key][]*Card{}
	for i, c := range cards {
		keys[i].function = functions[c.Kernel.Name]
		if c.Change != nil {
			keys[i].kind = c.Change.Kind
		}
		if c.Change != nil && c.Change.Effects != nil {
			keys[i].harm = c.Change.Effects[0].Harm
		}
		members[keys[i]] = append(members[keys[i]], c)
	}
	for i, k := range keys {
		if expand || len(members[k]) < leastFolded {
			families = append(families, &family{k.function, cards[i : i+1]})
		} else if cards[i] == members[k][0] {
			families = append(families, &family{k.function, members[k]})
		}
	}
	return families
}

// functionsOf returns each symbol's name without its template arguments. It demangles each only once.
func functionsOf(cards []*Card) map[string]string {
	var symbols []string
	functions := map[string]string{}
	for _, c := range cards {
		if _, seen := functions[c.Kernel.Name]; !seen {
			functions[c.Kernel.Name] = ""
			symbols = append(symbols, c.Kernel.Name)
		}
	}
	names := parallel.Map(len(symbols), func(i int) string {
		function, arguments := symbol.Split(cards[0].Enums.Short(symbols[i]))
		if arguments != nil {
			function += "<" + ellipsis + ">"
		}
		return strings.ReplaceAll(function, anonymous, "")
	})
	for i, name := range names {
		functions[symbols[i]] = name
	}
	return functions
}

// summary describes a family of several changes by its first.
func (f *family) summary() string {
	c := f.lead()
	headline, _ := changeParts(c.diff, c.Change)
	which := cmp.Or(map[diff.Kind]string{diff.Regressed: "the worst:", diff.Improved: "the best:"}[c.Change.Kind], "such as")
	return fmt.Sprintf("%d instances; %s %s", len(f.cards), which, headline)
}

// others counts the kernels of a family besides its first. It names their targets if those differ.
func (f *family) others() string {
	var targets []string
	for _, c := range f.cards[1:] {
		targets = append(targets, c.target())
	}
	slices.Sort(targets)
	targets = slices.Compact(targets)
	text := phrase.Count(kernelsOf([]*family{f})-f.lead().count(), "more instance") + " of " + f.function
	if slices.Contains(targets, "") || slices.Equal(targets, []string{f.lead().target()}) {
		return text
	}
	return text + ", for " + strings.Join(targets, ", ")
}

// ToDecode returns the kernels whose instructions an output can speak of: the worst, which a terminal,
// a comment and GitHub's annotations show whole, and all that need a cure.
func ToDecode(cards []*Card) (worst, all []*metrics.Kernel) {
	cards = slices.DeleteFunc(slices.Clone(cards), func(c *Card) bool {
		return !c.needsCure() || c.Kernel.Origin == nil || !c.Kernel.Origin.HasCode
	})
	leads := map[*Card]bool{}
	for _, s := range sectionsOf(cards, false) {
		for _, f := range s.shown(false) {
			leads[f.lead()] = true
		}
	}
	for i, c := range cards {
		all = append(all, c.Kernel)
		if leads[c] || i < mostAnnotations {
			worst = append(worst, c.Kernel)
		}
	}
	return worst, all
}
