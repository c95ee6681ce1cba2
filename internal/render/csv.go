package render

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// writeCSV writes a header and some records. It fills a short one with empty cells.
func writeCSV(w io.Writer, header []string, records func(write func(cells ...string))) error {
	out := csv.NewWriter(w)
	_ = out.Write(header) // Error reports every failure
	records(func(cells ...string) { _ = out.Write(append(cells, make([]string, len(header)-len(cells))...)) })
	out.Flush()
	return out.Error()
}

// writeEach writes n records, which it makes on every core, a page at a time.
func writeEach(write func(...string), n int, record func(i int) []string) {
	const page = 4096
	for from := 0; from < n; from += page {
		for _, cells := range parallel.Map(min(page, n-from), func(i int) []string { return record(from + i) }) {
			write(cells...)
		}
	}
}

// CSV writes one record for each kernel, with the fields of its JSON form. An
// unknown or ambiguous figure is empty.
func CSV(w io.Writer, kernels []metrics.Kernel, enums *demangle.Enums) error {
	all := metrics.All()
	header := slices.Concat([]string{"name", "demangled", "target", "source", "variant"}, mapped(all, metrics.Metric.String), []string{"ambiguous", "occupancy_estimated"})
	return writeCSV(w, header, func(write func(...string)) {
		writeEach(write, len(kernels), func(i int) []string {
			k := &kernels[i]
			names := mapped([]string{k.Name, enums.Full(k.Name), k.Target, k.Source, k.Variant}, csvText)
			figures := mapped(all, func(m metrics.Metric) string { return plainFigure(k, m) })
			return slices.Concat(names, figures, []string{strconv.FormatBool(k.Ambiguous()), strconv.FormatBool(k.OccupancyEstimated)})
		})
	})
}

// plainFigure spells a figure for programs, and is empty if that is unknown.
func plainFigure(k *metrics.Kernel, m metrics.Metric) string {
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

// CSV writes one record for each broken rule of a check, or each change of a diff.
func (j *Judged) CSV(w io.Writer) error {
	if j.Diff != nil {
		return j.diffCSV(w)
	}
	header := []string{"status", "name", "demangled", "target", "source", "rule", "value", "limit", "count", "detail", "variant", "file"}
	holders := j.byBreach()
	return writeCSV(w, header, func(write func(...string)) {
		writeEach(write, len(j.Check.Findings), func(i int) []string {
			f, value := &j.Check.Findings[i], ""
			if least, most := f.Bounds(); least == most {
				value = strconv.Itoa(least)
			}
			k := f.Kernel
			return []string{
				f.Status.String(), csvText(k.Name), csvText(j.Enums.Full(k.Name)), csvText(k.Target), csvText(holders[f].Source),
				f.Rule.String(), value, strconv.Itoa(f.Rule.Limit), strconv.Itoa(f.Count), csvText(FindingStory(j.Check, f)), csvText(k.Variant), csvText(gate.FileOf(k)),
			}
		})
	})
}

func (j *Judged) diffCSV(w io.Writer) error {
	header := []string{"kind", "name", "base_name", "demangled", "target", "subject", "fails", "count", "detail", "variant"}
	for _, m := range metrics.All() {
		header = append(header, "base_"+m.String(), "head_"+m.String())
	}
	fails := func(level finding.Level) string { return strconv.FormatBool(level == finding.Error) }
	return writeCSV(w, append(header, "source", "file"), func(write func(...string)) {
		writeEach(write, len(j.Findings), func(i int) []string {
			f := j.Findings[i]
			c, k, nothing := f.Change, f.Kernel, &metrics.Kernel{}
			base, head := cmp.Or(c.Base, nothing), cmp.Or(c.Head, nothing)
			record := []string{string(c.Kind), k.Name, base.Name, j.Enums.Full(k.Name), f.Target, "kernel", fails(f.Level), strconv.Itoa(c.Count), ChangeText(j.Diff, c), k.Variant}
			for _, m := range metrics.All() {
				record = append(record, plainFigure(base, m), plainFigure(head, m))
			}
			return mapped(append(record, f.Source, gate.FileOf(k)), csvText)
		})
		for _, a := range j.Asides {
			var kind, variant string
			n := j.aside(a)
			if a.Timing != nil {
				kind, variant = string(a.Timing.Kind), a.Timing.Head.Variant
			} else {
				kind, n.text = string(a.Test.Kind), n.text+j.tierNote(" (%s)", a.Test)
			}
			write(mapped([]string{kind, n.title, "", "", n.target, n.kind.Name, fails(a.Level), "1", n.text, variant}, csvText)...)
		}
	})
}
