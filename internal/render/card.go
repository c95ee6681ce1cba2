package render

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Card is all that a check or a diff has to say of one kernel. Every output tells it in the order
// of the methods: which kernel, where, how bad, why, how to cure it, and how to accept it.
type Card struct {
	Kernel   *metrics.Kernel
	Findings []*gate.Finding // worst first; in a diff, at most one
	Change   *diff.Change    // nil in a check
	Rank     gate.Rank       // in a check, FailsByRule, InDoubt, or Harmless if it is excused

	*deck
}

// A deck is what the cards of one result share. Either check or diff is nil.
type deck struct {
	*gate.Background
	check    *gate.Result
	diff     *gate.Diff
	proposer func() *listedit.Proposer
}

func newDeck(b *gate.Background, findings []*gate.Finding) *deck {
	return &deck{Background: b, proposer: sync.OnceValue(func() *listedit.Proposer { return listedit.NewProposer(b, findings) })}
}

// CheckCards returns a card for each kernel that has a finding, worst first.
func CheckCards(res *gate.Result) (cards []*Card) {
	findings := make([]*gate.Finding, len(res.Findings))
	for i := range findings {
		findings[i] = &res.Findings[i]
	}
	shared := newDeck(&res.Background, findings)
	shared.check = res
	ranks := map[rule.Status]gate.Rank{rule.Fail: gate.FailsByRule, rule.Unknown: gate.InDoubt, rule.Ignored: gate.Harmless}
	byName := map[string][]*Card{}
	for _, f := range findings {
		namesakes := byName[f.Kernel.Name]
		if i := slices.IndexFunc(namesakes, func(c *Card) bool { return metrics.Compare(c.Kernel, f.Kernel) == 0 }); i >= 0 {
			namesakes[i].Findings = append(namesakes[i].Findings, f)
			continue
		}
		card := &Card{Kernel: f.Kernel, Findings: []*gate.Finding{f}, Rank: ranks[f.Status], deck: shared}
		byName[f.Kernel.Name] = append(namesakes, card)
		cards = append(cards, card)
	}
	return cards
}

// DiffCards returns a card for each of a diff's changes, in their order, which is worst first.
func DiffCards(d *gate.Diff) []*Card {
	shared := newDeck(&d.Background, slices.Collect(maps.Values(d.Broken)))
	shared.diff = d
	cards := make([]*Card, len(d.Changes))
	for i := range cards {
		c := &d.Changes[i]
		cards[i] = &Card{Kernel: c.Kernel(), Change: c, Rank: d.Rank(c), deck: shared}
		if f := d.Broken[c.Head]; f != nil {
			cards[i].Findings = []*gate.Finding{f}
		}
	}
	return cards
}

// Name returns the kernel's short name.
func (c *Card) Name() string { return c.Enums.Short(c.Kernel.Name) }

// Where gives the kernel's variant, source line, target and file, as far as they are known.
func (c *Card) Where() string {
	parts := whereabouts(c.Kernel.Variant, c.Source(), c.target(), c.count())
	if files := c.files(); files != "" {
		parts = append(parts, "in "+files)
	}
	if slices.ContainsFunc(c.Findings, (*gate.Finding).Ambiguous) {
		parts = append(parts, "ambiguous")
	}
	return strings.Join(parts, ", ")
}

// Source returns the kernel's "file:line", cleaned for display, or "" if it is not known.
func (c *Card) Source() string {
	file, line := splitSource(c.source())
	if line == 0 {
		return file
	}
	return c.place(traffic.Place{File: file, Line: line})
}

// source returns "file:line" as the compiler spelled it.
func (c *Card) source() string {
	if c.Change == nil || c.Change.Base == nil {
		return c.SourceOf(c.Kernel)
	}
	return cmp.Or(c.SourceOf(c.Kernel), c.Change.Base.Source)
}

// place cleans a compiler's path for display.
func (c *Card) place(at traffic.Place) string {
	if c.Locate != nil {
		at.File = c.Locate(at.File)
	}
	at.File = path.Clean(at.File)
	return at.String()
}

func (c *Card) files() string {
	file := gate.FileOf(c.Kernel)
	if file == "" {
		return ""
	}
	file = path.Clean(file)
	if c.Change != nil {
		return file
	}
	switch others := c.Findings[0].AlsoIn; len(others) {
	case 0:
		return file
	case 1:
		return file + " and " + path.Clean(others[0])
	default:
		return fmt.Sprintf("%s and %s", file, phrase.Count(len(others), "other file"))
	}
}

func (c *Card) target() string {
	if c.Change != nil {
		return c.Change.Target()
	}
	return c.Kernel.Target
}

// count returns how many equal kernels the card stands for.
func (c *Card) count() int {
	if c.Change != nil {
		return c.Change.Count
	}
	return c.Findings[0].Count
}

// Figures says how bad it is: lines for the rules or for the change, and one for the scratch traffic.
func (c *Card) Figures() (lines []string) {
	if c.Change != nil {
		headline, rest := changeParts(c.diff, c.Change)
		lines = append(lines, headline, strings.Join(rest, ", "))
	} else {
		for _, f := range c.Findings {
			lines = append(lines, FindingStory(c.check, f))
		}
	}
	return slices.DeleteFunc(append(lines, c.traffic()), func(line string) bool { return line == "" })
}

func whereabouts(variant, source, target string, copies int) (all []string) {
	if variant != "" {
		all = append(all, "built as "+variant)
	}
	if source != "" {
		all = append(all, "at "+source)
	}
	if target != "" {
		all = append(all, "for "+target)
	}
	if copies > 1 {
		all = append(all, fmt.Sprintf("compiled %d times", copies))
	}
	return all
}

// cardsByFinding returns the card of each finding of a check.
func cardsByFinding(res *gate.Result) map[*gate.Finding]*Card {
	cards := map[*gate.Finding]*Card{}
	for _, c := range CheckCards(res) {
		for _, f := range c.Findings {
			cards[f] = c
		}
	}
	return cards
}
