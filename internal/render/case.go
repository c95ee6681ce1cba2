package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// Case writes the result of one case of a manifest, with its timing if it has one.
func Case(w io.Writer, t *junit.Test, timing *report.Timing, style Style) error {
	const mostLines = 12
	label := map[junit.Outcome]string{
		junit.Passed: style.paint(green, "ok   "), junit.Skipped: style.paint(yellow, "skip "), junit.Failed: style.paint(red, "FAIL "), junit.Errored: style.paint(red, "ERROR"),
	}[t.Outcome]
	line := label + "  " + Text(title(t))
	if timing != nil {
		line += "  " + Seconds(timing.Median)
		if timing.Spread >= 0 {
			line += fmt.Sprintf(", spread %s in %d launches", Seconds(timing.Spread), timing.Samples)
		}
		if !timing.Converged {
			line += ", noisy"
		}
	}
	lines := strings.FieldsFunc(t.Message, func(r rune) bool { return r == '\n' })
	for _, text := range lines[:min(len(lines), mostLines)] {
		line += "\n       " + Text(brief(text))
	}
	if len(lines) > mostLines {
		line += fmt.Sprintf("\n       and %d more lines", len(lines)-mostLines)
	}
	_, err := fmt.Fprintln(w, line)
	return err
}

// Verdict writes a line such as "PASS: rest".
func Verdict(w io.Writer, verdict rule.Status, rest string, style Style) error {
	word, colour := statusWord(verdict)
	_, err := fmt.Fprintln(w, style.paint(colour, word+":"), Text(rest))
	return err
}

// RowOf returns the row for a result.
func RowOf(t *junit.Test) junit.Row {
	status := map[junit.Outcome]junit.Status{junit.Passed: junit.Green, junit.Skipped: junit.Check}[t.Outcome]
	return junit.Row{Group: t.Class, Subtest: t.Name, Status: cmp.Or(status, junit.Red), Message: t.Message, Tier: t.Tier}
}
