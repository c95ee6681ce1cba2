package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
)

// A family is changes of one kind to the instances of one template, the worst first.
type family struct {
	function string
	changes  []*diff.Change
	fails    bool
}

// leastFolded is how many instances it takes to fold them into one line.
const leastFolded = 3

// families groups the changes by kind. Each family stands where its worst member would,
// and those that fail the diff never share one with those that do not.
func families(d *gate.Diff, expand bool) map[diff.Kind][]*family {
	var symbols []string
	index := map[string]int{}
	for i := range d.Changes {
		if name := d.Changes[i].Kernel().Name; index[name] == 0 {
			symbols = append(symbols, name)
			index[name] = len(symbols)
		}
	}
	functions := parallel.Map(len(symbols), func(i int) string {
		function, arguments := symbol.Split(d.Enums.Short(symbols[i]))
		if arguments != nil {
			function += "<" + ellipsis + ">"
		}
		return function
	})

	type key struct {
		function string
		kind     diff.Kind
		harm     diff.Harm
		fails    bool
	}
	keys, members := make([]key, len(d.Changes)), map[key][]*diff.Change{}
	for i := range d.Changes {
		c := &d.Changes[i]
		keys[i] = key{function: functions[index[c.Kernel().Name]-1], kind: c.Kind, fails: d.Fails(c)}
		if c.Effects != nil {
			keys[i].harm = c.Effects[0].Harm
		}
		members[keys[i]] = append(members[keys[i]], c)
	}
	byKind := map[diff.Kind][]*family{}
	for i, k := range keys {
		f := &family{k.function, members[k], k.fails}
		c := &d.Changes[i]
		if expand || len(f.changes) < leastFolded {
			f.changes = []*diff.Change{c}
		} else if c != f.changes[0] {
			continue
		}
		byKind[k.kind] = append(byKind[k.kind], f)
	}
	return byKind
}

// summary describes a family of several by its first.
func (f *family) summary(d *gate.Diff) string {
	headline, _ := changeParts(d, f.changes[0])
	which := cmp.Or(map[diff.Kind]string{diff.Regressed: "the worst:", diff.Improved: "the best:"}[f.changes[0].Kind], "such as")
	return fmt.Sprintf("%d instances; %s %s", len(f.changes), which, headline)
}

// ShownTotals leaves out occupancy, whose sum means nothing, and the metrics that no kernel uses.
func ShownTotals(d *gate.Diff) []diff.Total {
	return slices.DeleteFunc(slices.Clone(d.Totals), func(t diff.Total) bool { return t.Before+t.After == 0 || t.Metric == metrics.Occupancy })
}

// briefTotals also leaves out all if no kernel changed.
func briefTotals(d *gate.Diff) []diff.Total {
	if len(d.Changes) == 0 {
		return nil
	}
	return ShownTotals(d)
}

// Sums spells out the two sums of a total. A plus marks a lower bound.
func Sums(t diff.Total) (before, after string) {
	plus := map[bool]string{true: "+"}
	return fmt.Sprint(t.Before, plus[t.BeforeIsLeast]), fmt.Sprint(t.After, plus[t.AfterIsLeast])
}
