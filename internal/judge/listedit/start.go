package listedit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Start makes a build pass, by adding to the list every kernel that does not. It returns the
// table [check] of a configuration that keeps it so. With no rules, it takes those of the list, or else the default.
func (o *Outcome) Start(e *Evidence, a Addition, listPath string, enums []string) (table []byte, _ error) {
	a.Unknown = true
	e.Policy.Rules = rule.WithLoops(e.Policy.Rules, e.Report.Kernels)
	about := ""
	if e.Policy.Rules == nil && o.After.Rules() == nil {
		e.Policy.Rules = []rule.Rule{{}}
		about = "# No vector spill, and no scratch traffic in loops; where loops cannot be seen, at most 64 bytes of scratch.\n"
	}
	if err := o.Add(e, a); err != nil {
		return nil, err
	}
	if o.After.IsScript() && o.Changed() {
		return nil, metrics.Gap{Input: listPath, Cause: "a script holds no ceilings, so the added kernels could grow unseen", Cure: "make a list of it with spillstat ignore import"}
	}
	if res := e.check(o.After); res.Verdict != rule.Pass {
		return nil, errors.New("no list makes this build pass; spillstat check says why")
	}

	var text bytes.Buffer
	key := func(name string, value any, comment string) {
		line, _ := toml.Marshal(map[string]any{name: value}) // strings and numbers cannot fail
		fmt.Fprintf(&text, "%s%s", comment, line)
	}
	text.WriteString("[check]\n")
	for _, name := range []string{"max", "min"} {
		var rules []string
		for _, r := range e.Policy.Rules {
			if r.Min == (name == "min") {
				rules = append(rules, r.Flag())
			}
		}
		if rules != nil {
			key(name, rules, about)
		}
	}
	key("ignore", strings.ReplaceAll(listPath, `\`, "/"), "")
	if a.Targets != nil {
		key("target", slices.Compact(a.Targets), "")
	}
	if enums != nil {
		key("enums", enums, "")
	}
	key("min-kernels", floorsOf(e), fmt.Sprintf("# A whole build had %d. Far fewer mean a cached or partial one, which must not pass.\n", len(e.Report.Kernels)))
	return text.Bytes(), nil
}

// floorsOf returns the value of min-kernels: the given one, or else nine tenths of the build's kernels. A
// build for several targets gets a number for each, so that a job can check one of them.
func floorsOf(e *Evidence) any {
	floors := e.Policy.MinKernels
	if len(floors) == 0 {
		floors = countKernels(e.Report)
		for name, n := range floors {
			floors[name] = max(1, n*9/10)
		}
	}
	if least, ok := floors[""]; ok && len(floors) == 1 {
		return least
	}
	var spelled []string
	for _, name := range slices.Sorted(maps.Keys(floors)) {
		spelled = append(spelled, strings.TrimSuffix(fmt.Sprint(floors[name], "@", name), "@"))
	}
	return spelled
}

// countKernels counts by target if there are several, and all can be named.
func countKernels(r *report.Report) gate.Floors {
	counts := gate.Floors{}
	for i := range r.Kernels {
		counts[r.Kernels[i].Target]++
	}
	for name := range counts {
		if len(counts) == 1 || !target.IsNamed(name) || target.CheckName(name) != nil {
			return gate.Floors{"": len(r.Kernels)}
		}
	}
	return counts
}
