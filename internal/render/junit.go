package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// JUnit writes the result as a test report.
func (j *Judged) JUnit(w io.Writer) error { return junit.Write(w, j.Tests()) }

// Tests returns one test for each kernel and target, with its worst notice, and an errored
// one for each gap. A result with neither gives one passing test, never an empty report.
func (j *Judged) Tests() (tests []junit.Test) {
	suite := "spillstat " + j.Command()
	add := func(class, name string, outcome junit.Outcome, message string, tier junit.Tier) {
		tests = append(tests, junit.Test{Suite: suite, Class: class, Name: name, Outcome: outcome, Message: message, Seconds: -1, Count: 1, Tier: tier})
	}
	type key struct{ class, name string }
	seen := map[key]bool{}
	notices := append(j.notices(finding.Note), j.passed()...)
	names := parallel.Map(len(notices), func(i int) string { return demangle.Full(notices[i].symbol) })
	for i, n := range notices {
		k, tier := key{n.kind.Name, n.heading()}, junit.Unmeasured
		if n.symbol != "" {
			name := WithVariant(strings.TrimPrefix(names[i], "void "), n.variant)
			k, tier = key{strings.TrimSuffix("kernels."+n.target, "."), name}, junit.Compiler
		}
		if seen[k] {
			continue
		}
		outcome := map[finding.Level]junit.Outcome{finding.Error: junit.Failed, finding.Unknown: junit.Errored, finding.Accepted: junit.Skipped}[n.level]
		if outcome == junit.Passed && (n.symbol == "" || n.card != nil && n.card.Change != nil && n.card.Change.Head == nil) {
			continue // a test or a kernel that vanished, say, must not become one that passes
		}
		seen[k] = true
		if n.card != nil && n.source != "" {
			n.text += ", at " + n.card.Place()
		}
		add(k.class, k.name, outcome, strings.Join(append([]string{n.text}, n.nextSteps()...), "\n"), tier)
	}
	slices.SortFunc(tests, func(a, b junit.Test) int {
		return cmp.Or(cmp.Compare(b.Outcome, a.Outcome), strings.Compare(a.Class, b.Class), strings.Compare(a.Name, b.Name))
	})
	tests = append(tests, GapTests(suite, j.Gaps)...)
	if !slices.ContainsFunc(tests, func(t junit.Test) bool { return t.Outcome != junit.Skipped }) {
		add("verdict", j.Command(), junit.Passed, "", junit.Harness)
	}
	return tests
}

// passed returns a notice for each kernel that passes a check.
func (j *Judged) passed() (all []notice) {
	for i := 0; j.Check != nil && i < len(j.Check.Statuses); i++ {
		if k := &j.Check.Build.Kernels[i]; j.Check.Statuses[i] == rule.Pass {
			all = append(all, notice{kind: gate.KernelChange, symbol: k.Name, variant: k.Variant, target: k.Target})
		}
	}
	return all
}

// GapTests returns an errored test for each gap, so that a report with one cannot read as green.
func GapTests(suite string, gaps []metrics.Gap) (tests []junit.Test) {
	for i, gap := range gaps {
		tests = append(tests, junit.Test{
			Suite: suite, Class: "setup", Name: fmt.Sprint("missing-evidence-", i+1),
			Outcome: junit.Errored, Message: gapText(gap), Seconds: -1, Count: 1, Tier: junit.Harness,
		})
	}
	return tests
}
