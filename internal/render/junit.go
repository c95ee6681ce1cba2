package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// JUnit writes the bulletin as a test report.
func (b *Bulletin) JUnit(w io.Writer) error { return junit.Write(w, b.Tests()) }

// Tests returns one test for each kernel and target, with its worst notice, and an errored
// one for each gap. A bulletin with neither gives one passing test, never an empty report.
func (b *Bulletin) Tests() (tests []junit.Test) {
	suite := "spillstat " + b.command
	add := func(class, name string, outcome junit.Outcome, message string, tier junit.Tier) {
		tests = append(tests, junit.Test{Suite: suite, Class: class, Name: name, Outcome: outcome, Message: message, Seconds: -1, Count: 1, Tier: tier})
	}
	type key struct{ class, name string }
	seen := map[key]bool{}
	for _, n := range slices.Concat(b.notices, b.passed()) {
		k, tier := key{n.rule, n.heading()}, junit.Unmeasured
		if n.symbol != "" {
			name := WithVariant(strings.TrimPrefix(demangle.Full(n.symbol), "void "), n.variant)
			k, tier = key{strings.TrimSuffix("kernels."+n.target, "."), name}, junit.Compiler
		}
		if seen[k] {
			continue
		}
		outcome := map[level]junit.Outcome{levelError: junit.Failed, levelUnknown: junit.Errored, levelAccepted: junit.Skipped}[n.level]
		if outcome == junit.Passed && (n.symbol == "" || n.gone) {
			continue // a test or a kernel that vanished, say, must not become one that passes
		}
		seen[k] = true
		lines := n.lines()
		if n.card != nil && n.source != "" {
			lines[0] += ", at " + n.card.Source()
		}
		add(k.class, k.name, outcome, strings.Join(lines, "\n"), tier)
	}
	slices.SortFunc(tests, func(a, b junit.Test) int {
		return cmp.Or(cmp.Compare(b.Outcome, a.Outcome), strings.Compare(a.Class, b.Class), strings.Compare(a.Name, b.Name))
	})
	tests = append(tests, GapTests(suite, b.gaps)...)
	if !slices.ContainsFunc(tests, func(t junit.Test) bool { return t.Outcome != junit.Skipped }) {
		add("verdict", b.command, junit.Passed, "", junit.Harness)
	}
	return tests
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
