package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/words"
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
	fmt.Fprintln(out, verdict(res, style))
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
		if f.Status == gate.Unknown {
			label = style.paint(yellow, "UNKNOWN")
			unknown++
		}
		if f.Status == gate.Ignored || unknown > mostListed {
			continue
		}
		wrote = true
		fmt.Fprintf(w, "%s  %s  %s  %s\n", label, Text(res.Enums.Short(f.Kernel.Name)), amount(f), limit(f.Rule))
		if details := details(f); details != nil {
			fmt.Fprintf(w, "      %s\n", Text(strings.Join(details, ", ")))
		}
		if f.Obstacle != nil {
			fmt.Fprintf(w, "      %s\n", Text(obstacleText(f.Obstacle, f.Kernel, res.Enums)))
		}
		if hint := occupancyHint(f.Kernel); hint != "" {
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
		parts[i] = figureOf(f.Kernel, m)
		if _, most := f.Kernel.Bounds(m); m == metrics.VGPR && f.UpperBound() {
			parts[i] = fmt.Sprint("at most ", most)
		}
	}
	if len(terms) == 1 {
		return parts[0] + " " + terms[0].Info().Unit
	}
	unit, note := terms.String(), ""
	if len(terms) == 2 && terms[0] == metrics.VGPR && terms[1] == metrics.VGPRSpill {
		unit, note = metrics.VGPR.Info().Unit, " spilled"
	}
	return fmt.Sprintf("%s %s (%s%s)", figure(f.Bounds()), unit, strings.Join(parts, " + "), note)
}

func limit(r *gate.Rule) string {
	if r.Min {
		return fmt.Sprint("minimum ", r.Limit)
	}
	return fmt.Sprint("limit ", r.Limit)
}

func details(f *gate.Finding) []string {
	var details []string
	if f.Kernel.Source != "" {
		details = append(details, "at "+f.Kernel.Source)
	}
	if f.Kernel.Target != "" {
		details = append(details, "for "+f.Kernel.Target)
	}
	if f.Count > 1 {
		details = append(details, fmt.Sprintf("compiled %d times", f.Count))
	}
	if f.Ambiguous() {
		details = append(details, "ambiguous")
	}
	return details
}

func verdict(res *gate.Result, style Style) string {
	var rules []string
	for _, r := range res.Rules {
		rules = append(rules, r.String())
	}
	rules = slices.Compact(rules)
	of := func(status gate.Status, verb, conjunction string) string {
		n := res.ByStatus[status]
		if n == 1 {
			verb += "s"
		}
		return fmt.Sprintf(" %d of %s %s %s", n, words.Count(res.Kernels, "kernel"), verb, strings.Join(rules, conjunction))
	}
	switch {
	case res.FailedOnStale && res.ByStatus[gate.Fail] == 0:
		return style.paint(red, "FAIL: ") + words.Count(len(res.Stale), "{entry is|entries are} stale") + "; spillstat ignore prune removes what is not needed"
	case res.Verdict == gate.Fail:
		return style.paint(red, "FAIL:") + of(gate.Fail, "break", " or ")
	case res.Verdict == gate.Pass:
		return style.paint(green, "PASS:") + of(gate.Pass, "meet", " and ")
	case res.Kernels == 0:
		return style.paint(yellow, "CANNOT TELL:") + " no kernels were read"
	}
	return style.paint(yellow, "CANNOT TELL:") + " evidence is missing;" + of(gate.Pass, "meet", " and ")
}

func otherCounts(res *gate.Result) []string {
	stale := map[gate.Staleness]int{}
	for _, u := range res.Stale {
		stale[u.Staleness()]++
	}
	listed := len(res.Lists) > 0 && res.Kernels > 0
	var counts []string
	add := func(shown bool, n int, phrase string) {
		if shown {
			counts = append(counts, words.Count(n, phrase))
		}
	}
	add(res.ByStatus[gate.Unknown] > 0, res.ByStatus[gate.Unknown], "{kernel|kernels} unknown")
	add(listed, res.ByStatus[gate.Ignored], "{kernel|kernels} ignored")
	add(listed, stale[gate.Absent], "{entry matches|entries match} nothing")
	add(stale[gate.WithinLimit] > 0, stale[gate.WithinLimit], "{entry is|entries are} no longer needed")
	add(stale[gate.Expired] > 0, stale[gate.Expired], "{entry has|entries have} expired")
	return counts
}
