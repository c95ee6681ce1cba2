package render

import (
	"fmt"
	"io"

	"github.com/spillstat/spillstat/metrics"
)

// Problems writes warnings and gaps, for standard error. Gaps in a row that
// share a cure get it once.
func Problems(w io.Writer, warnings []string, gaps []metrics.Gap, style Style) {
	for _, warning := range warnings {
		fmt.Fprintf(w, "%s %s\n", style.paint(yellow, "warning:"), Text(warning))
	}
	for i, gap := range gaps {
		fmt.Fprintf(w, "%s %s\n", style.paint(red, "error:"), Text(gap.Error()))
		if gap.Cure != "" && (i+1 == len(gaps) || gaps[i+1].Cure != gap.Cure) {
			fmt.Fprintf(w, "  hint: %s\n", Text(gap.Cure))
		}
	}
}
