package listedit

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// An Addition says which kernels to accept, and on what terms.
type Addition struct {
	Reason  string
	Filters []string // if empty, the kernels that fail
	Unknown bool     // and those that cannot be judged
	Targets []string
	Expires string
}

// Add gives kernels an entry with today's figures as ceilings. A kernel that has
// outgrown or outlived an entry of its own gets that entry renewed.
func (o *Outcome) Add(e *Evidence, a Addition) error {
	res := e.check(o.After)
	kernels := kernelsWith(res, rule.Fail)
	if len(a.Filters) > 0 {
		if kernels = listing.Filter(slices.Clone(e.Report.Kernels), a.Filters, o.Enums); len(kernels) == 0 {
			return errors.New("no kernel matches --filter " + strings.Join(a.Filters, " --filter "))
		}
	} else if n := res.ByStatus[rule.Unknown]; n > 0 && a.Unknown {
		kernels = append(kernels, kernelsWith(res, rule.Unknown)...)
		o.Warnings = append(o.Warnings, phrase.Count(n, "{kernel is|kernels are} accepted that this input cannot judge; spillstat check --config none says what would"))
	} else if n > 0 {
		o.Warnings = append(o.Warnings, phrase.Count(n, "{kernel|kernels} could not be judged; name those to accept with --filter"))
	}

	entries, kernelsOf := map[string]ignorelist.Entry{}, map[string][]*metrics.Kernel{}
	for i := range kernels {
		entry := o.newEntry(kernels[i].Name, a)
		entries[entry.Key()], kernelsOf[entry.Key()] = entry, append(kernelsOf[entry.Key()], &kernels[i])
	}
	existing := map[string]*gate.Use{}
	for i := range res.Uses[0] {
		existing[res.Uses[0][i].Key()] = &res.Uses[0][i]
	}

	edit, place := ignorelist.Edit{Replace: map[int]ignorelist.Entry{}}, placer(o.After.Entries())
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry, u := entries[key], existing[key]
		if u != nil && len(u.Excused) == len(u.Needing) && !u.Expired {
			continue // only --filter gets here
		}
		if !o.After.IsScript() {
			if entry.Ceilings = ceilingsFor(kernelsOf[key], u, e.Policy.Rules); entry.Ceilings == nil {
				o.Warnings = append(o.Warnings, entry.Readable(o.Enums)+" gets no ceiling, since its figures have no known bound; it can grow unseen")
			}
		}
		if u == nil {
			edit.Insert = append(edit.Insert, ignorelist.Insertion{At: place(entry.Name), Entry: entry})
			o.note(Added, entry, "")
			continue
		}
		if !u.Expired {
			entry.Expires = cmp.Or(entry.Expires, u.Expires)
		} else if entry.Expires == "" {
			o.Warnings = append(o.Warnings, u.Where()+": the entry had expired, and now never does; --expires sets a date")
		}
		if strings.Contains(u.Comment, a.Reason) {
			entry.Comment = u.Comment
		} else if u.Comment != "" {
			entry.Comment = u.Comment + "; " + a.Reason
		}
		edit.Replace[u.Index] = entry
		o.note(Updated, entry, "was "+cmp.Or(Conditions(u.Entry), "unconditional"))
	}
	if o.After.IsScript() && len(edit.Insert) > 0 {
		o.Warnings = append(o.Warnings, "a script holds no ceilings, targets or dates; spillstat ignore import makes a list that does")
	}
	return o.apply(edit)
}

func (o *Outcome) newEntry(symbol string, a Addition) ignorelist.Entry {
	entry := o.After.EntryFor(symbol)
	if entry.Comment = a.Reason; !entry.Quoted && o.Enums.Short(symbol) != symbol {
		entry.Comment = o.Enums.Short(symbol) + ": " + a.Reason
	}
	if !o.After.IsScript() {
		entry.Targets, entry.Expires = a.Targets, a.Expires
	}
	return entry
}

// placer returns where a new name goes: last, unless the list is kept sorted.
func placer(entries []ignorelist.Entry) func(name string) int {
	const fewest = 3 // that show an order
	sorted := len(entries) >= fewest && slices.IsSortedFunc(entries, func(a, b ignorelist.Entry) int { return strings.Compare(a.Name, b.Name) })
	return func(name string) int {
		if !sorted {
			return len(entries)
		}
		at, _ := slices.BinarySearchFunc(entries, name, func(e ignorelist.Entry, name string) int { return strings.Compare(e.Name, name) })
		return at
	}
}

// ceilingsFor returns a ceiling on each metric of the rules and of the earlier entry,
// if there is one, that lets all the kernels through.
func ceilingsFor(kernels []*metrics.Kernel, earlier *gate.Use, rules []rule.Rule) (ceilings []ignorelist.Ceiling) {
	var wanted []ignorelist.Ceiling
	if earlier != nil {
		wanted, kernels = slices.Clone(earlier.Ceilings), slices.Concat(kernels, earlier.Needing)
	}
	for _, k := range kernels {
		for _, r := range gate.RulesFor(k, rules) {
			for _, m := range r.Sum {
				if _, known := k.Get(m); m == metrics.SpillBytes && !known {
					m = metrics.Scratch // where a cubin's spills go
				}
				wanted = append(wanted, ignorelist.Ceiling{Metrics: rule.Sum{m}, Floor: r.Min})
			}
		}
	}
	for _, c := range wanted {
		repeated := slices.ContainsFunc(ceilings, func(d ignorelist.Ceiling) bool { return d.Floor == c.Floor && slices.Equal(d.Metrics, c.Metrics) })
		if tightest, ok := tightest(c, kernels); ok && !repeated {
			ceilings = append(ceilings, tightest)
		}
	}
	return ceilings
}

// tightest returns c with the strictest limit that all the kernels certainly meet.
func tightest(c ignorelist.Ceiling, kernels []*metrics.Kernel) (_ ignorelist.Ceiling, ok bool) {
	rule := gate.RuleOf(c)
	for i, k := range kernels {
		least, most := rule.Bounds(k)
		if _, lacks := rule.Sum.Lacking(k); lacks || !c.Floor && most == metrics.Unbounded {
			return c, false
		}
		if c.Floor && (i == 0 || least < c.Limit) {
			c.Limit = least
		} else if !c.Floor && (i == 0 || most > c.Limit) {
			c.Limit = most
		}
	}
	return c, len(kernels) > 0
}

// Conditions returns an entry's ceilings, targets and date as a list spells them.
func Conditions(e *ignorelist.Entry) string {
	bare := ignorelist.Entry{Ceilings: e.Ceilings, Targets: e.Targets, Expires: e.Expires}
	return strings.Join(strings.Fields(bare.String()), " ")
}
