package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

var (
	outcomes      = []junit.Outcome{junit.Failed, junit.Errored, junit.Skipped, junit.Passed}
	outcomeTones  = map[junit.Outcome]tone{junit.Failed: bad, junit.Errored: bad, junit.Skipped: doubt, junit.Passed: good}
	testKindTones = map[diff.TestKind]tone{
		diff.TestFailing: bad, diff.TestSkipped: doubt, diff.TestUnmeasured: doubt, diff.TestVanished: doubt,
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
	t.addTests(func(i int) (*junit.Test, junit.Tier) { return &tests[i], cmp.Or(tests[i].Tier, junit.Unmeasured) })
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

func testChangeTable(d *gate.Diff) *table {
	t := &table{ID: "tests", Title: "Changed tests", Noun: "tests", Rows: len(d.Tests)}
	t.add(column{Key: "status", Role: asBadge, Heading: "Change"}, func(i int) cell {
		return badge(string(d.Tests[i].Kind), d.Tests[i].Kind, diff.TestKinds(), testKindTones)
	})
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return gateCell(d.TestFails(&d.Tests[i])) })
	t.addTests(func(i int) (*junit.Test, junit.Tier) { return d.Tests[i].Test(), d.Tests[i].Tier() })
	t.addText("note", asNote, "Note", func(i int) string { return render.TestChangeText(&d.Tests[i]) })
	return t
}

func (t *table) addTests(at func(row int) (*junit.Test, junit.Tier)) {
	test := func(i int) *junit.Test {
		test, _ := at(i)
		return test
	}
	t.addText("name", asName, "Test", func(i int) string { return test(i).Title() })
	t.add(column{Key: "tier", Role: asChoice, Heading: "Tier"}, func(i int) cell {
		_, tier := at(i)
		return badge(string(tier), tier, junit.Tiers(), nil)
	})
	t.addText("device", asChoice, "Device", func(i int) string { return cmp.Or(test(i).Device, unknown) })
	t.add(column{Key: "time", Role: asFigure, Heading: "Time"}, func(i int) cell { return timeCell(test(i).Seconds) })
	t.addText("suite", asDetail, "Suite", func(i int) string { return test(i).Suite })
	t.addText("message", asDetail, "Message", func(i int) string { return test(i).Message })
}
