package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// SummaryMarkdown writes test results for a pull request or a step summary.
func SummaryMarkdown(w io.Writer, s *testsummary.Summary) error {
	out := bufio.NewWriter(w)
	word, _ := statusWord(s.Verdict())
	fmt.Fprintf(out, "### %s: %s\n", word, TestCounts(s.Counts))
	for _, gap := range s.Gaps {
		fmt.Fprintf(out, "\n> Missing evidence: %s\n", markdownText(gap.Error()))
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(out, "\n> Warning: %s\n", markdownText(warning))
	}
	if s.HasTiers() {
		fmt.Fprint(out, "\n| Tier | Passed | Failed | Errored | Skipped |\n|---|--:|--:|--:|--:|\n")
		eachTier(s, func(tier junit.Tier, c junit.Counts) {
			fmt.Fprintf(out, "| %s | %d | %d | %d | %d |\n", tier, c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped])
		})
	}

	section := func(heading string, n int, item func(i int)) {
		if n > 0 {
			fmt.Fprintf(out, "\n**%s**\n\n", heading)
		}
		for i := range min(n, mostRed) {
			item(i)
		}
		andMore(out, "- and %d more\n", n-mostRed)
	}
	section("Failures", len(s.Red), func(i int) {
		t := &s.Red[i]
		fmt.Fprintf(out, "- %s %s", code(title(t)), t.Outcome)
		if s.HasTiers() {
			fmt.Fprintf(out, " (%s)", cmp.Or(t.Tier, junit.Unmeasured))
		}
		fmt.Fprintln(out)
		for _, line := range firstLines(t.Message) {
			fmt.Fprintf(out, "  - %s\n", code(line))
		}
		list, more := launches(t, s.Kernels)
		for _, l := range list {
			fmt.Fprintf(out, "  - launched %s: %s\n", code(l.name), markdownText(l.spills))
		}
		andMore(out, "  - and %d more kernels\n", more)
	})
	section("Flaky", len(s.Flaky), func(i int) { fmt.Fprintf(out, "- %s\n", code(title(&s.Flaky[i]))) })
	section("Slowest", len(s.Slowest), func(i int) { fmt.Fprintf(out, "- %s: %.3f s\n", code(title(&s.Slowest[i])), s.Slowest[i].Seconds) })
	if join := s.Kernels; join != nil {
		section("Spilling kernels that no test launched", len(join.Unlaunched), func(i int) {
			fmt.Fprintf(out, "- %s: %s\n", code(join.Enums.Short(join.Unlaunched[i].Name)), markdownText(spillText(join.Unlaunched[i])))
		})
	}
	return out.Flush()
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
	eachTier(s, func(tier junit.Tier, c junit.Counts) {
		tiers[tier] = countsJSON{c[junit.Passed], c[junit.Failed], c[junit.Errored], c[junit.Skipped]}
	})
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
			l := launchJSON{names[i], []spillJSON{}}
			for _, k := range join.ByLaunch[l.Name] {
				l.Kernels = append(l.Kernels, spills(k))
			}
			return l
		})
		doc.Array("unlaunched", len(join.Unlaunched), func(i int) any { return spills(join.Unlaunched[i]) })
	} else {
		doc.Field("launched", nil)
		doc.Field("unlaunched", nil)
	}
	return doc.Close(s.Gaps, s.Warnings)
}
