package listedit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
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
	least := e.Policy.MinKernels
	if least == 0 {
		least = max(1, len(e.Report.Kernels)*9/10)
	}
	key("min-kernels", least, fmt.Sprintf("# A whole build had %d. Far fewer mean a cached or partial one, which must not pass.\n", len(e.Report.Kernels)))
	return text.Bytes(), nil
}
