package render

import (
	"fmt"
	"time"

	"github.com/spillstat/spillstat/diff"
)

func speed(c *diff.TimingChange) string {
	ratio, word := c.Ratio(), "slower"
	if c.Kind == diff.Improved {
		ratio, word = 1/ratio, "faster"
	}
	text := fmt.Sprintf("%.1f times %s", ratio, word)
	if ratio < 1.5 {
		text = fmt.Sprintf("%.2f times %s", ratio, word)
	}
	if c.Head.OnCPU {
		text += " on a CPU"
	}
	return text
}

// TimingText says how a timing moved.
func TimingText(c *diff.TimingChange) string {
	text := speed(c) + ": " + Seconds(c.Base.Median) + arrow + Seconds(c.Head.Median) + ", noise " + Seconds(c.Base.Spread+c.Head.Spread)
	if c.Head.Device != "" {
		text += ", " + c.Head.Device
	}
	return text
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
