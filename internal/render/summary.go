package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// mostRed bounds the failures in a summary for people. JSON has them all.
const mostRed = 100

// TestCounts returns a phrase such as "9 tests: 3 passed, 3 failed, 1 errored, 2 skipped".
func TestCounts(c junit.Counts) string {
	return fmt.Sprintf("%s: %d passed, %d failed, %d errored, %d skipped",
		phrase.Count(c.Total(), "test"), c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped])
}

func title(t *junit.Test) string {
	text := t.Title()
	if t.Count > 1 {
		text += fmt.Sprintf(" (%d tests)", t.Count)
	}
	if t.Device != "" {
		text += " on " + t.Device
	}
	return text
}

// firstLines returns the start of a message.
func firstLines(message string) (lines []string) {
	const mostLines, mostColumns = 3, 200
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if line != "" && len(lines) < mostLines {
			lines = append(lines, cutMiddle(Text(line), mostColumns))
		}
	}
	return lines
}

func spillText(k *metrics.Kernel) string {
	m := rule.SpillMetric(k)
	text := withUnit(FigureOf(k, m), m.Info().Unit)
	if k.Target != "" {
		text += " on " + k.Target
	}
	return text
}

// A launch is a kernel's readable name, and what is known of its spills.
type launch struct{ name, spills string }

// launches lists those of a test, the spilling ones first.
func launches(t *junit.Test, join *testsummary.KernelJoin) (list []launch, more int) {
	if join == nil {
		return nil, 0
	}
	var clean []launch
	for _, name := range t.Kernels {
		switch kernels := join.ByLaunch[name]; {
		case len(kernels) == 0:
			clean = append(clean, launch{join.Enums.Short(name), "not in the build"})
		case rule.Spills(kernels[0]):
			list = append(list, launch{join.Enums.Short(kernels[0].Name), spillText(kernels[0])})
		default:
			clean = append(clean, launch{join.Enums.Short(kernels[0].Name), spillText(kernels[0])})
		}
	}
	list = append(list, clean...)
	return list[:min(len(list), mostListed)], max(len(list)-mostListed, 0)
}

func eachTier(s *testsummary.Summary, row func(tier junit.Tier, c junit.Counts)) {
	for _, tier := range junit.Tiers() {
		if c := s.ByTier[tier]; c != nil {
			row(tier, *c)
		}
	}
}

func andMore(w io.Writer, format string, more int) {
	if more > 0 {
		fmt.Fprintf(w, format, more)
	}
}

// Summary writes test results for a terminal, the verdict last.
func Summary(w io.Writer, s *testsummary.Summary, style Style) error {
	out := bufio.NewWriter(w)
	for _, t := range s.Red[:min(len(s.Red), mostRed)] {
		line := style.paint(red, strings.ToUpper(t.Outcome.String())) + "  " + Text(title(&t))
		if s.HasTiers() {
			line += fmt.Sprintf("  [%s]", cmp.Or(t.Tier, junit.Unmeasured))
		}
		fmt.Fprintln(out, line)
		for _, line := range firstLines(t.Message) {
			fmt.Fprintln(out, "      "+line)
		}
		list, more := launches(&t, s.Kernels)
		for _, l := range list {
			fmt.Fprintln(out, Text("      launched "+l.name+": "+l.spills))
		}
		andMore(out, "      and %d more kernels\n", more)
	}
	andMore(out, "and %d more; --format json lists them all\n", len(s.Red)-mostRed)
	if len(s.Red) > 0 {
		fmt.Fprintln(out)
	}

	section := func(heading string, n, most int, line func(i int) string) {
		if n == 0 {
			return
		}
		fmt.Fprintln(out, heading)
		for i := range min(n, most) {
			fmt.Fprintln(out, "  "+Text(line(i)))
		}
		andMore(out, "  and %d more\n", n-most)
		fmt.Fprintln(out)
	}
	section("Flaky:", len(s.Flaky), mostRed, func(i int) string { return title(&s.Flaky[i]) })
	section("Slowest:", len(s.Slowest), len(s.Slowest), func(i int) string { return fmt.Sprintf("%8.3f s  %s", s.Slowest[i].Seconds, title(&s.Slowest[i])) })
	if join := s.Kernels; join != nil {
		section("Spilling kernels that no test launched:", len(join.Unlaunched), mostRed, func(i int) string {
			return join.Enums.Short(join.Unlaunched[i].Name) + ": " + spillText(join.Unlaunched[i])
		})
	}
	if s.HasTiers() {
		columns := [][]string{nil, nil, nil, nil, nil}
		eachTier(s, func(tier junit.Tier, c junit.Counts) {
			for i, cell := range []any{c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped], tier} {
				columns[i] = append(columns[i], fmt.Sprint(cell))
			}
		})
		var table []column
		for i, heading := range []string{"PASSED", "FAILED", "ERRORED", "SKIPPED", "TIER"} {
			table = append(table, newColumn(heading, columns[i]))
		}
		if err := drawTable(out, table, 2); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	word, colour := statusWord(s.Verdict())
	fmt.Fprintln(out, style.paint(colour, word+":"), TestCounts(s.Counts))
	return out.Flush()
}
