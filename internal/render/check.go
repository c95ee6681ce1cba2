package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// mostListed bounds the lists that are not failures. JSON has them whole.
const mostListed = 10

// Check writes the stale entries and findings of a check, the lines that would
// accept its failures, and last the verdict. Gaps and warnings are for [Problems].
func Check(w io.Writer, res *gate.Result, style Style) error {
	out := bufio.NewWriter(w)
	for _, section := range []func(io.Writer, *gate.Result, Style) bool{writeStale, writeFindings, writeLinesToAdd} {
		if section(out, res, style) {
			fmt.Fprintln(out)
		}
	}
	word, rest := CheckVerdict(res)
	_, colour := statusWord(res.Verdict)
	fmt.Fprintln(out, style.paint(colour, word+":"), rest)
	if counts := otherCounts(res); counts != nil {
		fmt.Fprintln(out, strings.Join(counts, "; "))
	}
	return out.Flush()
}

func writeFindings(w io.Writer, res *gate.Result, style Style) (wrote bool) {
	unknown := 0
	for i := range res.Findings {
		f := &res.Findings[i]
		label := style.paint(red, "FAIL")
		if f.Status == rule.Unknown {
			label = style.paint(yellow, "UNKNOWN")
			unknown++
		}
		if f.Status == rule.Ignored || unknown > mostListed {
			continue
		}
		wrote = true
		fmt.Fprintf(w, "%s  %s  %s  %s\n", label, Text(res.Enums.Short(f.Kernel.Name)), amount(f), limit(f.Rule))
		if details := details(f); details != nil {
			fmt.Fprintf(w, "      %s\n", Text(strings.Join(details, ", ")))
		}
		for _, excuse := range excuses(res, f) {
			fmt.Fprintf(w, "      %s\n", Text(excuse))
		}
		if hint := hintFor(f); hint != "" {
			fmt.Fprintf(w, "      %s\n", hint)
		}
	}
	if unknown > mostListed {
		fmt.Fprintf(w, "and %d more unknown\n", unknown-mostListed)
	}
	return wrote
}

// amount spells out a finding's value, such as "387 VGPRs (64 + 323 spilled)".
func amount(f *gate.Finding) string {
	terms := f.Rule.Sum
	parts := make([]string, len(terms))
	for i, m := range terms {
		parts[i] = FigureOf(f.Kernel, m)
		if m == metrics.VGPR && f.UpperBound() {
			_, most := f.Kernel.Bounds(m)
			parts[i] = fmt.Sprint("at most ", most)
		}
	}
	if len(terms) == 1 {
		return parts[0] + " " + UnitOf(f.Kernel, terms[0])
	}
	unit, note := terms.String(), ""
	if len(terms) == 2 && terms[0] == metrics.VGPR && terms[1] == metrics.VGPRSpill {
		unit, note = metrics.VGPR.Info().Unit, " spilled"
	}
	return fmt.Sprintf("%s %s (%s%s)", figure(f.Bounds()), unit, strings.Join(parts, " + "), note)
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
		all = append(all, "the baseline has "+figure(f.Rule.Bounds(f.Before)))
	case res.BaselineName != "" && f.ExcusedBy == nil:
		all = append(all, "not in the baseline")
	}
	return all
}

// FindingStory is [FindingText], with what a list or the baseline has to do with it.
func FindingStory(res *gate.Result, f *gate.Finding) string {
	return strings.Join(append([]string{FindingText(f)}, excuses(res, f)...), "; ")
}

func details(f *gate.Finding) []string {
	details := whereabouts(f.Kernel.Variant, f.Kernel.Source, f.Kernel.Target, f.Count)
	if f.Ambiguous() {
		details = append(details, "ambiguous")
	}
	return details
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
	listed := len(res.Lists) > 0 && res.Kernels > 0
	var counts []string
	add := func(shown bool, n int, wording string) {
		if shown {
			counts = append(counts, phrase.Count(n, wording))
		}
	}
	add(res.ByStatus[rule.Unknown] > 0, res.ByStatus[rule.Unknown], "{kernel|kernels} unknown")
	add(res.BaselineName != "" && res.Kernels > 0, res.InBaseline, "{kernel|kernels} excused by the baseline")
	add(listed, res.ByStatus[rule.Ignored]-res.InBaseline, "{kernel|kernels} ignored")
	add(listed, stale[gate.Absent], "{entry matches|entries match} nothing")
	add(stale[gate.WithinLimit] > 0, stale[gate.WithinLimit], "{entry is|entries are} no longer needed")
	add(stale[gate.Expired] > 0, stale[gate.Expired], "{entry has|entries have} expired")
	return counts
}

// Passing counts the kernels that fail nothing.
func Passing(res *gate.Result) string {
	return fmt.Sprintf("%s within the rules, %d excused", phrase.Count(res.ByStatus[rule.Pass], "kernel"), res.ByStatus[rule.Ignored])
}
