package gate

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Kind describes a kind of finding, and says in Markdown what to do about one. The advice for a
// single kernel is in its finding.
type Kind struct {
	Name, Description string
	Help              []string // paragraphs
}

const (
	cureScratch = "Run `spillstat explain INPUT KERNEL` to see the lines that touch scratch, and whether they lie in a loop. " +
		"The usual cures are a `__launch_bounds__` that fits the block, fewer live values, constant indexes into arrays, and inlined callees."
	cureMix       = "Run `spillstat explain INPUT KERNEL` on both builds, to see what each loop does."
	cureOccupancy = "`spillstat scan INPUT --filter KERNEL` shows under NEXT-WAVE how many registers or bytes of LDS must go."
	acceptRule    = "To accept the kernel, copy the line at the end of the result into an ignore list, and give your reason."
	acceptHarm    = "To accept the regression, copy the line at the end of the result into an ignore list, and give your reason."
)

// harms has a row for each harm of a diff. The row makes it a trigger of --fail-on, and a rule of SARIF.
var harms = []Kind{
	{string(diff.MoreInLoops), "A kernel makes more scratch accesses in its loops.", []string{cureScratch, acceptHarm}},
	{string(diff.NewSpill), "A kernel spills vector registers, and did not before.", []string{cureScratch, acceptHarm}},
	{string(diff.LostMatrix), "A kernel no longer uses matrix instructions where it did.", []string{cureMix, acceptHarm}},
	{string(diff.Serialized), "A kernel now waits for each wgmma before it starts the next.", []string{cureMix, acceptHarm}},
	{string(diff.NewFP64), "A kernel now computes in double precision where it did not.", []string{cureMix, acceptHarm}},
	{string(diff.Narrowed), "A kernel moves in narrow accesses what it moved in wide ones.", []string{cureMix, acceptHarm}},
	{string(diff.NewGeneric), "A kernel now uses flat or generic accesses where it named the address space.", []string{cureMix, acceptHarm}},
	{string(diff.MoreCopies), "A kernel spends more of a loop on moving values to and from AGPRs, lanes or shared memory.", []string{cureScratch, acceptHarm}},
	{string(diff.LostOccupancy), "Fewer waves of a kernel fit on a SIMD.", []string{cureOccupancy, acceptHarm}},
	{string(diff.MoreSpills), "A kernel spills more registers.", []string{cureScratch, acceptHarm}},
	{string(diff.MoreScratch), "A kernel needs more scratch memory.", []string{cureScratch, acceptHarm}},
}

// The kinds that are neither a harm nor a broken rule.
var (
	KernelChange    = &Kind{"kernel", "A kernel was added, removed or changed.", []string{"It is reported because `--fail-on` names such changes."}}
	TestChange      = &Kind{"test", "A test's result changed.", []string{"Run the test on the base and on the change. `--fail-on` says which changes fail the diff."}}
	TimingChange    = &Kind{"timing", "A case's time moved by more than its noise.", []string{"Time it again on an idle GPU. `--threshold time=PERCENT%` tolerates more."}}
	StaleEntry      = &Kind{"stale-entry", "An entry of an ignore list is of no use.", []string{"`spillstat ignore prune LIST INPUT` removes the entries that are not needed."}}
	MissingEvidence = &Kind{
		"missing-evidence", "Evidence is missing, so the build cannot pass.",
		[]string{"Some kernels may not have been checked. The result says what is missing, and how to get it."},
	}
)

func harmNames() (names []string) {
	for _, h := range harms {
		names = append(names, h.Name)
	}
	return names
}

// KindOf returns the kind of a finding about a kernel: its gravest harm, or else the rule that it
// breaks. Either argument may be nil.
func KindOf(c *diff.Change, breach *Finding) *Kind {
	for i := 0; c != nil && i < len(c.Effects); i++ {
		e := c.Effects[i]
		if row := slices.IndexFunc(harms, func(h Kind) bool { return h.Name == string(e.Harm) }); e.Worse && row >= 0 {
			return &harms[row]
		}
	}
	if breach == nil {
		return KernelChange
	}
	return kindOfRule(breach.Rule)
}

func kindOfRule(r *rule.Rule) *Kind {
	name, help := r.String(), []string{acceptRule}
	if slices.ContainsFunc(r.Sum, rule.IsOfScratch) {
		help = []string{cureScratch, acceptRule}
	} else if slices.ContainsFunc(r.Sum, IsOfOccupancy) {
		help = []string{cureOccupancy, acceptRule}
	}
	return &Kind{name, "A kernel must meet " + name + ".", help}
}

// IsOfOccupancy reports whether a metric is occupancy, or can limit it.
func IsOfOccupancy(m metrics.Metric) bool {
	return slices.Contains([]metrics.Metric{metrics.Occupancy, metrics.VGPR, metrics.AGPR, metrics.VGPRCount, metrics.SGPR, metrics.LDS}, m)
}
