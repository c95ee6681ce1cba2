package render

import (
	"io"

	"github.com/spillstat/spillstat/metrics"
)

// Problems writes warnings and gaps, for standard error. Gaps in a row that
// share a cure get it once.
func Problems(w io.Writer, warnings []string, gaps []metrics.Gap, style Style) {
	for _, warning := range warnings {
		style.hang(w, span{"warning: ", yellow}, span{text: warning})
	}
	for i, gap := range gaps {
		style.hang(w, span{"error: ", red}, span{text: gap.Error()})
		if gap.Cure != "" && (i+1 == len(gaps) || gaps[i+1].Cure != gap.Cure) {
			style.hang(w, span{text: "  hint: "}, span{text: gap.Cure})
		}
	}
}
