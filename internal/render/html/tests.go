package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// This file holds the tables of tests and of timings.

var (
	outcomes      = []junit.Outcome{junit.Failed, junit.Errored, junit.Skipped, junit.Passed}
	outcomeTones  = map[junit.Outcome]render.Tone{junit.Failed: bad, junit.Errored: bad, junit.Skipped: doubt, junit.Passed: good}
	gateCells     = map[finding.Level]cell{finding.Error: rankBadges[gate.FailsAnyway]}
	testKindTones = map[diff.TestKind]render.Tone{
		diff.TestFailing: bad, diff.TestNewReason: bad, diff.TestSlower: doubt, diff.TestSkipped: doubt, diff.TestUnmeasured: doubt, diff.TestVanished: doubt,
		diff.TestFixed: good, diff.TestResumed: good, diff.TestAdded: notable,
	}
)

func testTable(all []junit.Test) *table {
	tests := (&report.Report{Tests: all}).Sorted().Tests
	slices.SortStableFunc(tests, func(a, b junit.Test) int { return cmp.Compare(b.Outcome, a.Outcome) })
	t := &table{ID: "tests", Title: "Tests", Noun: "tests", Rows: len(tests)}
	t.add(column{Key: "status", Role: asBadge, Heading: "Outcome"}, func(i int) cell {
		return badge(tests[i].Outcome.String(), tests[i].Outcome, outcomes, outcomeTones)
	})
	t.addTests(junit.HasTiers(tests), func(i int) (*junit.Test, junit.Tier) { return &tests[i], cmp.Or(tests[i].Tier, junit.Unmeasured) })
	t.addText("note", asNote, "Note", func(i int) string {
		if tests[i].Flaky {
			return "flaky: it both passed and failed"
		}
		line, _, _ := strings.Cut(tests[i].Message, "\n")
		return line
	})
	t.addText("count", asData, "", func(i int) string { return strconv.Itoa(tests[i].Count) })
	return t
}

// testChangeTable takes the aside of each of the diff's tests.
func testChangeTable(d *gate.Diff, asides []finding.Aside) *table {
	t := &table{ID: "tests", Title: "Changed tests", Noun: "tests", Rows: len(d.Tests)}
	t.add(column{Key: "status", Role: asBadge, Heading: "Change"}, func(i int) cell {
		return badge(string(d.Tests[i].Kind), d.Tests[i].Kind, diff.TestKinds(), testKindTones)
	})
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return gateCells[asides[i].Level] })
	t.addTests(d.HasTiers, func(i int) (*junit.Test, junit.Tier) { return d.Tests[i].Test(), d.Tests[i].Tier() })
	t.addText("note", asNote, "Note", func(i int) string { return render.TestChangeText(&d.Tests[i]) })
	return t
}

func (t *table) addTests(hasTiers bool, at func(row int) (*junit.Test, junit.Tier)) {
	test := func(i int) *junit.Test {
		test, _ := at(i)
		return test
	}
	t.addText("name", asName, "Test", func(i int) string { return test(i).Title() })
	if hasTiers {
		t.add(column{Key: "tier", Role: asChoice, Heading: "Tier"}, func(i int) cell {
			_, tier := at(i)
			return badge(string(tier), tier, junit.Tiers(), nil)
		})
	}
	t.addText("device", asChoice, "Device", func(i int) string { return cmp.Or(test(i).Device, unknown) })
	t.add(column{Key: "time", Role: asFigure, Heading: "Time"}, func(i int) cell { return timeCell(test(i).Seconds) })
	t.addText("suite", asDetail, "Suite", func(i int) string { return test(i).Suite })
	t.addText("message", asDetail, "Message", func(i int) string { return test(i).Message })
}

func timingTable(all []report.Timing) *table {
	timings := (&report.Report{Timings: all}).Sorted().Timings
	t := &table{ID: "timings", Title: "Timings", Noun: "timings", Rows: len(timings)}
	t.addTimings(func(i int) *report.Timing { return &timings[i] })
	return t
}

// timingChangeTable takes the aside of each of the diff's timings.
func timingChangeTable(d *gate.Diff, asides []finding.Aside) *table {
	t := &table{ID: "timings", Title: "Changed timings", Noun: "timings", Rows: len(d.Timings)}
	t.add(column{Key: "status", Role: asBadge, Heading: "Change"}, func(i int) cell {
		return badge(string(d.Timings[i].Kind), d.Timings[i].Kind, diff.Kinds(), render.KindTones)
	})
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return gateCells[asides[i].Level] })
	t.addTimings(func(i int) *report.Timing { return &d.Timings[i].Head })
	t.add(column{Key: "ratio", Role: asFigure, Heading: "Ratio", Meaning: "the head's median over the base's"}, func(i int) cell {
		c := &d.Timings[i]
		return cell{Text: fmt.Sprintf("%.2f×", c.Ratio()), Tone: render.KindTones[c.Kind], Value: known(min(c.Ratio(), math.MaxFloat64))}
	})
	t.addText("note", asNote, "Note", func(i int) string { return render.TimingText(&d.Timings[i]) })
	return t
}

func (t *table) addTimings(at func(row int) *report.Timing) {
	t.addText("name", asName, "Case", func(i int) string { return at(i).Name })
	t.addText("device", asChoice, "Device", func(i int) string {
		if at(i).OnCPU {
			return cmp.Or(at(i).Device, unknown) + " (CPU)"
		}
		return cmp.Or(at(i).Device, unknown)
	})
	t.addText("target", asChoice, "Target", func(i int) string { return cmp.Or(at(i).Target, unknown) })
	t.add(column{Key: "median", Role: asFigure, Heading: "Median"}, func(i int) cell { return timeCell(at(i).Median) })
	t.add(column{Key: "noise", Role: asFigure, Heading: "Noise", Meaning: "the interquartile range"}, func(i int) cell { return timeCell(at(i).Spread) })
	t.add(column{Key: "samples", Role: asFigure, Heading: "Samples"}, func(i int) cell {
		if n := at(i).Samples; n > 0 {
			return cell{Text: strconv.Itoa(n), Value: known(n)}
		}
		return cell{Text: unknown}
	})
	t.addText("kernel", asDetail, "Kernel", func(i int) string { return at(i).Kernel })
}

// timeCell takes a negative time as unknown.
func timeCell(seconds float64) cell {
	if seconds < 0 {
		return cell{Text: unknown}
	}
	return cell{Text: render.Seconds(seconds), Value: known(seconds)}
}
