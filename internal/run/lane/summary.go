//go:build linux

package lane

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
)

// Summarize writes the lanes, the tiers and the red rows. Every line starts with "#=", so
// that a reader of rows passes over it. own holds the rows that belong to no lane.
func Summarize(w io.Writer, results []*Result, own []junit.Test) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var total junit.Counts
	byTier := map[junit.Tier]junit.Counts{}
	var reds []string
	count := func(origin string, tests []junit.Test) (counts junit.Counts) {
		for i := range tests {
			t := &tests[i]
			tier := byTier[t.Tier]
			tier.Add(t)
			counts.Add(t)
			total.Add(t)
			byTier[t.Tier] = tier
			if t.Outcome.IsRed() {
				reds = append(reds, fmt.Sprintf("#= red\t%s\t%s%s\t%s\t%s\n", t.Tier, origin, t.Suite, safe(t.Class+"::"+t.Name), safe(shortLine(t.Message))))
			}
		}
		return counts
	}
	count("", own)
	for _, r := range results {
		origin := ""
		if r.Lane.Origin != "" {
			origin = safe(r.Lane.Origin) + " "
		}
		fmt.Fprintf(table, "#= lane\t%s%s\t%s, %.0f s\n", origin, r.Lane.Name, score(count(origin, r.Tests)), r.Seconds)
	}
	for _, tier := range junit.Tiers() {
		if counts := byTier[tier]; counts.Total() > 0 {
			fmt.Fprintf(table, "#= tier\t%s\t%s\n", tier, score(counts))
		}
	}
	fmt.Fprintf(table, "#= TOTAL\t\t%s\n", score(total))
	_ = table.Flush() // to memory
	fmt.Fprint(table, strings.Join(reds, ""))
	_ = table.Flush()
	_, err := io.WriteString(w, text.String())
	return err
}

func score(c junit.Counts) string {
	measured := c.Total() - c[junit.Skipped]
	text := fmt.Sprintf("%d / %d passed", c[junit.Passed], measured)
	switch {
	case measured == 0:
		text += fmt.Sprintf(" (%d not measured -- nothing certified)", c[junit.Skipped])
	case c[junit.Skipped] > 0:
		text += fmt.Sprintf(" (%d not measured)", c[junit.Skipped])
	}
	return text
}

func shortLine(message string) string {
	const most = 80
	line := phrase.FirstLine(message)
	if runes := []rune(line); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return line
}

// safe also keeps text from being taken for a row.
func safe(text string) string { return strings.ReplaceAll(render.Text(text), "|", "¦") }
