// Package diff compares two reports: what did a change, or a new compiler, do to the
// kernels, the tests and the timings?
//
// Kernels match by name and target, and then by identity, so a changed signature is
// one change. Namesakes match as a set. A log, which names no target, matches a binary
// where only one target fits. A figure that only one side knows is never a change,
// and is a gap if it may hide a harm.
//
// The package ranks, and does not judge: what fails a build is the caller's choice.
package diff

import (
	"slices"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Kind says what became of a kernel or a timing.
type Kind string

// The kinds, in the order in which a [Result] lists them.
const (
	Regressed Kind = "regressed"
	Added     Kind = "added"
	Improved  Kind = "improved"
	Changed   Kind = "changed" // a figure, the name or the code changed, with no harm or gain
	Removed   Kind = "removed"
)

// Kinds returns the kinds, in the order in which a [Result] lists them.
func Kinds() []Kind { return []Kind{Regressed, Added, Improved, Changed, Removed} }

// A Result is the difference from a base to a head. It points into both reports.
type Result struct {
	Changes   []Change // by kind, and the gravest first
	Unchanged int      // kernels
	// Unlisted has those of the unchanged kernels that a rule may judge otherwise than before:
	// their registers moved within a threshold, or one side gives a figure less exactly.
	Unlisted []Change
	Totals   []Total // for each metric that some kernel has on both sides
	// These count the kernels of which a side is [metrics.Kernel.Undecoded], so that their
	// scratch traffic, or their digests, were not compared.
	Undecoded, Undigested int
	// Unmixed counts the kernels whose code may differ and is not judged for the harms that spill
	// nothing: a side was stored by an older release, or its target is not decoded.
	Unmixed int

	// FromLogs says that a side of some kernels is a log, which holds no instructions and no launch.
	// Unshown has the other metrics that can do harm and that a side gives for no kernel at all.
	// Neither is a gap, since such an input never shows more.
	FromLogs bool
	Unshown  []metrics.Metric

	Tests          []TestChange
	TestsUnchanged int
	HasTiers       bool // some test of either side has evidence of its tier

	Timings          []TimingChange
	TimingsUnchanged int

	Moves []Move // in provenance

	// Partial says that the head lacks many kernels or tests of the base, as after a
	// cached build. Disjoint says that the two have nothing in common. Each has a gap.
	Partial, Disjoint bool
	Gaps              []metrics.Gap // with any, a regression may have gone unseen
	Warnings          []string
}

// Count returns the number of kernels of a kind.
func (r *Result) Count(kind Kind) (n int) {
	for i := range r.Changes {
		if r.Changes[i].Kind == kind {
			n += r.Changes[i].Count
		}
	}
	return n
}

// A Total sums one metric over the kernels that have it on both sides. So kernels
// that are added or missing never move it.
type Total struct {
	Metric        metrics.Metric
	Kernels       int
	Before, After int64
	Helped, Hurt  int // kernels
	// A sum is only a lower bound if one of its figures is: a range, or the scratch of a kernel
	// with a dynamic stack.
	BeforeIsLeast, AfterIsLeast bool
}

// Options say how much may move unremarked. Start from [Defaults].
type Options struct {
	// Thresholds make a kernel only [Changed] when its metric moves by no more. If only metrics that
	// do no harm moved, and each within its threshold, the kernel is unchanged.
	Thresholds map[metrics.Metric]Threshold
	// Time is the share by which a timing must move, besides exceeding its noise.
	Time float64
	// Missing is the share of the base's kernels, or tests, that a whole head may lack.
	Missing float64
}

// A Threshold tolerates a move of up to Amount, or of up to Share of the smaller figure.
type Threshold struct {
	Amount int
	Share  float64
}

// Defaults returns no thresholds for metrics, 5% for time, and 10% for what is missing.
func Defaults() Options { return Options{Time: 0.05, Missing: 0.10} }

// Compare compares with the default options.
func Compare(base, head *report.Report) *Result { return Defaults().Compare(base, head) }

// Compare returns what changed from base to head. Swapping them swaps [Regressed]
// with [Improved], and [Added] with [Removed]. But a kernel that trades vector spills against
// scratch or its traffic regresses both ways, and a gain that is not clear is only [Changed].
func (o Options) Compare(base, head *report.Report) *Result {
	c := comparison{Options: o, Result: &Result{Gaps: slices.Concat(base.Gaps, head.Gaps)}}
	for _, warning := range slices.Concat(base.Warnings, head.Warnings) {
		if !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
	c.provenance(base, head)
	kernels, tests, timings := c.kernels(base.Kernels, head.Kernels), c.tests(base.Tests, head.Tests), c.timings(base.Timings, head.Timings)
	c.linkTimings()
	c.coverage(base, head, kernels, tests, timings)
	return c.Result
}

type comparison struct {
	Options
	*Result
	unknownOpcodes int // kernels
}
