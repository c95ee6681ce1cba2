package ignorelist

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
)

// ruleNote starts the comment in which a plain list names the rule that it was made for.
const ruleNote = "spillstat: max "

// Rules returns the rules that hold with this list if no others are given: llama.cpp's for a script,
// and for a plain list those that it names in a line such as "# spillstat: max vgpr_spill=4".
func (l *List) Rules() []rule.Rule {
	if l.IsScript() {
		return []rule.Rule{rule.Script}
	}
	return slices.Clone(l.rules)
}

// WithRulesOf returns a plain list that names the rules of other, unless it names some already. They
// go first, apart from any entry.
func (l *List) WithRulesOf(other *List) (*List, error) {
	var lines string
	for _, r := range other.Rules() {
		if other.IsScript() {
			r.For = []string{target.AMD}
		}
		lines += "# " + ruleNote + r.Flag() + l.lineEnd()
	}
	if lines == "" || l.Rules() != nil {
		return l, nil
	}
	return l.spliced([]splice{{text: lines + l.lineEnd()}})
}
