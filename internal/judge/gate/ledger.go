package gate

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A ledger applies ignore lists to the kernels of a build.
type ledger struct {
	uses     [][]Use   // by list and entry
	matches  [][][]int // by list and kernel: the entries with its name. Namesakes share them.
	covering [][][]int // those of the matches that may hold for its variant
}

func newLedger(lists []*ignorelist.List, kernels []metrics.Kernel, now time.Time) *ledger {
	l, built := &ledger{}, map[string]bool{}
	for i := 0; len(lists) > 0 && i < len(kernels); i++ {
		built[kernels[i].Target] = true
	}
	notBuilt := func(wanted string) bool {
		for name := range built {
			if name == "" || target.Covers(wanted, name) {
				return false
			}
		}
		return true
	}
	for _, list := range lists {
		entries := list.Entries()
		uses := make([]Use, len(entries))
		for i := range entries {
			uses[i] = Use{Entry: &entries[i], List: list, Index: i, Expired: entries[i].Expired(now), notBuilt: slices.ContainsFunc(entries[i].Targets, notBuilt)}
		}
		l.uses = append(l.uses, uses)
		matches, covering := matchAll(list, entries, kernels)
		l.matches, l.covering = append(l.matches, matches), append(l.covering, covering)
	}
	return l
}

// matchAll looks each name up once, however many variants and copies have it.
func matchAll(list *ignorelist.List, entries []ignorelist.Entry, kernels []metrics.Kernel) (matches, covering [][]int) {
	var namesakes [][]int
	byName := map[string]int{}
	for i := range kernels {
		at, seen := byName[kernels[i].Name]
		if !seen {
			at, namesakes = len(namesakes), append(namesakes, nil)
			byName[kernels[i].Name] = at
		}
		namesakes[at] = append(namesakes[at], i)
	}
	found := parallel.Map(len(namesakes), func(at int) []int { return list.Match(kernels[namesakes[at][0]].Name) })
	matches, covering = make([][]int, len(kernels)), make([][]int, len(kernels))
	for at, named := range found {
		if len(named) == 0 {
			continue
		}
		index := variant.NewIndex(named, func(entry int) string { return entries[entry].Variant })
		for _, i := range namesakes[at] {
			matches[i], covering[i] = slices.Clip(named), index.Covering(kernels[i].Variant+" "+Form(&kernels[i]))
		}
	}
	return matches, covering
}

// followMovedRegions lets the entry of an OpenMP kernel hold for it on another line, where that is
// unambiguous. The kernels must be the whole build.
func (l *ledger) followMovedRegions(kernels []metrics.Kernel) {
	for list, uses := range l.uses {
		vanished := map[string][]int{} // entries, by name
		for i := range uses {
			if u := &uses[i]; !u.Quoted && symbol.IsRegion(u.Name) {
				vanished[symbol.Stable(u.Name)] = append(vanished[symbol.Stable(u.Name)], i)
			}
		}
		if len(vanished) == 0 {
			continue
		}
		listed, unlisted := maps.Clone(vanished), map[string][]int{} // the latter has kernels
		for i := range kernels {
			name := symbol.Stable(kernels[i].Name)
			delete(vanished, name)
			if listed[name] == nil {
				unlisted[name] = append(unlisted[name], i)
			}
		}
		for from, to := range symbol.MovedRegions(slices.Collect(maps.Keys(vanished)), slices.Collect(maps.Keys(unlisted))) {
			for _, i := range unlisted[to] {
				l.matches[list][i] = append(l.matches[list][i], vanished[from]...)
				l.covering[list][i] = append(l.covering[list][i], vanished[from]...)
			}
		}
	}
}

// record notes the kernel with the given index. If it needs an excuse, record
// returns an entry that gives one, or else the most hopeful obstacle, if any.
func (l *ledger) record(index int, k *metrics.Kernel, needsExcuse bool) (by *Use, obstacle *Obstacle) {
	for list, uses := range l.uses {
		for _, i := range l.covering[list][index] {
			u := &uses[i]
			if !u.fitsVariant(k) {
				continue
			}
			isAsked := needsExcuse && !u.IsForHarms()
			if !u.mayFitTarget(k) {
				if isAsked && obstacle == nil {
					obstacle = &Obstacle{Use: u, Kind: OtherTarget}
				}
				continue
			}
			u.Matched = append(u.Matched, k)
			if !isAsked {
				continue
			}
			u.Needing = append(u.Needing, k)
			if o := u.obstacle(k); o == nil {
				u.Excused, by = append(u.Excused, k), cmp.Or(by, u)
			} else if obstacle == nil || obstacle.Kind == OtherTarget || o.inDoubt() {
				obstacle = o
			}
		}
	}
	return by, obstacle
}

func (u *Use) fitsVariant(k *metrics.Kernel) bool {
	return variant.Covers(u.Variant, k.Variant) || u.Variant == Form(k)
}

func (u *Use) mayFitTarget(k *metrics.Kernel) bool {
	return len(u.Targets) == 0 || slices.ContainsFunc(u.Targets, func(t string) bool { return mayBeFor(k, t) })
}

// mayBeFor reports whether k may have been built for a target. A log that names none still shows the vendor.
func mayBeFor(k *metrics.Kernel, wanted string) bool {
	if k.Target == "" {
		return k.IsNVIDIA() == target.IsNVIDIA(wanted)
	}
	return target.Covers(wanted, k.Target)
}

// findRenames pairs each list's symbols that no kernel has with the kernels that it
// does not name. It returns an entry for each such kernel.
func (l *ledger) findRenames(kernels []metrics.Kernel) map[string]*Use {
	meant := map[string]*Use{}
	for list, uses := range l.uses {
		var vanished, unlisted []string
		for i := range uses {
			if u := &uses[i]; u.hasVanished() {
				vanished = append(vanished, u.Name)
			}
		}
		if vanished == nil {
			continue
		}
		for i := range kernels {
			// A kernel that an unquoted entry in use names is nobody's new name.
			// One for harms may have been added under that name, and so does not count.
			if !slices.ContainsFunc(l.matches[list][i], func(e int) bool { return !uses[e].Quoted && !uses[e].IsForHarms() && len(uses[e].Matched) > 0 }) {
				unlisted = append(unlisted, kernels[i].Name)
			}
		}
		renames := demangle.Renames(vanished, unlisted)
		for i := range uses {
			if u := &uses[i]; u.hasVanished() && renames[u.Name] != "" {
				u.RenamedTo = renames[u.Name]
				if !u.IsForHarms() {
					meant[u.RenamedTo] = u
				}
			}
		}
	}
	return meant
}
