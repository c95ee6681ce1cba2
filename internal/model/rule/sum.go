package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
)

// A Sum is one or more distinct metrics.
type Sum []metrics.Metric

// ParseSum reads metric names joined by "+".
func ParseSum(text string) (Sum, error) {
	var s Sum
	for name := range strings.SplitSeq(text, "+") {
		name = strings.TrimSpace(name)
		m, ok := metrics.Lookup(name)
		if !ok {
			return nil, unknownMetric(name)
		}
		if slices.Contains(s, m) {
			return nil, fmt.Errorf("%s is in the sum twice", m)
		}
		s = append(s, m)
	}
	return s, nil
}

func unknownMetric(name string) error {
	var names []string
	for _, m := range metrics.All() {
		names = append(names, m.String())
		if alias := m.Info().Alias; alias != "" {
			names = append(names, alias)
		}
	}
	hint := phrase.Hint(name, names)
	if hint == "" {
		hint = "; the metrics are " + strings.Join(names, ", ")
	}
	return fmt.Errorf("unknown metric %q%s", name, hint)
}

func (s Sum) String() string {
	names := make([]string, len(s))
	for i, m := range s {
		names[i] = m.String()
	}
	return strings.Join(names, "+")
}

// Bounds returns the least and the most that the sum can be for k. If a term has
// no upper bound, most is [metrics.Unbounded].
func (s Sum) Bounds(k *metrics.Kernel) (least, most int) {
	var lows, highs int64
	for _, m := range s {
		low, high := k.Implied(m)
		lows, highs = lows+int64(low), highs+int64(high)
	}
	return int(min(lows, metrics.Unbounded)), int(min(highs, metrics.Unbounded))
}

// Lacking returns the first term of which k has no figure, candidates or range.
func (s Sum) Lacking(k *metrics.Kernel) (metrics.Metric, bool) {
	for _, m := range s {
		if k.Lacks(m) {
			return m, true
		}
	}
	return 0, false
}
