package render

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// The first release had the metrics up to dynamic_stack. The columns of later ones go after
// all others, so that a program that reads CSV by position keeps working.
var firstMetrics, laterMetrics = metrics.All()[:metrics.DynamicStack+1], metrics.All()[metrics.DynamicStack+1:]

// CSV writes one record for each kernel, with the fields of its JSON form. An
// unknown or ambiguous figure is empty.
func CSV(w io.Writer, kernels []metrics.Kernel, enums *demangle.Enums) error {
	out := csv.NewWriter(w)
	write := func(record []string, cell func(metrics.Metric) string, middle ...string) {
		for _, m := range firstMetrics {
			record = append(record, cell(m))
		}
		record = append(record, middle...)
		for _, m := range laterMetrics {
			record = append(record, cell(m))
		}
		_ = out.Write(record) // Error reports every failure
	}
	write([]string{"name", "demangled", "target", "source"}, metrics.Metric.String, "ambiguous", "occupancy_estimated", "variant")
	for i := range kernels {
		k := &kernels[i]
		names := []string{csvText(k.Name), csvText(enums.Full(k.Name)), csvText(k.Target), csvText(k.Source)}
		cell := func(m metrics.Metric) string { return csvFigure(k, m) }
		write(names, cell, strconv.FormatBool(k.Ambiguous()), strconv.FormatBool(k.OccupancyEstimated), csvText(k.Variant))
	}
	out.Flush()
	return out.Error()
}

func csvFigure(k *metrics.Kernel, m metrics.Metric) string {
	figure, known := k.Get(m)
	switch {
	case !known:
		return ""
	case m.Info().Boolean:
		return strconv.FormatBool(figure != 0)
	}
	return strconv.Itoa(figure)
}

// csvText also keeps a spreadsheet from taking s for a formula.
func csvText(s string) string {
	s = Text(s)
	if strings.IndexAny(strings.TrimSpace(s), "=+-@") == 0 {
		return "'" + s
	}
	return s
}

// CheckCSV writes one record for each finding.
func CheckCSV(w io.Writer, res *gate.Result) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"status", "name", "demangled", "target", "source", "rule", "value", "limit", "count", "detail", "variant", "file"}) // Error reports every failure
	cards := cardsByFinding(res)
	for i := range res.Findings {
		f, value := &res.Findings[i], ""
		if least, most := f.Bounds(); least == most {
			value = strconv.Itoa(least)
		}
		k := f.Kernel
		_ = out.Write([]string{
			f.Status.String(), csvText(k.Name), csvText(res.Enums.Full(k.Name)), csvText(k.Target), csvText(cards[f].source()),
			f.Rule.String(), value, strconv.Itoa(f.Rule.Limit), strconv.Itoa(f.Count), csvText(FindingStory(res, f)), csvText(k.Variant), csvText(gate.FileOf(k)),
		})
	}
	out.Flush()
	return out.Error()
}

// DiffCSV writes one record for each change of a kernel, a test or a timing.
func DiffCSV(w io.Writer, d *gate.Diff) error {
	out := csv.NewWriter(w)
	header := []string{"kind", "name", "base_name", "demangled", "target", "subject", "fails", "count", "detail", "variant"}
	for _, m := range metrics.All() {
		header = append(header, "base_"+m.String(), "head_"+m.String())
	}
	header = append(header, "source", "file")
	write := func(record ...string) {
		for i := range record {
			record[i] = csvText(record[i])
		}
		_ = out.Write(append(record, make([]string, len(header)-len(record))...)) // Error reports every failure
	}
	write(header...)
	for _, card := range DiffCards(d) {
		c, nothing := card.Change, &metrics.Kernel{}
		base, head, name := cmp.Or(c.Base, nothing), cmp.Or(c.Head, nothing), c.Kernel().Name
		record := []string{string(c.Kind), name, base.Name, d.Enums.Full(name), c.Target(), "kernel", strconv.FormatBool(d.Fails(c)), strconv.Itoa(c.Count), ChangeText(d, c), c.Kernel().Variant}
		for _, m := range metrics.All() {
			record = append(record, csvFigure(base, m), csvFigure(head, m))
		}
		write(append(record, card.source(), gate.FileOf(card.Kernel))...)
	}
	for i := range d.Tests {
		c := &d.Tests[i]
		write(string(c.Kind), title(c.Test()), "", "", "", "test", strconv.FormatBool(d.TestFails(c)), "1", TestChangeText(c)+" ("+string(c.Tier())+")")
	}
	for i := range d.Timings {
		c := &d.Timings[i]
		write(string(c.Kind), c.Head.Name, "", "", c.Head.Target, "timing", strconv.FormatBool(d.TimingFails(c)), "1", TimingText(c), c.Head.Variant)
	}
	out.Flush()
	return out.Error()
}
