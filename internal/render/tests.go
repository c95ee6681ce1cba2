package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file words the results of tests.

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
	return text + prefixed(" on ", t.Device)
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

// spills names a kernel, and says what is known of its spills.
func spills(k *metrics.Kernel, enums *demangle.Enums) Item {
	m := rule.SpillMetric(k)
	return Item{Name: enums.Short(k.Name), Text: withUnit(FigureOf(k, m), m.Info().Unit) + prefixed(" on ", k.Target)}
}

// launches lists the first kernels of a test, the spilling ones first.
func launches(t *junit.Test, join *testsummary.KernelJoin) (all []Item) {
	if join == nil {
		return nil
	}
	var clean []Item
	for _, name := range t.Kernels {
		switch kernels := join.ByLaunch[name]; {
		case len(kernels) == 0:
			clean = append(clean, Item{Name: join.Enums.Short(name), Text: "not in the build"})
		case rule.Spills(kernels[0]):
			all = append(all, spills(kernels[0], join.Enums))
		default:
			clean = append(clean, spills(kernels[0], join.Enums))
		}
	}
	all = append(all, clean...)
	for i := range all {
		all[i].Label = "launched "
	}
	if more := len(all) - mostListed; more > 0 {
		return append(all[:mostListed], Item{Text: "and " + phrase.Count(more, "more kernel")})
	}
	return all
}

// Summary tells test results: the failures, what else stands out, and the counts of each tier.
func Summary(s *testsummary.Summary) *Document {
	d := newDocument(s.Verdict(), TestCounts(s.Counts), s.Gaps, s.Warnings)
	d.hint = "--format json lists every test"
	d.add(&list{title: "Failures", count: len(s.Red), most: mostRed, mixed: true, indent: len("FAIL  "), item: func(i int) Item {
		t := &s.Red[i]
		it := Item{Label: strings.ToUpper(t.Outcome.String()), Tone: Bad, Name: title(t)}
		if s.HasTiers() {
			it.Text = fmt.Sprintf("[%s]", cmp.Or(t.Tier, junit.Unmeasured))
		}
		it.Details = append(mapped(firstLines(t.Message), func(line string) Item { return Item{Name: line} }), launches(t, s.Kernels)...)
		return it
	}})
	section := func(title string, count, most int, item func(i int) Item) {
		d.add(&list{title: title, count: count, most: most, item: item, headed: true, mixed: true, indent: 2})
	}
	section("Flaky", len(s.Flaky), mostRed, func(i int) Item { return Item{Name: title(&s.Flaky[i])} })
	section("Slowest", len(s.Slowest), len(s.Slowest), func(i int) Item {
		return Item{Label: fmt.Sprintf("%10.3f s", s.Slowest[i].Seconds), Name: title(&s.Slowest[i])}
	})
	if join := s.Kernels; join != nil {
		section("Spilling kernels that no test launched", len(join.Unlaunched), mostRed, func(i int) Item { return spills(join.Unlaunched[i], join.Enums) })
	}
	tiers := Grid{Headings: []string{"PASSED", "FAILED", "ERRORED", "SKIPPED", "TIER"}}
	for _, tier := range junit.Tiers() {
		if c := s.ByTier[tier]; c != nil && s.HasTiers() {
			tiers.Rows = append(tiers.Rows, GridRow{Figures: numbers(c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped]), Subject: string(tier)})
		}
	}
	d.add(tiers)
	return d
}

type countsJSON struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	Skipped int `json:"skipped"`
}

type spillJSON struct {
	Name       string  `json:"name"`
	Demangled  string  `json:"demangled"`
	Target     *string `json:"target"`
	VGPRSpill  *int    `json:"vgpr_spill"`
	SpillBytes *int    `json:"spill_bytes"`
}

type launchJSON struct {
	Name    string      `json:"name"`
	Kernels []spillJSON `json:"kernels"`
}

// SummaryJSON writes the counts and every test. s.All must be set.
func SummaryJSON(w io.Writer, s *testsummary.Summary) error {
	doc := jsondoc.New(w)
	doc.Field("verdict", s.Verdict().String())
	for _, outcome := range []junit.Outcome{junit.Passed, junit.Failed, junit.Errored, junit.Skipped} {
		doc.Field(outcome.String(), s.Counts[outcome])
	}
	tiers := map[junit.Tier]countsJSON{}
	for tier, c := range s.ByTier {
		tiers[tier] = countsJSON{c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped]}
	}
	doc.Field("tiers", tiers)
	n, next := s.All.Each()
	doc.Array("tests", n, func(int) any { return next() })

	if join := s.Kernels; join != nil && join.Known {
		spills := func(k *metrics.Kernel) spillJSON {
			known := func(m metrics.Metric) *int {
				if figure, ok := k.Get(m); ok {
					return &figure
				}
				return nil
			}
			return spillJSON{k.Name, join.Enums.Full(k.Name), jsondoc.OrNull(k.Target), known(metrics.VGPRSpill), known(metrics.SpillBytes)}
		}
		names := slices.Sorted(maps.Keys(join.ByLaunch))
		doc.Array("launched", len(names), func(i int) any {
			return launchJSON{names[i], mapped(join.ByLaunch[names[i]], spills)}
		})
		doc.Array("unlaunched", len(join.Unlaunched), func(i int) any { return spills(join.Unlaunched[i]) })
	} else {
		doc.Field("launched", nil)
		doc.Field("unlaunched", nil)
	}
	return doc.Close(s.Gaps, s.Warnings)
}

// Case writes the result of one case of a manifest, with its timing if it has one.
func Case(w io.Writer, t *junit.Test, timing *report.Timing, style Style) error {
	const mostLines = 12
	label := map[junit.Outcome]string{
		junit.Passed: style.paint(Good, "ok   "), junit.Skipped: style.paint(Doubt, "skip "), junit.Failed: style.paint(Bad, "FAIL "), junit.Errored: style.paint(Bad, "ERROR"),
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
	return newDocument(verdict, rest, nil, nil).End(w, style)
}

// RowOf returns the row for a result.
func RowOf(t *junit.Test) junit.Row {
	status := map[junit.Outcome]junit.Status{junit.Passed: junit.Green, junit.Skipped: junit.Check}[t.Outcome]
	return junit.Row{Group: t.Class, Subtest: t.Name, Status: cmp.Or(status, junit.Red), Message: t.Message, Tier: t.Tier}
}
