package ignorelist

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
)

// An entry whose targets change gets another key, so key by key it looks like a removal and an
// unrelated addition. If the other side changed that entry too, taking both would undo both. This
// file finds those names, whose entries then conflict as a whole.

// ByName groups entries by their [Entry.NameKey].
func ByName(entries []Entry) map[string][]Entry {
	groups := map[string][]Entry{}
	for _, e := range entries {
		groups[e.NameKey()] = append(groups[e.NameKey()], e)
	}
	return groups
}

// contested returns a conflict for each name whose entries cannot be merged key by key.
func (s Sync) contested(fork []Entry) map[string]Conflict {
	conflicts := map[string]Conflict{}
	forks, upstreams := ByName(fork), ByName(s.Upstream)
	for name, base := range ByName(s.Base) {
		bases, ours, theirs := byKey(base), byKey(forks[name]), byKey(upstreams[name])
		for i, key := range keysOf(base) {
			b, f, u := &base[i], ours[key], theirs[key]
			forkHeir, upstreamHeir := heir(key, b, forks[name], bases, theirs), heir(key, b, upstreams[name], bases, ours)
			switch {
			case upstreamHeir != nil && f == nil:
				conflicts[name] = Conflict{jsondoc.OrZero(forkHeir), *upstreamHeir}
			case upstreamHeir != nil && s.differs(f, b):
				conflicts[name] = Conflict{*f, *upstreamHeir}
			case forkHeir != nil && u != nil && s.differs(u, b):
				conflicts[name] = Conflict{*forkHeir, *u}
			case s.Symmetric && u == nil && forkHeir != nil:
				conflicts[name] = Conflict{Fork: *forkHeir}
			case s.Symmetric && (f == nil && u != nil && s.differs(u, b) || u == nil && f != nil && s.differs(f, b)):
				conflicts[name] = Conflict{jsondoc.OrZero(f), jsondoc.OrZero(u)}
			}
		}
	}
	return conflicts
}

// heir returns an entry that one side has in place of b, for some of the same targets, and that
// the other side lacks. It is nil if the side still has b's key.
func heir(key string, b *Entry, side []Entry, base, other map[string]*Entry) *Entry {
	keys := keysOf(side)
	if slices.Contains(keys, key) {
		return nil
	}
	for i := range side {
		if base[keys[i]] == nil && other[keys[i]] == nil && overlap(b, &side[i]) {
			return &side[i]
		}
	}
	return nil
}

// overlap reports whether two entries hold for a target and a variant in common, and both for the
// rules or for one harm.
func overlap(a, b *Entry) bool {
	sharesHarm := slices.ContainsFunc(a.Accepts, func(h diff.Harm) bool { return slices.Contains(b.Accepts, h) })
	if (a.IsForHarms() || b.IsForHarms()) && !sharesHarm {
		return false
	}
	if !variant.Covers(a.Variant, b.Variant) && !variant.Covers(b.Variant, a.Variant) {
		return false
	}
	return len(a.Targets) == 0 || len(b.Targets) == 0 || slices.ContainsFunc(a.Targets, func(one string) bool {
		return slices.ContainsFunc(b.Targets, func(other string) bool { return target.Fits(one, other) })
	})
}

// differs reports whether a side has edited the base's entry.
func (s Sync) differs(e, base *Entry) bool {
	return !slices.Equal(terms(e), terms(base)) || s.Symmetric && e.Comment != base.Comment
}

// settle returns the base by which a merge key by key gives the contested names to one side: the
// fork's entries if upstream wins, and otherwise upstream's.
func (s Sync) settle(contested map[string]Conflict, fork []Entry) []Entry {
	loser := s.Upstream
	if s.Prefer == Upstream {
		loser = fork
	}
	return replaceNames(s.Base, loser, contested)
}

// replaceNames returns entries, with those of the given names taken from another list.
func replaceNames(entries, from []Entry, names map[string]Conflict) []Entry {
	if len(names) == 0 {
		return entries
	}
	isNamed := func(e Entry) bool {
		_, named := names[e.NameKey()]
		return named
	}
	kept := slices.DeleteFunc(slices.Clone(entries), isNamed)
	return append(kept, slices.DeleteFunc(slices.Clone(from), func(e Entry) bool { return !isNamed(e) })...)
}
