package gate

import (
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/report"
)

// Unconfirmed counts the kernels of a build that break a rule which they broke in an aged report too,
// and which a later report does not excuse. Such a kernel may have been cured in between. later may
// be empty.
//
// The lists do not count, since the entry for a cured kernel may still be there.
func Unconfirmed(build, aged, later *report.Report, p Policy) int {
	type breach struct{ name, target, variant, rule string }
	breachOf := func(f *Finding) breach {
		return breach{f.Kernel.Name, f.Kernel.Target, f.Kernel.Variant, f.Rule.String()}
	}
	findings := func(baseline *report.Report) []Finding {
		return Check(build, Policy{Rules: p.Rules, Filter: p.Filter, Baseline: &Baseline{Report: baseline}}).Findings
	}
	old := map[breach]bool{}
	for _, f := range findings(aged) {
		if f.Status != rule.Unknown && f.Before != nil && f.Rule.Judge(f.Before) == rule.Fail {
			old[breachOf(&f)] = true
		}
	}
	if len(old) == 0 {
		return 0
	}
	kernels := map[breach]bool{}
	for _, f := range findings(later) {
		if b := breachOf(&f); old[b] && f.Status != rule.Ignored {
			b.rule = ""
			kernels[b] = true
		}
	}
	return len(kernels)
}
