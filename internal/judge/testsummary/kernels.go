package testsummary

import (
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A KernelJoin ties the names that tests launched to the kernels of a build.
type KernelJoin struct {
	// ByLaunch has the kernels of each name, the worst first. A name that is not in the
	// build has none.
	ByLaunch map[string][]*metrics.Kernel
	// Unlaunched are the kernels that spill, and that no test was seen to launch. Known
	// is false, and the list empty, if no test shows any launch.
	Unlaunched []*metrics.Kernel
	Known      bool
	Enums      *demangle.Enums
}

// JoinKernels joins the tests so far to a build.
func (s *Summary) JoinKernels(build *report.Report) {
	s.Gaps, s.Warnings = append(s.Gaps, build.Gaps...), append(s.Warnings, build.Warnings...)
	if s.cutOutputs > 0 {
		s.Warnings = append(s.Warnings, "CTest cut the output of "+phrase.Count(s.cutOutputs, "test")+
			", so more kernels may have been launched; raise --test-output-size-passed and --test-output-size-failed")
	}
	join := &KernelJoin{ByLaunch: map[string][]*metrics.Kernel{}, Known: len(s.launched) > 0, Enums: build.Enums}
	s.Kernels = join
	if !join.Known {
		s.Warnings = append(s.Warnings, "no test shows a launch, so which kernels ran is unknown; run the tests with AMD_LOG_LEVEL=3, and keep their output in the report")
		return
	}

	kernels := listing.New(build, listing.Query{}).Shown
	bySpelling := map[string][]*metrics.Kernel{}
	for i, spellings := range parallel.Map(len(kernels), func(i int) []string { return spellingsOf(kernels[i].Name) }) {
		for _, spelling := range spellings {
			bySpelling[spelling] = append(bySpelling[spelling], &kernels[i])
		}
	}
	reached := map[*metrics.Kernel]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.launched)) {
		matches := bySpelling[symbol.Bare(symbol.Trim(name))]
		if matches == nil { // demanglers spell some parameters differently
			matches = bySpelling[withoutParameters(symbol.Bare(name))]
		}
		join.ByLaunch[name] = matches
		for _, k := range matches {
			reached[k] = true
		}
	}
	for i := range kernels {
		if k := &kernels[i]; rule.Spills(k) && !reached[k] {
			join.Unlaunched = append(join.Unlaunched, k)
		}
	}
	join.Unlaunched = slices.CompactFunc(join.Unlaunched, func(a, b *metrics.Kernel) bool { return metrics.Compare(a, b) == 0 })
}

// spellingsOf returns the ways in which a runtime may log a symbol.
func spellingsOf(mangled string) []string {
	return slices.Compact([]string{symbol.Trim(mangled), symbol.Bare(demangle.Full(mangled)), symbol.Bare(demangle.Short(mangled))})
}

func withoutParameters(name string) string {
	depth := 0
	for i := len(name) - 1; i > 0 && strings.HasSuffix(name, ")"); i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			depth--
			if depth == 0 {
				return name[:i]
			}
		}
	}
	return name
}
