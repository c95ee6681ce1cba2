package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Card words a finding. Every output tells it in the order of the methods: which kernel, where, how
// bad, why, and how to cure it.
type Card struct {
	*finding.Finding
	Of *Judged
}

// Name returns the kernel's short name.
func (c Card) Name() string { return c.Of.Enums.Short(c.Kernel.Name) }

// Where gives the kernel's variant, source line, target and file, as far as they are known.
func (c Card) Where() string {
	parts := whereabouts(c.Kernel.Variant, c.Place(), c.Target)
	if c.Count > 1 {
		parts = append(parts, fmt.Sprintf("compiled %d times", c.Count))
	}
	parts = append(parts, prefixed("in ", c.files()))
	if slices.ContainsFunc(c.Breaches, (*gate.Finding).Ambiguous) {
		parts = append(parts, "ambiguous")
	}
	return joined(", ", parts...)
}

func whereabouts(variant, source, target string) []string {
	return []string{prefixed("built as ", variant), prefixed("at ", source), prefixed("for ", target)}
}

// Place returns the kernel's "file:line", cleaned for display, or "" if it is not known.
func (c Card) Place() string {
	file, line := splitSource(c.Source)
	if line == 0 {
		return file
	}
	return c.clean(traffic.Place{File: file, Line: line})
}

func (c Card) clean(at traffic.Place) string {
	at.File = path.Clean(c.Of.locate(at.File))
	return at.String()
}

func (c Card) files() string {
	if c.Change != nil {
		return Files(gate.FileOf(c.Kernel), nil)
	}
	return Files(gate.FileOf(c.Kernel), c.Breach().AlsoIn)
}

// Files names the files that hold some equal kernels, or the first of many.
func Files(first string, others []string) string {
	const mostNamed = 2
	files := slices.DeleteFunc(append([]string{first}, others...), isEmpty)
	files = mapped(files, path.Clean)
	slices.Sort(files)
	files = slices.Compact(files)
	if len(files) > mostNamed {
		return files[0] + " and " + phrase.Count(len(files)-1, "other file")
	}
	return strings.Join(files, " and ")
}

// Figures says how bad it is: lines for the rules or for the change, and then for the scratch traffic and
// the registers.
func (c Card) Figures() (lines []string) {
	if c.Change != nil {
		headline, rest := ChangeParts(c.Change, c.Breach(), c.Of.Enums)
		lines = []string{headline, pleasText(c.Pleas), rest}
	} else {
		lines = mapped(c.Breaches, func(b *gate.Finding) string { return FindingStory(c.Of.Check, b) })
	}
	return slices.DeleteFunc(append(lines, c.traffic(), c.pressure()), isEmpty)
}

// Loops tells of the loops whose instructions changed most, or with none of the code outside them.
func (c Card) Loops(most int) (lines []string) {
	for i, m := range c.Moves(most) {
		if i == 0 || m.Before.IsLoop || m.After.IsLoop {
			lines = append(lines, moveText(m, c.short(placeOfMove(m, c.Profile))))
		}
	}
	return lines
}

// short spells a place without its folder, or as "" if it is unknown.
func (Card) short(at traffic.Place) string { return at.Base().String() }

// pressure says how many registers the kernel needs and what holds them, and in a diff what grew.
func (c Card) pressure() string {
	switch {
	case c.Pressure == nil:
		return ""
	case c.PressureBefore == nil:
		return c.Pressure.Sentence(c.short)
	}
	if growth := advice.Growth(c.PressureBefore, c.Pressure, c.short); growth != "" {
		return c.Pressure.Need(c.short) + ". " + growth
	}
	return c.Pressure.Sentence(c.short)
}

// traffic counts the kernel's scratch accesses, unless a rule's line does, and names the hottest line.
func (c Card) traffic() string {
	if c.Profile == nil || !c.Scratch {
		return ""
	}
	count, hottest := "", ""
	if c.Change != nil || !slices.ContainsFunc(c.Breaches, func(b *gate.Finding) bool { return b.Rule.LimitsLoops() }) {
		count = headlineOf(c.Kernel)
	}
	if len(c.Profile.Sites) > 0 && c.Profile.Sites[0].Line != 0 {
		hottest = "the hottest at " + c.clean(c.Profile.Sites[0].Place)
	}
	return joined("; ", count, hottest)
}

// Remedies returns the most relevant pieces of advice. Each says why the kernel is as it is, in its
// Fact, which may be empty, and how to cure that, in its Action.
func (c Card) Remedies() []advice.Advice {
	const most = 2
	if c.NeedsWave && OccupancyHint(c.Kernel) != "" {
		return []advice.Advice{{Action: OccupancyHint(c.Kernel)}}
	}
	harms := slices.IndexFunc(append(slices.Clip(c.Advice), advice.Advice{}), func(a advice.Advice) bool { return !harm.IsOne(string(a.Kind)) })
	remedies := slices.Clone(c.Advice[:min(len(c.Advice), max(most, harms))])
	for i := range remedies {
		if remedies[i].Kind == advice.LiveValues && c.Pressure != nil && len(c.Pressure.Holders) > 0 && c.Pressure.Holders[0].Kind == c.Pressure.LargestKind().Kind {
			remedies[i].Fact = "" // its figures have said that
		}
	}
	return remedies
}

// MostLoops is how many loops a finding tells of, if it is shown whole.
const MostLoops = 2

// Whole tells all of a family's worst finding, and counts the others.
func (j *Judged) Whole(f finding.Family) Item {
	c := Card{f.Lead(), j}
	it := Item{Name: c.Name(), Text: c.Where(), Remedies: c.Remedies(), form: whole}
	it.Details = mapped(append(c.Figures(), c.Loops(MostLoops)...), func(line string) Item { return Item{Text: line} })
	if len(f.Members) > 1 {
		it.parts = j.members(Others(f), f.Members[1:])
	}
	return it
}

// brief tells of a family in a line or two.
func (j *Judged) brief(f finding.Family) Item {
	c := Card{f.Lead(), j}
	figures := append(c.Figures(), "")
	it := Item{Name: c.Name(), Text: figures[0], form: oneLine}
	rest := joined("; ", figures[1:]...)
	if len(f.Members) > 1 {
		which := "the worst:"
		if c.Change != nil {
			which = cmp.Or(map[diff.Kind]string{diff.Regressed: which, diff.Improved: "the best:"}[c.Change.Kind], "such as")
		}
		rest, it.Name = it.Name, f.Function
		it.Text = fmt.Sprintf("%d instances; %s %s", len(f.Members), which, it.Text)
		it.parts = j.members("", f.Members)
	}
	it.Details = []Item{{Text: joined(", ", rest, c.Where()), Tone: faint}}
	for _, line := range c.Loops(1) {
		it.Details = append(it.Details, Item{Text: line, Tone: faint})
	}
	return it
}

func (j *Judged) members(title string, members []*finding.Finding) *list {
	return &list{title: title, count: len(members), minor: true, item: func(i int) Item { return j.brief(finding.Family{Members: members[i : i+1]}) }}
}

// Others counts the kernels of a family besides its first, if there are any. It names their targets
// if those differ.
func Others(f finding.Family) string {
	if len(f.Members) == 1 {
		return ""
	}
	targets := mapped(f.Members[1:], func(member *finding.Finding) string { return member.Target })
	slices.Sort(targets)
	targets = slices.Compact(targets)
	text := phrase.Count(finding.Kernels(f)-f.Lead().Count, "more instance") + " of " + f.Function
	if slices.Contains(targets, "") || slices.Equal(targets, []string{f.Lead().Target}) {
		return text
	}
	return text + ", for " + strings.Join(targets, ", ")
}
