package render

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/metrics"
)

// CSV writes one record for each kernel, with the fields of its JSON form. An
// unknown or ambiguous figure is empty.
func CSV(w io.Writer, kernels []metrics.Kernel, enums *demangle.Enums) error {
	out := csv.NewWriter(w)
	record := []string{"name", "demangled", "target", "source"}
	for _, m := range metrics.All() {
		record = append(record, m.String())
	}
	_ = out.Write(append(record, "ambiguous", "occupancy_estimated")) // Error reports every failure
	for i := range kernels {
		k := &kernels[i]
		record = append(record[:0], csvText(k.Name), csvText(enums.Full(k.Name)), csvText(k.Target), csvText(k.Source))
		for _, m := range metrics.All() {
			record = append(record, csvFigure(k, m))
		}
		_ = out.Write(append(record, strconv.FormatBool(k.Ambiguous()), strconv.FormatBool(k.OccupancyEstimated)))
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
