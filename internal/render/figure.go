package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spillstat/spillstat/metrics"
)

const unknownFigure = "?"

// figure spells out bounds briefly: "64", "<=64", "32..64", "16+" or "?".
func figure(least, most int) string {
	switch {
	case least == most:
		return strconv.Itoa(least)
	case most != metrics.Unbounded && least == 0:
		return fmt.Sprintf("<=%d", most)
	case most != metrics.Unbounded:
		return fmt.Sprintf("%d..%d", least, most)
	case least > 0:
		return fmt.Sprintf("%d+", least)
	}
	return unknownFigure
}

// inWords spells out bounds for a sentence, in which a unit follows.
func inWords(least, most int) string {
	switch {
	case least == most:
		return strconv.Itoa(least)
	case most != metrics.Unbounded && least == 0:
		return fmt.Sprint("at most ", most)
	case most != metrics.Unbounded:
		return fmt.Sprint(least, " to ", most)
	case least > 1:
		return fmt.Sprint("at least ", least)
	case least == 1:
		return "1 or more"
	}
	return "unknown"
}

// FigureOf is like figure, and also shows a known 0 that is only a lower bound,
// and an estimate as "~4".
func FigureOf(k *metrics.Kernel, m metrics.Metric) string {
	least, most := k.Bounds(m)
	if m == metrics.Occupancy && k.OccupancyIsMost() {
		return figure(0, most)
	}
	if m == metrics.Occupancy && k.OccupancyEstimated {
		return "~" + figure(least, most)
	}
	if _, known := k.Get(m); known && least != most {
		return fmt.Sprintf("%d+", least)
	}
	return figure(least, most)
}

var singularUnits = strings.NewReplacer("GPRs", "GPR", "registers", "register", "accesses", "access", "bytes", "byte", "waves", "wave", "warps", "warp")

// withUnit puts a metric's unit after a figure, in the singular if that is 1.
func withUnit(figure, unit string) string {
	if strings.TrimPrefix(figure, "~") == "1" {
		unit = singularUnits.Replace(unit)
	}
	return figure + " " + unit
}

// Seconds returns a time to three digits, such as "1.25 ms".
func Seconds(s float64) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"s", time.Second}, {"ms", time.Millisecond}, {"µs", time.Microsecond}} {
		if n := s / unit.size.Seconds(); n >= 999.5 {
			return fmt.Sprintf("%.0f %s", n, unit.name)
		} else if n >= 0.9995 {
			return fmt.Sprintf("%.3g %s", n, unit.name)
		}
	}
	return fmt.Sprintf("%.0f ns", s*1e9)
}
