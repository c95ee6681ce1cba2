package html

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/report"
)

func timingTable(all []report.Timing) *table {
	timings := (&report.Report{Timings: all}).Sorted().Timings
	t := &table{ID: "timings", Title: "Timings", Noun: "timings", Rows: len(timings)}
	t.addTimings(func(i int) *report.Timing { return &timings[i] })
	return t
}

func timingChangeTable(d *gate.Diff) *table {
	t := &table{ID: "timings", Title: "Changed timings", Noun: "timings", Rows: len(d.Timings)}
	t.add(column{Key: "status", Role: asBadge, Heading: "Change"}, func(i int) cell {
		return badge(string(d.Timings[i].Kind), d.Timings[i].Kind, diff.Kinds(), kindTones)
	})
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return gateCell(d.TimingFails(&d.Timings[i])) })
	t.addTimings(func(i int) *report.Timing { return &d.Timings[i].Head })
	t.add(column{Key: "ratio", Role: asFigure, Heading: "Ratio", Meaning: "the head's median over the base's"}, func(i int) cell {
		c := &d.Timings[i]
		return cell{Text: fmt.Sprintf("%.2f×", c.Ratio()), Tone: kindTones[c.Kind], Value: known(min(c.Ratio(), math.MaxFloat64))}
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
