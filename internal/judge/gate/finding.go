package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Finding is a rule that a kernel breaks, or is not known to meet.
type Finding struct {
	Kernel *metrics.Kernel
	Rule   *rule.Rule
	Status rule.Status
	Count  int      // of equal kernels: one in a header recurs in every unit
	AlsoIn []string // the files that hold those, besides the one of Kernel

	ExcusedBy *Use      // if Ignored by a list
	Obstacle  *Obstacle // otherwise, if an entry comes close

	Before     *metrics.Kernel // the kernel in the baseline, if it is there and no list excuses it
	InBaseline bool            // Ignored, because it was as bad there
}

// Bounds returns the least and the most that the rule took its sum to be.
func (f *Finding) Bounds() (least, most int) { return f.Rule.Bounds(f.Kernel) }

// UpperBound reports whether the rule took the most that the VGPRs can be.
func (f *Finding) UpperBound() bool { return f.Rule.UsesUpperBound(f.Kernel) }

// Estimated reports whether the rule took an estimate of occupancy.
func (f *Finding) Estimated() bool { return f.Rule.UsesEstimate(f.Kernel) }

// Ambiguous reports whether a figure that the rule uses has several candidates.
func (f *Finding) Ambiguous() bool {
	return slices.ContainsFunc(f.Rule.Sum, func(m metrics.Metric) bool { return f.Kernel.Candidates(m) != nil })
}

// excess returns by how much the kernel certainly misses the limit.
func (f *Finding) excess() int {
	least, most := f.Bounds()
	if f.Rule.Min {
		return f.Rule.Limit - most
	}
	return least - f.Rule.Limit
}

// A doubt is why a rule cannot be decided.
type doubt struct {
	rule, cause, cure string
}

// CleanLogCure says how to get a log in which no kernel is ambiguous.
const CleanLogCure = "keep each compiler's output together: build with make -O, Ninja or one job, and link with -flto-partitions=1"

func doubtOf(f *Finding) doubt {
	name := f.Rule.String()
	if f.Rule.Sum.Undecoded(f.Kernel) || f.Before != nil && f.Rule.Sum.Undecoded(f.Before) {
		return doubt{name, "an older release stored the report without its instructions", metrics.StoreAgain}
	}
	if o := f.Obstacle; o != nil && o.Kind == TargetUnknown {
		return doubt{name, "an entry holds for one target only, and the log names none", "give the log's target with --target"}
	} else if o != nil && o.Kind == CeilingUnknown {
		return doubt{name, fmt.Sprintf("the input cannot decide the ceiling %s at %s", o.Ceiling, o.Use.Where()), "give an input with that figure, or change the ceiling"}
	}
	if m, lacks := f.Rule.Sum.Lacking(f.Kernel); lacks {
		return doubt{name, "the input gives no " + m.String(), m.String() + " is in " + m.Info().HeldBy}
	}
	if f.Rule.Perhaps && f.excess() > 0 {
		return doubt{name, "the rules differ by target, and the input names none", "give the log's target with --target, or check the binaries"}
	}
	if f.Ambiguous() {
		return doubt{name, "the figures are ambiguous, because several compilers printed at once", CleanLogCure}
	}
	if i := slices.IndexFunc(f.Rule.Sum, f.Kernel.HasRange); i >= 0 {
		m := f.Rule.Sum[i]
		if m.Info().Decoded {
			return doubt{name, m.String() + " is only bounded, as with a call or an access through a pointer", "spillstat explain says why; make the call direct, or add the kernel to an ignore list"}
		}
		if _, most := f.Kernel.Bounds(m); m == metrics.LDS && most == metrics.Unbounded {
			return doubt{name, "the input gives no exact lds", "give the whole folder of Triton's cache, with its metadata"}
		}
		if _, most := f.Kernel.Bounds(m); f.Kernel.IsNVIDIA() && most == metrics.Unbounded && m != metrics.Scratch {
			return doubt{name, "the input gives no exact " + m.String(), "give the log of ptxas -v (with -rdc, and of nvlink -v), or use --max scratch=BYTES"}
		}
		if m != metrics.Scratch {
			return doubt{name, "a binary only bounds " + m.String(), "give the build's log, which has the exact figure"}
		}
		if !f.Kernel.MayHaveDynamicStack() {
			return doubt{name, "the input gives no exact scratch", "give the linked binary, or the log of ptxas -v and nvlink -v"}
		}
	}
	return doubt{
		name, "with a dynamic stack, scratch is only a lower bound",
		"remove recursion and indirect calls, or add the kernel to an ignore list",
	}
}

// explain returns one gap for each reason that findings are unknown.
func explain(findings []Finding) []metrics.Gap {
	var doubts []doubt
	kernels := map[doubt]int{}
	for i := range findings {
		if f := &findings[i]; f.Status == rule.Unknown {
			d := doubtOf(f)
			if kernels[d] == 0 {
				doubts = append(doubts, d)
			}
			kernels[d] += f.Count
		}
	}
	var gaps []metrics.Gap
	for _, d := range doubts {
		cause := fmt.Sprintf("cannot tell whether %s %s: %s", phrase.Count(kernels[d], "{kernel meets|kernels meet}"), d.rule, d.cause)
		gaps = append(gaps, metrics.Gap{Cause: cause, Cure: d.cure})
	}
	return gaps
}

// A Background is what the outputs of a check or a diff need, besides the verdict, to tell an author
// what to do. None of it changes the verdict.
type Background struct {
	Given []rule.Rule // without the defaults
	Lists []*ignorelist.List
	Enums *demangle.Enums // for names
}

// FileOf returns the name of the file that holds a kernel, or "" if that is not known.
func FileOf(k *metrics.Kernel) string {
	if k.Origin == nil {
		return ""
	}
	return k.Origin.File
}
