// Package testsummary sums up test results: what failed, what matters, and which kernels
// were behind it. It keeps only what a summary shows, so any number of tests fits.
package testsummary

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// A Summary is filled by Add, and then by Finish.
type Summary struct {
	junit.Counts
	ByTier     map[junit.Tier]*junit.Counts
	Red, Flaky []junit.Test
	Slowest    []junit.Test // at most MostSlow, the slowest first
	MostSlow   int
	Gaps       []metrics.Gap
	Warnings   []string

	// All, if not nil, gets every test.
	All *Store
	// Kernels is not nil once JoinKernels has run.
	Kernels *KernelJoin

	cutOutputs int
	launched   map[string]bool
}

// Add counts t, and keeps a copy if the summary shows it.
func (s *Summary) Add(t *junit.Test) {
	if s.ByTier == nil {
		s.ByTier, s.launched = map[junit.Tier]*junit.Counts{}, map[string]bool{}
	}
	tier := cmp.Or(t.Tier, junit.Unmeasured)
	if s.ByTier[tier] == nil {
		s.ByTier[tier] = new(junit.Counts)
	}
	s.Counts.Add(t)
	s.ByTier[tier].Add(t)
	if t.Outcome.IsRed() {
		s.Red = append(s.Red, *t)
	}
	if t.Flaky {
		s.Flaky = append(s.Flaky, *t)
	}
	if n := len(s.Slowest); t.Seconds > 0 && s.MostSlow > 0 && (n < s.MostSlow || t.Seconds > s.Slowest[n-1].Seconds) {
		at := sort.Search(n, func(i int) bool { return s.Slowest[i].Seconds < t.Seconds })
		s.Slowest = slices.Insert(s.Slowest, at, *t)[:min(n+1, s.MostSlow)]
	}
	for _, name := range t.Kernels {
		s.launched[name] = true
	}
	if slices.Contains(t.Evidence, junit.OutputCut) {
		s.cutOutputs++
	}
	if s.All != nil {
		s.All.add(t)
	}
}

// Finish takes in the runner's exit status, and orders the failures by tier.
func (s *Summary) Finish(runnerStatus int) {
	if runnerStatus != 0 && s.Counts.Red() == 0 {
		s.Add(&junit.Test{
			Name: "(runner)", Outcome: junit.Failed, Seconds: -1, Count: 1, Tier: junit.Harness,
			Message: fmt.Sprintf("the runner exited with status %d, and its report shows no failure", runnerStatus),
		})
	}
	if s.Counts[junit.Passed]+s.Counts.Red() == 0 && len(s.Gaps) == 0 {
		s.Gaps = append(s.Gaps, metrics.Gap{Cause: "no test ran", Cure: "check the runner's filter, and why tests were skipped"})
	}
	rank := func(t *junit.Test) int { return slices.Index(junit.Tiers(), cmp.Or(t.Tier, junit.Unmeasured)) }
	slices.SortStableFunc(s.Red, func(a, b junit.Test) int { return rank(&a) - rank(&b) })
}

// Verdict is a failure if any test is red, and unknown if results may be missing.
func (s *Summary) Verdict() rule.Status {
	switch {
	case s.Counts.Red() > 0:
		return rule.Fail
	case len(s.Gaps) > 0:
		return rule.Unknown
	}
	return rule.Pass
}

// HasTiers reports whether anything is known of any test's relevance.
func (s *Summary) HasTiers() bool {
	return len(s.ByTier) > 1 || len(s.ByTier) == 1 && s.ByTier[junit.Unmeasured] == nil
}

// Count counts the outcomes of tests that are all in memory.
func Count(tests []junit.Test) (counts junit.Counts) {
	for i := range tests {
		counts.Add(&tests[i])
	}
	return counts
}
