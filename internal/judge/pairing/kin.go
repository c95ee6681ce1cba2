package pairing

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// This file pairs a kernel with its old self where an edit changed the name: a template argument
// has another value, or the name holds a hash of the source, as Warp's and Inductor's can.

// A relative is a symbol, taken apart.
type relative struct {
	symbol    string
	function  string   // without hashes
	arguments []string // the words of its template arguments, at every depth
}

var (
	word      = regexp.MustCompile(`[0-9A-Za-z]+`)
	value     = regexp.MustCompile(`^ *(?:true|false|(?:\(.*\))?-?\d\w*) *$`)
	hexDigest = regexp.MustCompile(`^[0-9a-f]{8,}$`)
	anyDigest = regexp.MustCompile(`^(?:[a-z2-7]{26,}|[A-Z2-7]{26,})$`) // in base 32
)

func relativeOf(mangled string) relative {
	function, arguments := symbol.Split(demangle.Short(symbol.Trim(mangled)))
	function = word.ReplaceAllStringFunc(function, func(w string) string {
		if hexDigest.MatchString(w) || anyDigest.MatchString(w) && strings.ContainsAny(w, "234567") {
			return "#"
		}
		return w
	})
	isBetween := func(r rune) bool { return strings.ContainsRune("<>,", r) }
	return relative{mangled, function, strings.FieldsFunc(strings.Join(arguments, ","), isBetween)}
}

// kin returns the fresh symbol for each vanished one that has only one plausible heir. That is the
// only fresh instance of its function, or else one to which it is nearer than either is to any other.
func kin(vanished, fresh []string) map[string]string {
	families := map[string][2][]relative{}
	for side, symbols := range [][]string{vanished, fresh} {
		for _, r := range parallel.Map(len(symbols), func(i int) relative { return relativeOf(symbols[i]) }) {
			both := families[r.function]
			both[side] = append(both[side], r)
			families[r.function] = both
		}
	}
	heirs := map[string]string{}
	for _, both := range families {
		before, after := both[0], both[1]
		if len(before) == 1 && len(after) == 1 {
			heirs[before[0].symbol] = after[0].symbol
			continue
		}
		if len(before)*len(after) > mostComparisons {
			continue
		}
		for i, old := range before {
			if j := nearest(old, after); j >= 0 && nearest(after[j], before) == i {
				heirs[old.symbol] = after[j].symbol
			}
		}
	}
	return heirs
}

// nearest returns the index of the one that differs from r in the fewest arguments, or -1 if there
// is no single such one. A type counts twice. One with another number of arguments is left out. So is one that
// differs in more than two and more than a quarter: it is another instance, and the heir may have gained one.
func nearest(r relative, among []relative) int {
	found, fewest := -1, math.MaxInt
	for i, other := range among {
		if len(other.arguments) != len(r.arguments) {
			continue
		}
		differing := 0
		for at, argument := range r.arguments {
			switch {
			case argument == other.arguments[at]:
			case value.MatchString(argument):
				differing++
			default:
				differing += 2
			}
		}
		if differing > max(2, len(r.arguments)/4) {
			continue
		}
		if differing < fewest {
			found, fewest = i, differing
		} else if differing == fewest {
			found = -1
		}
	}
	return found
}

// renames returns the fresh symbol for each vanished one that was only renamed.
func renames(vanished, fresh []string) map[string]string {
	found := demangle.Renames(vanished, fresh)
	taken := map[string]bool{}
	for from, to := range found {
		taken[from], taken[to] = true, true
	}
	isTaken := func(name string) bool { return taken[name] }
	vanished, fresh = slices.DeleteFunc(vanished, isTaken), slices.DeleteFunc(fresh, isTaken)
	if len(vanished) > 0 && len(fresh) > 0 {
		maps.Copy(found, kin(vanished, fresh))
	}
	return found
}
