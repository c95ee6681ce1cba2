package ignorelist

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
)

// A Sync is a three-way merge of entries. Upstream's additions, removals and changes
// since Base come in; the fork's own entries, removals and changes stay.
//
// Entries correspond if they have the same [Entry.Key].
type Sync struct {
	Base, Upstream []Entry
	// Keep, if not nil, is asked about each entry of the fork that upstream dropped,
	// by its index. One that it keeps becomes the fork's own.
	Keep func(index int) bool
	// Prefer settles conflicts. By default they leave the fork's entry as it is.
	Prefer Side
	// Symmetric makes it a conflict if one side removed an entry that the other edited, as git
	// does. By default the fork's removal or edit stays.
	Symmetric bool
}

// A Side of a merge.
type Side uint8

// The sides.
const (
	Neither Side = iota
	Fork
	Upstream
)

// A Synced is the outcome of a [Sync].
type Synced struct {
	List                    *List
	Added, Removed, Updated []Entry
	Kept                    []Entry // dropped upstream, but changed by the fork or kept on request
	Own                     []Entry // never upstream's
	Conflicts               []Conflict
	// NextBase is the base for the next sync: upstream's entries, but for those in
	// conflict, so that a conflict is reported until it is settled.
	NextBase []Entry
}

// A Conflict is an entry whose ceiling or date the two sides changed differently, or whose targets
// one side changed while the other edited or removed it. A side that removed it has no Name.
type Conflict struct{ Fork, Upstream Entry }

// keysOf returns a key for each entry. Where a name recurs on other terms, its second
// entry corresponds to the second on another side, and so on.
func keysOf(entries []Entry) []string {
	keys, variants, numbers := make([]string, len(entries)), map[string]int{}, map[string]int{}
	for i := range entries {
		key := entries[i].Key()
		variant := key + "\n" + strings.Join(terms(&entries[i]), " ")
		if numbers[variant] == 0 {
			variants[key]++
			numbers[variant] = variants[key]
		}
		keys[i] = key + "\n" + strconv.Itoa(numbers[variant])
	}
	return keys
}

// byKey returns the first entry for each key.
func byKey(entries []Entry) map[string]*Entry {
	m := make(map[string]*Entry, len(entries))
	for i, key := range slices.Backward(keysOf(entries)) {
		m[key] = &entries[i]
	}
	return m
}

// Into merges into the fork's list. Doing so again changes nothing.
func (s Sync) Into(fork *List) (*Synced, error) {
	contested := s.contested(fork.entries)
	settled := s
	settled.Base = s.settle(contested, fork.entries)
	out, err := settled.mergeByKey(fork)
	if s.Prefer == Neither {
		for _, name := range slices.Sorted(maps.Keys(contested)) {
			out.Conflicts = append(out.Conflicts, contested[name])
		}
		out.NextBase = replaceNames(out.NextBase, s.Base, contested)
	}
	return out, err
}

func (s Sync) mergeByKey(fork *List) (*Synced, error) {
	base, upstream := byKey(s.Base), byKey(s.Upstream)
	out, edit := &Synced{}, Edit{Replace: map[int]Entry{}}
	position, conflicted := map[string]int{}, map[string]bool{}
	for i, key := range keysOf(fork.entries) {
		e, b, u := fork.entries[i], base[key], upstream[key]
		position[key] = i
		switch {
		case u == nil && b == nil:
			out.Own = append(out.Own, e)
		case u == nil && (!slices.Equal(terms(&e), terms(b)) || s.Keep != nil && s.Keep(i)):
			out.Kept = append(out.Kept, e)
		case u == nil:
			out.Removed, edit.Remove = append(out.Removed, e), append(edit.Remove, i)
		default:
			merged, ok := s.mergeEntry(b, &e, u)
			if !ok {
				out.Conflicts, conflicted[key] = append(out.Conflicts, Conflict{e, *u}), true
			} else if merged.String() != e.String() && fork.ownsLine(i) {
				out.Updated, edit.Replace[i] = append(out.Updated, merged), merged
			}
		}
	}

	at := 0 // an addition follows the entry that it follows upstream
	comments := fork.commentTexts()
	for i, key := range keysOf(s.Upstream) {
		u := s.Upstream[i]
		if upstream[key] != &s.Upstream[i] || u.Glued {
			continue
		}
		if index, present := position[key]; present {
			at = index + 1
		} else if base[key] == nil {
			added := u
			added.Notes = slices.DeleteFunc(slices.Clone(u.Notes), func(note string) bool { return note != "" && comments[note] })
			out.Added, edit.Insert = append(out.Added, added), append(edit.Insert, Insertion{at, added})
		}
		if !conflicted[key] {
			out.NextBase = append(out.NextBase, u)
		} else if base[key] != nil {
			out.NextBase = append(out.NextBase, *base[key])
		}
	}
	var err error
	out.List, err = fork.Apply(edit)
	return out, err
}

// terms returns an entry's ceilings and date, in an order of their own.
func terms(e *Entry) []string {
	all := []string{e.Expires}
	for _, c := range e.Ceilings {
		all = append(all, c.String())
	}
	slices.Sort(all)
	return all
}

// mergeEntry merges each ceiling, the date and the comment on its own. base is nil
// if both sides added the entry.
func (s Sync) mergeEntry(base, fork, upstream *Entry) (merged Entry, ok bool) {
	if base == nil {
		base = &Entry{}
	}
	merged = *fork
	merged.Comment, _ = threeWay(base.Comment, fork.Comment, upstream.Comment, Fork)
	merged.Expires, ok = threeWay(base.Expires, fork.Expires, upstream.Expires, s.Prefer)

	type bound struct {
		limit       int
		open, given bool
	}
	merged.Ceilings = nil
	all := slices.Concat(fork.Ceilings, upstream.Ceilings)
	for at, c := range all {
		if slices.ContainsFunc(all[:at], c.SameSubject) {
			continue
		}
		ceiling := func(e *Entry) bound {
			if i := slices.IndexFunc(e.Ceilings, c.SameSubject); i >= 0 {
				return bound{e.Ceilings[i].Limit, e.Ceilings[i].Open, true}
			}
			return bound{}
		}
		value, agreed := threeWay(ceiling(base), ceiling(fork), ceiling(upstream), s.Prefer)
		ok = ok && agreed
		if value.given {
			merged.Ceilings = append(merged.Ceilings, rule.Rule{Sum: c.Sum, Limit: value.limit, Min: c.Min, Open: value.open})
		}
	}
	return merged, ok
}

func threeWay[T comparable](base, fork, upstream T, prefer Side) (merged T, ok bool) {
	switch {
	case upstream == base || upstream == fork:
		return fork, true
	case fork == base || prefer == Upstream:
		return upstream, true
	}
	return fork, prefer == Fork
}
