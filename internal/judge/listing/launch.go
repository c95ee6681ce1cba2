package listing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// This file gives kernels the sizes of block and of shared memory that the user states.

// A Statement gives a figure to the kernels that match a pattern.
type Statement struct {
	Pattern string // as for [Matcher]; empty for all kernels
	Figure  int
}

// ParseStatement reads N or KERNEL=N, where N lies from least to most.
func ParseStatement(text string, least, most int) (Statement, error) {
	at := strings.LastIndex(text, "=")
	figure, err := strconv.Atoi(strings.TrimSpace(text[at+1:]))
	if err != nil || figure < least || figure > most || at == 0 {
		return Statement{}, fmt.Errorf("want N or KERNEL=N, with N from %d to %d", least, most)
	}
	return Statement{Pattern: text[:max(at, 0)], Figure: figure}, nil
}

// Launches is all that is stated. Of several statements that match a kernel, the last holds.
type Launches struct{ Threads, Shared []Statement }

// Apply states the launch of each kernel that a statement matches, and returns the patterns that match
// none. Triton's kernels keep what Triton recorded.
func (l Launches) Apply(kernels []metrics.Kernel, enums *demangle.Enums) (unmatched []string) {
	if l.Threads == nil && l.Shared == nil {
		return nil
	}
	stated := make([]metrics.Stated, len(kernels))
	for i := range kernels {
		stated[i] = kernels[i].Stated
	}
	each := func(statements []Statement, set func(s *metrics.Stated, figure int)) {
		for _, statement := range statements {
			matches, found := Matcher([]string{statement.Pattern}, enums), statement.Pattern == ""
			for i := range kernels {
				if k := &kernels[i]; !variant.IsJIT(k.Variant) && matches(k) {
					found = true
					set(&stated[i], statement.Figure)
				}
			}
			if !found && !slices.Contains(unmatched, statement.Pattern) {
				unmatched = append(unmatched, statement.Pattern)
			}
		}
	}
	each(l.Threads, func(s *metrics.Stated, threads int) { s.Threads = uint16(threads) })
	each(l.Shared, func(s *metrics.Stated, size int) { s.Shared, s.HasShared = uint32(size), true })
	for i := range kernels {
		kernels[i].State(stated[i])
	}
	return unmatched
}
