package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Filter chooses the kernels to judge. Whether a build is whole is still told from all of them.
type Filter struct {
	Keeps func(*metrics.Kernel) bool // nil keeps all
	Text  string                     // as it was given
}

// note returns a warning, so that nobody takes a pass for one of the whole build, or a gap if no
// kernel was kept.
func (f *Filter) note(kept, all int) (warnings []string, gaps []metrics.Gap) {
	switch kept {
	case all:
	case 0:
		gaps = append(gaps, metrics.Gap{Cause: fmt.Sprintf("none of the %d kernels matches %s", all, f.Text)})
	default:
		warnings = append(warnings, fmt.Sprintf("%s leaves out %d of the %d kernels", f.Text, all-kept, all))
	}
	return warnings, gaps
}

// judgeKept judges the kernels that the filter keeps, and leaves only those in res.Build.
func (res *Result) judgeKept(p Policy, lists *ledger) {
	all := res.Build.Kernels
	var kept []metrics.Kernel
	var aside Result // the entries for the other kernels must not seem unused or renamed
	for i := range all {
		k := &all[i]
		switch {
		case p.Filter.Keeps == nil:
			res.judge(i, k, res.Given, lists)
		case p.Filter.Keeps(k):
			res.judge(i, k, res.Given, lists)
			kept = append(kept, *k)
		default:
			aside.judge(i, k, res.Given, lists)
		}
	}
	if p.Filter.Keeps == nil {
		return
	}
	res.Build = new(*res.Build)
	res.Build.Kernels = kept
	res.Kernels = len(kept)
	res.applied = append(res.applied, aside.applied...)
	warnings, gaps := p.Filter.note(len(kept), len(all))
	res.Warnings = append(res.Warnings, warnings...)
	res.Gaps = append(res.Gaps, gaps...)
}

// Compare is like [Filter.Narrow], and notes what the filter leaves out of the head.
func (f *Filter) Compare(o diff.Options, base, head *report.Report) *diff.Result {
	res, kept := f.Narrow(o, base, head)
	warnings, gaps := f.note(kept, len(head.Kernels))
	res.Warnings, res.Gaps = append(res.Warnings, warnings...), append(res.Gaps, gaps...)
	return res
}

// Narrow compares the kernels that the filter keeps, and counts those of the head. One that it keeps
// on either side counts on both, so a rename stays one change. With a filter, tests and timings are
// left out.
func (f *Filter) Narrow(o diff.Options, base, head *report.Report) (_ *diff.Result, inHead int) {
	whole := o.Compare(base, head)
	if f.Keeps == nil || whole.Disjoint {
		return whole, len(head.Kernels)
	}
	type identity struct{ name, variant string }
	identify := func(k *metrics.Kernel) identity { return identity{k.Name, k.Variant} }
	kept := map[identity]bool{}
	for _, side := range []*report.Report{base, head} {
		for i := range side.Kernels {
			if k := &side.Kernels[i]; f.Keeps(k) {
				kept[identify(k)] = true
			}
		}
	}
	for _, c := range slices.Concat(whole.Changes, whole.Unlisted) {
		if c.Base != nil && c.Head != nil && (kept[identify(c.Base)] || kept[identify(c.Head)]) {
			kept[identify(c.Base)] = true
			kept[identify(c.Head)] = true
		}
	}
	narrow := func(r *report.Report) *report.Report {
		return &report.Report{Kernels: slices.DeleteFunc(slices.Clone(r.Kernels), func(k metrics.Kernel) bool { return !kept[identify(&k)] })}
	}
	narrowHead := narrow(head)
	res := o.Compare(narrow(base), narrowHead)
	res.Moves, res.Partial, res.Disjoint = whole.Moves, whole.Partial, false
	res.Warnings, res.Gaps = whole.Warnings, whole.Gaps
	return res, len(narrowHead.Kernels)
}
