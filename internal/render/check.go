package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file words the parts of a check, for every format.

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

// FindingStory returns a finding's value and limit, and what a list or the baseline has to do with it.
func FindingStory(res *gate.Result, f *gate.Finding) string {
	if f.Rule.Same(rule.Launches) {
		return launchStory(res, f)
	}
	limit := ", limit "
	if f.Rule.Min {
		limit = ", minimum "
	}
	limit += strconv.Itoa(f.Rule.Limit)
	if f.Rule.StandsIn && f.Kernel.Lacks(metrics.ScratchOps) {
		limit += " for a log; the binary would tell whether loops use it"
	} else if f.Rule.StandsIn {
		limit += ", since the binary does not show whether loops or callees use it"
	}
	return strings.Join(append([]string{amount(f) + limit}, excuses(res, f)...), "; ")
}

func launchStory(res *gate.Result, f *gate.Finding) string {
	story := "cannot launch"
	if why := f.Kernel.WhyCannotLaunch(); why != "" {
		story += ": " + strings.ToLower(why[:1]) + strings.TrimSuffix(why[1:], ".")
	}
	if f.Kernel.Dropped {
		return story + "; another variant can, so an autotuner drops this one"
	}
	return strings.Join(append([]string{story}, excuses(res, f)...), "; ")
}

func obstacleText(o *gate.Obstacle, k *metrics.Kernel, enums *demangle.Enums) string {
	entry := "the entry at " + o.Use.Where()
	switch o.Kind {
	case gate.HasExpired:
		return fmt.Sprintf("%s expired after %s", entry, o.Use.Expires)
	case gate.OverCeiling:
		return fmt.Sprintf("%s has the ceiling %s, and the kernel is at %s", entry, o.Ceiling, inWords(o.Ceiling.Bounds(k)))
	case gate.CeilingUnknown:
		return fmt.Sprintf("%s has the ceiling %s, which the input cannot decide", entry, o.Ceiling)
	case gate.BaselineIsStricter:
		return entry + " allows it, but the baseline is stricter"
	case gate.Renamed:
		return fmt.Sprintf("%s, %s, probably means this kernel; ignore prune --follow-renames rewrites it", entry, o.Use.Readable(enums))
	}
	return fmt.Sprintf("%s holds only for %s", entry, strings.Join(o.Use.Targets, ", "))
}

// checkSummary returns what follows the word of a check's verdict.
func checkSummary(res *gate.Result) string {
	rules := slices.Compact(mapped(res.Rules, rule.Rule.String))
	of := func(status rule.Status, verb, conjunction string) string {
		n := res.ByStatus[status]
		if n == 1 {
			verb += "s"
		}
		return fmt.Sprintf("%d of %s %s %s", n, phrase.Count(res.Kernels, "kernel"), verb, strings.Join(rules, conjunction))
	}
	switch {
	case res.FailedOnStale && res.ByStatus[rule.Fail] == 0:
		return phrase.Count(len(res.Stale), "{entry is|entries are} stale") + "; spillstat ignore prune removes what is not needed"
	case res.Verdict == rule.Fail:
		return of(rule.Fail, "break", " or ")
	case res.Verdict == rule.Pass && res.ByStatus[rule.Ignored] > 0:
		return fmt.Sprintf("no kernel fails %s (%d checked, %d excused)", strings.Join(rules, " or "), res.Kernels, res.ByStatus[rule.Ignored])
	case res.Verdict == rule.Pass:
		return of(rule.Pass, "meet", " and ")
	case res.Kernels == 0:
		return "no kernels were read"
	}
	return "evidence is missing; " + of(rule.Pass, "meet", " and ")
}

func otherCounts(res *gate.Result) string {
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
	add(res.Dropped, "{variant cannot launch and is|variants cannot launch and are} left to the autotuner")
	add(res.ByStatus[rule.Ignored]-res.InBaseline-res.Dropped, "{kernel|kernels} ignored")
	add(stale[gate.Absent], "{entry matches|entries match} nothing")
	add(stale[gate.WithinLimit], "{entry is|entries are} no longer needed")
	add(stale[gate.Expired], "{entry has|entries have} expired")
	return strings.Join(counts, "; ")
}

// Passing counts the kernels that fail nothing.
func Passing(res *gate.Result) string {
	return fmt.Sprintf("%s within the rules, %d excused", phrase.Count(res.ByStatus[rule.Pass], "kernel"), res.ByStatus[rule.Ignored])
}
