package listedit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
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

// Add gives kernels an entry with today's figures as ceilings, or one for each target
// whose figures differ. A kernel that has outgrown or outlived an entry of its own
// gets that entry renewed.
func (o *Outcome) Add(e *Evidence, a Addition) error {
	res := e.check(o.After)
	kernels := kernelsWith(res, rule.Fail)
	if len(a.Filters) > 0 {
		kernels = listing.Filter(slices.Clone(e.Report.Kernels), a.Filters, o.Enums)
		if len(kernels) == 0 {
			return errors.New("no kernel matches --filter " + strings.Join(a.Filters, " --filter "))
		}
	} else if n := res.ByStatus[rule.Unknown]; n > 0 && a.Unknown {
		kernels = append(kernels, kernelsWith(res, rule.Unknown)...)
	} else {
		o.Unjudged = n
	}
	return o.addKernels(kernels, res, a)
}

// addKernels excuses from the rules some kernels of the build that res has judged by the list.
func (o *Outcome) addKernels(kernels []metrics.Kernel, res *gate.Result, a Addition) error {
	edit, place := ignorelist.Edit{Replace: map[int]ignorelist.Entry{}}, placer(o.After.Entries())
	for _, s := range o.subjects(kernels, res, a.Reason) {
		if o.After.IsScript() {
			if s.uses == nil {
				edit.Insert = append(edit.Insert, ignorelist.Insertion{At: place(s.entry.Name), Entry: s.entry})
				o.note(Added, s.entry, "")
			}
			continue
		}
		for _, g := range s.grants(res.Given, a.Targets) {
			if s.hidesCopies(g, res.Given) {
				return metrics.Gap{
					Cause: "the copies of " + s.entry.Readable(o.Enums) + " differ, and a log names no targets, so one entry would give the better copy the room of the worse",
					Cure:  "give the binaries, or the log of one target at a time with --target",
				}
			}
			entry, isNew := o.grant(&edit, s, g, a, res.Given)
			if isNew && entry.Ceilings == nil {
				return fmt.Errorf("the input gives no figure of %s that a rule limits, so its entry would have no ceiling", entry.Readable(o.Enums))
			}
			if isNew {
				edit.Insert = append(edit.Insert, ignorelist.Insertion{At: place(entry.Name), Entry: entry})
				o.note(Added, entry, "")
			}
		}
	}
	if o.After.IsScript() && len(edit.Insert) > 0 {
		o.Warnings = append(o.Warnings, "a script holds no ceilings, targets or dates; spillstat ignore import makes a list that does")
	}
	return o.apply(edit)
}

// subjects sorts the accepted kernels by the name and variant that their entries get.
func (o *Outcome) subjects(accepted []metrics.Kernel, res *gate.Result, reason string) (subjects []*subject) {
	plain := func(k *metrics.Kernel) string {
		return symbol.Stable(symbol.Trim(k.Name)) + " " + variant.Listed(k.Variant)
	}
	built := map[string][]*metrics.Kernel{}
	for i := range res.Build.Kernels {
		k := &res.Build.Kernels[i]
		built[plain(k)] = append(built[plain(k)], k)
	}
	byName := map[string]*subject{}
	for i := range accepted {
		k := &accepted[i]
		entry := o.newEntry(k.Name, reason)
		if !o.After.IsScript() {
			entry.Variant = variant.Listed(k.Variant)
		}
		copies := built[plain(k)]
		isOtherForm := func(other *metrics.Kernel) bool { return gate.Form(other) != gate.Form(k) }
		if !o.After.IsScript() && entry.Variant == "" && !target.IsNamed(k.Target) && slices.ContainsFunc(copies, isOtherForm) {
			entry.Variant, copies = gate.Form(k), slices.DeleteFunc(slices.Clone(copies), isOtherForm)
		}
		if byName[entry.Key()] == nil {
			byName[entry.Key()] = &subject{entry: entry, accepted: map[string][]*metrics.Kernel{}, built: copies}
		}
		s := byName[entry.Key()]
		s.accepted[k.Target] = append(s.accepted[k.Target], k)
	}
	for i := range res.Uses[0] {
		u := &res.Uses[0][i]
		name := ignorelist.Entry{Name: u.Name, Quoted: u.Quoted, Variant: u.Variant}
		if s := byName[name.Key()]; s != nil && !u.IsForHarms() {
			s.uses = append(s.uses, u)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		subjects = append(subjects, byName[key])
	}
	return subjects
}

// grant makes the entry for a grant. It renews the one for the same targets in the edit, or
// one that has expired. Otherwise the entry is new, so that other targets gain no room.
func (o *Outcome) grant(edit *ignorelist.Edit, s *subject, g grant, a Addition, rules []rule.Rule) (entry ignorelist.Entry, isNew bool) {
	entry = s.entry
	entry.Targets, entry.Expires = g.targets, a.Expires
	u, kernels := s.earlier(&entry, g), g.kernels
	var earlier []rule.Rule
	renews := false
	if u != nil {
		if !u.Expired && len(u.Excused) == len(u.Needing) {
			return entry, false // only --filter gets here
		}
		_, taken := edit.Replace[u.Index]
		earlier, renews = u.Ceilings, !taken && (u.Key() == entry.Key() || u.Expired)
		if u.Key() == entry.Key() {
			kernels = slices.Concat(kernels, u.Needing)
		}
		o.inherit(&entry, u, a.Reason)
	}
	entry.Ceilings = ceilingsFor(kernels, earlier, rules)
	if renews {
		edit.Replace[u.Index] = entry
		o.note(Updated, entry, "was "+cmp.Or(Conditions(u.Entry), "unconditional"))
	}
	return entry, !renews
}

// inherit gives an entry the date and the comment of the one that its kernels had.
func (o *Outcome) inherit(entry *ignorelist.Entry, u *gate.Use, reason string) {
	if !u.Expired {
		entry.Expires = cmp.Or(entry.Expires, u.Expires)
	} else if entry.Expires == "" {
		o.Warnings = append(o.Warnings, u.Where()+": the entry had expired, and now never does; --expires sets a date")
	}
	if strings.Contains(u.Comment, reason) {
		entry.Comment = u.Comment
	} else if u.Comment != "" {
		entry.Comment = u.Comment + "; " + reason
	}
}

func (o *Outcome) newEntry(name, reason string) ignorelist.Entry {
	entry := o.After.EntryFor(name)
	entry.Comment = reason
	if !entry.Quoted && o.Enums.Short(name) != name {
		entry.Comment = o.Enums.Short(name) + ": " + reason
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

// Conditions returns an entry's harms, ceilings, targets, variant and date as a list spells them.
func Conditions(e *ignorelist.Entry) string {
	bare := ignorelist.Entry{Accepts: e.Accepts, Ceilings: e.Ceilings, Targets: e.Targets, Variant: e.Variant, Expires: e.Expires}
	return strings.Join(strings.Fields(bare.String()), " ")
}

// Import appends the entries of another list that this one lacks, with their
// comments. A symbol also gets its readable name as a comment, and the list gets the other's rule.
func (o *Outcome) Import(from *ignorelist.List) error {
	var edit ignorelist.Edit
	present := map[string]bool{}
	for _, e := range o.After.Entries() {
		present[e.Key()+Conditions(&e)] = true
	}
	for _, e := range from.Entries() {
		if present[e.Key()+Conditions(&e)] {
			continue
		}
		present[e.Key()+Conditions(&e)] = true
		if name := e.Readable(o.Enums); !e.Quoted && name != e.Name && from.IsScript() && !strings.HasPrefix(e.Comment, name) {
			e.Comment = strings.TrimSuffix(name+": "+e.Comment, ": ")
		}
		edit.Insert = append(edit.Insert, ignorelist.Insertion{At: o.After.Len(), Entry: e})
		o.note(Added, e, "")
	}
	if err := o.apply(edit); err != nil {
		return err
	}
	after, err := o.After.WithRulesOf(from)
	if err == nil {
		after, err = after.WithCommentsOf(from, nil)
	}
	if err == nil {
		o.After = after
	}
	return err
}
