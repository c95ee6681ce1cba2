package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// mostListed bounds each list that a person reads. JSON has them whole.
const mostListed = 10

// Check writes [CheckBody] and [CheckEnd]. Gaps and warnings are for [Problems].
func Check(w io.Writer, res *gate.Result, style Style, expand bool) error {
	return errors.Join(CheckBody(w, res, style, expand), CheckEnd(w, res, style))
}

// CheckBody writes the stale entries and findings of a check, and the lines that would accept its
// failures. Unless expand is set, it folds the instances of a template, and shortens long lists.
func CheckBody(w io.Writer, res *gate.Result, style Style, expand bool) error {
	t := sheet{out: bufio.NewWriter(w), style: style, expand: expand}
	t.stale(res)
	cards := slices.DeleteFunc(CheckCards(res), func(c *Card) bool { return c.Rank == gate.Harmless })
	sections := sectionsOf(cards, expand)
	for i, s := range sections {
		label := span{"FAIL", red}
		if s.lead().Rank == gate.InDoubt {
			label = span{"UNKNOWN", yellow}
		}
		if i > 0 { // the unknown must not push the failures out of sight
			s.room = mostListed / 3
		}
		t.indent = len(label.text + "  ")
		t.cards(s, func(*Card) span { return label })
	}
	t.acceptance(sections)
	if t.hid {
		fmt.Fprintln(t.out, "--expand lists every finding, and --filter NAME some")
	}
	return t.out.Flush()
}

// CheckEnd writes what the lists and the baseline did, and last the verdict.
func CheckEnd(w io.Writer, res *gate.Result, style Style) error {
	out := bufio.NewWriter(w)
	if counts := otherCounts(res); counts != nil {
		style.hang(out, span{}, span{text: strings.Join(counts, "; ")})
	}
	_, rest := CheckVerdict(res)
	style.verdict(out, res.Verdict, rest)
	return out.Flush()
}

// amount spells out a finding's value, such as "387 VGPRs (64 + 323 spilled)".
func amount(f *gate.Finding) string {
	terms := f.Rule.Sum
	parts := make([]string, len(terms))
	for i, m := range terms {
		least, most := f.Kernel.Bounds(m)
		switch {
		case m == metrics.VGPR && f.UpperBound():
			parts[i] = fmt.Sprint("at most ", most)
		case least == most:
			parts[i] = FigureOf(f.Kernel, m)
		default:
			parts[i] = inWords(least, most)
		}
	}
	if len(terms) == 1 && terms[0] == metrics.SpillBytes && f.Kernel.HasRange(terms[0]) { // a cubin does not count its spills
		return fmt.Sprintf("%s %s (%s bytes of scratch)", parts[0], UnitOf(f.Kernel, terms[0]), FigureOf(f.Kernel, metrics.Scratch))
	}
	if len(terms) == 1 {
		return withUnit(parts[0], UnitOf(f.Kernel, terms[0]))
	}
	unit, note := terms.String(), ""
	if len(terms) == 2 && terms[0] == metrics.VGPR && terms[1] == metrics.VGPRSpill {
		unit, note = metrics.VGPR.Info().Unit, " spilled"
	}
	return fmt.Sprintf("%s %s (%s%s)", inWords(f.Bounds()), unit, strings.Join(parts, " + "), note)
}

func limit(r *rule.Rule) string {
	if r.Min {
		return fmt.Sprint("minimum ", r.Limit)
	}
	return fmt.Sprint("limit ", r.Limit)
}

// FindingText returns a finding's value and limit.
func FindingText(f *gate.Finding) string { return amount(f) + ", " + limit(f.Rule) }

// excuses says what a list or the baseline has to do with a finding.
func excuses(res *gate.Result, f *gate.Finding) (all []string) {
	if f.ExcusedBy != nil {
		all = append(all, "accepted at "+f.ExcusedBy.Where())
	} else if f.Obstacle != nil && !f.InBaseline {
		all = append(all, obstacleText(f.Obstacle, f.Kernel, res.Enums))
	}
	switch {
	case f.InBaseline:
		all = append(all, "no worse than in the baseline")
	case f.Before != nil:
		all = append(all, "the baseline has "+inWords(f.Rule.Bounds(f.Before)))
	case res.BaselineName != "" && f.ExcusedBy == nil:
		all = append(all, "not in the baseline")
	}
	return all
}

// FindingStory is [FindingText], with what a list or the baseline has to do with it.
func FindingStory(res *gate.Result, f *gate.Finding) string {
	return strings.Join(append([]string{FindingText(f)}, excuses(res, f)...), "; ")
}

// CheckVerdict returns the two parts of a check's verdict.
func CheckVerdict(res *gate.Result) (word, rest string) {
	word, _ = statusWord(res.Verdict)
	var rules []string
	for _, r := range res.Rules {
		rules = append(rules, r.String())
	}
	rules = slices.Compact(rules)
	of := func(status rule.Status, verb, conjunction string) string {
		n := res.ByStatus[status]
		if n == 1 {
			verb += "s"
		}
		return fmt.Sprintf("%d of %s %s %s", n, phrase.Count(res.Kernels, "kernel"), verb, strings.Join(rules, conjunction))
	}
	switch {
	case res.FailedOnStale && res.ByStatus[rule.Fail] == 0:
		return word, phrase.Count(len(res.Stale), "{entry is|entries are} stale") + "; spillstat ignore prune removes what is not needed"
	case res.Verdict == rule.Fail:
		return word, of(rule.Fail, "break", " or ")
	case res.Verdict == rule.Pass && res.ByStatus[rule.Ignored] > 0:
		return word, fmt.Sprintf("no kernel fails %s (%d checked, %d excused)", strings.Join(rules, " or "), res.Kernels, res.ByStatus[rule.Ignored])
	case res.Verdict == rule.Pass:
		return word, of(rule.Pass, "meet", " and ")
	case res.Kernels == 0:
		return word, "no kernels were read"
	}
	return word, "evidence is missing; " + of(rule.Pass, "meet", " and ")
}

func otherCounts(res *gate.Result) []string {
	stale := map[gate.Staleness]int{}
	for _, u := range res.Stale {
		stale[u.Staleness()]++
	}
	var counts []string
	add := func(n int, wording string) {
		if n > 0 && res.Kernels > 0 {
			counts = append(counts, phrase.Count(n, wording))
		}
	}
	add(res.ByStatus[rule.Unknown], "{kernel|kernels} unknown")
	add(res.InBaseline, "{kernel|kernels} excused by the baseline")
	add(res.ByStatus[rule.Ignored]-res.InBaseline, "{kernel|kernels} ignored")
	add(stale[gate.Absent], "{entry matches|entries match} nothing")
	add(stale[gate.WithinLimit], "{entry is|entries are} no longer needed")
	add(stale[gate.Expired], "{entry has|entries have} expired")
	return counts
}

// Passing counts the kernels that fail nothing.
func Passing(res *gate.Result) string {
	return fmt.Sprintf("%s within the rules, %d excused", phrase.Count(res.ByStatus[rule.Pass], "kernel"), res.ByStatus[rule.Ignored])
}
