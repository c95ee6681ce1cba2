package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// CheckMarkdown writes a check as a comment for a pull request.
func CheckMarkdown(w io.Writer, res *gate.Result) error {
	sections := sectionsOf(CheckCards(res), false)
	return writeComment(w, func(c *comment) {
		word, rest := CheckVerdict(res)
		c.opening(word, strings.Join(append([]string{rest}, otherCounts(res)...), "; "), res.Gaps, res.Warnings)
		kernels := func(heading string, rank gate.Rank, minor bool) {
			for _, s := range sections {
				if s.lead().Rank == rank {
					c.kernels(fmt.Sprintf("%s (%d)", heading, kernelsOf(s.families)), s, minor)
				}
			}
		}
		kernels("Failures", gate.FailsByRule, false)
		c.acceptance(sections)
		kernels("Unknown", gate.InDoubt, len(sections) > 0 && sections[0].lead().Rank == gate.FailsByRule)
		if res.Kernels > 0 {
			c.section(fmt.Sprintf("Stale entries (%d)", len(res.Stale)), len(res.Stale), !res.FailedOnStale, func(i int) {
				u := res.Stale[i]
				c.item(u.Readable(res.Enums), u.WhyStale(res.Enums)+", at "+u.Where())
			})
		}
		kernels("Ignored", gate.Harmless, true)
	})
}

// DiffMarkdown writes a diff as a comment for a pull request.
func DiffMarkdown(w io.Writer, d *gate.Diff) error {
	sections := sectionsOf(DiffCards(d), false)
	return writeComment(w, func(c *comment) {
		word, rest := DiffVerdict(d)
		c.opening(word, rest, d.Gaps, d.Warnings)
		if d.Disjoint {
			return
		}
		c.changes(d, sections, true)
		c.acceptance(sections)
		if totals := briefTotals(d); len(totals) > 0 {
			fmt.Fprint(c, "\n| Total | Before | After | Helped | Hurt | Kernels |\n|---|--:|--:|--:|--:|--:|\n")
			for _, t := range totals {
				before, after := Sums(t)
				fmt.Fprintf(c, "| `%s` | %s | %s | %d | %d | %d |\n", t.Metric, before, after, t.Helped, t.Hurt, t.Kernels)
			}
		}
		c.changes(d, sections, false)
		c.section("What the builds were made from", len(d.Moves), true, func(i int) { c.item(d.Moves[i].What, moveOf(d.Moves[i])) })
	})
}

// changes writes the changes that are grave, or those that are not.
func (c *comment) changes(d *gate.Diff, sections []*section, grave bool) {
	for _, s := range sections {
		if s.isGrave() != grave {
			continue
		}
		heading := phrase.Count(kernelsOf(s.families), "kernel") + " " + kindLabel(d, s.lead().Change.Kind)
		if s.lead().Rank.IsForRule() {
			heading = phrase.Count(kernelsOf(s.families), newlyBreak)
		}
		c.kernels(heading, s, !grave)
	}
	for _, kind := range diff.TestKinds() {
		c.tests(d, testsOf(d, kind), grave)
	}
	if slowerTimings(d) > 0 == grave {
		c.section(fmt.Sprintf("Timings (%d)", len(d.Timings)), len(d.Timings), !grave, func(i int) { c.item(d.Timings[i].Head.Name, TimingText(&d.Timings[i])) })
	}
}

// kernels writes a section. Unless it is minor, its worst families are shown whole.
func (c *comment) kernels(heading string, s *section, minor bool) {
	c.section(heading, len(s.families), minor, func(i int) {
		f := s.families[i]
		switch {
		case !minor && i < mostListed:
			c.card(f.lead())
			if len(f.cards) > 1 {
				c.briefly(htmlText(f.others()), f.cards[1:])
			}
		case len(f.cards) == 1:
			c.oneLine(f.lead())
		case f.lead().Change == nil:
			c.briefly("<code>"+htmlText(f.function)+"</code>: "+phrase.Count(len(f.cards), "instance"), f.cards)
		default:
			c.briefly("<code>"+htmlText(f.function)+"</code>: "+htmlText(f.summary()), f.cards)
		}
	})
}

// briefly folds some cards under a summary, which is HTML.
func (c *comment) briefly(summary string, cards []*Card) {
	c.folded(summary, func() {
		c.list(len(cards), true, func(i int) { c.oneLine(cards[i]) })
	})
}

func (c *comment) oneLine(card *Card) {
	c.item(card.Name(), strings.TrimSuffix(strings.Join(card.Figures(), "; ")+", "+card.Where(), ", "))
}

func (c *comment) card(card *Card) {
	fmt.Fprintf(c, "- %s %s\n", code(brief(card.Name())), markdownText(brief(card.Where())))
	for _, text := range card.Figures() {
		fmt.Fprintf(c, "  - %s\n", markdownText(brief(text)))
	}
	for _, a := range card.Remedies() {
		if a.Fact != "" {
			fmt.Fprintf(c, "  - **Why:** %s\n", markdownText(brief(a.Fact)))
		}
		fmt.Fprintf(c, "  - **Cure:** %s\n", markdownText(a.Action))
	}
}

// acceptance puts the lines for a list in a block of code, for which GitHub has a button to copy.
func (c *comment) acceptance(sections []*section) {
	const longest = 2000 // a longer line would crowd out the findings, and part of one is of no use
	a := acceptanceOf(sections, false)
	block := ""
	for _, line := range a.lines[:min(len(a.lines), c.most)] {
		if len(line) <= longest {
			block += Text(line) + "\n"
		}
	}
	if block != "" {
		fence := fenceFor(block, "```")
		fmt.Fprintf(c, "\n%s\n\n%s\n%s%s\n", markdownText(brief(a.heading)), fence, block, fence)
	}
	for _, note := range a.notes {
		fmt.Fprintf(c, "\n%s\n", note)
	}
}

func (c *comment) tests(d *gate.Diff, all []diff.TestChange, grave bool) {
	if len(all) == 0 || (all[0].Kind == diff.TestFailing || d.TestFails(&all[0])) != grave {
		return
	}
	c.section(phrase.Count(len(all), "test")+" "+testLabel(all[0].Kind), len(all), !grave, func(i int) {
		c.item(title(all[i].Test()), fmt.Sprintf("%s (%s)", TestChangeText(&all[i]), all[i].Tier()))
	})
}
