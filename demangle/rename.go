package demangle

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// Renames pairs symbols that vanished with the new ones that probably replace
// them, and returns the new symbol for each old one. A symbol on both sides has
// not been renamed.
//
// It pairs, in this order: the same signature behind another compiler suffix; the
// same function and template arguments, whatever the parameters; and the same
// function with template arguments added or dropped at the end. The last two count
// only if neither symbol has another partner. An argument whose value differs
// always means another kernel. OpenMP kernels pair by their function, if they are on the
// same lines or all moved alike.
func Renames(before, after []string) map[string]string {
	old := identities(before, after, nil)
	fresh := identities(after, before, old)
	renames := symbol.MovedRegions(symbolsOf(old), symbolsOf(fresh))

	for _, key := range []func(*identity) string{
		func(id *identity) string { return symbol.Trim(id.symbol) },
		func(id *identity) string { return id.key },
	} {
		olds := groupBy(old, key, nil)
		for k, to := range groupBy(fresh, key, olds) {
			from := olds[k]
			if sameSignature := symbol.Trim(from[0].symbol) == k; sameSignature || len(from) == 1 && len(to) == 1 {
				for i := range min(len(from), len(to)) {
					renames[from[i].symbol] = to[i].symbol
				}
			}
			for _, id := range slices.Concat(from, to) {
				id.settled = true
			}
		}
	}

	linkPrefixes(old, fresh)
	for _, id := range old {
		if id.partners == 1 && id.partner.partners == 1 {
			renames[id.symbol] = id.partner.symbol
		}
	}
	return renames
}

type identity struct {
	symbol string
	key    string // the function and its template arguments, with a NUL before each

	settled  bool // an earlier way of pairing has had its say
	partner  *identity
	partners int
}

func symbolsOf(ids []*identity) []string {
	symbols := make([]string, len(ids))
	for i, id := range ids {
		symbols[i] = id.symbol
	}
	return symbols
}

// prefixes yields the key without its last argument, without the last two, and so on.
func (id *identity) prefixes(yield func(string) bool) {
	for key := id.key; strings.Contains(key, "\x00"); {
		key = key[:strings.LastIndexByte(key, 0)]
		if !yield(key) {
			return
		}
	}
}

// identities describes the distinct symbols that are not among others. If there
// are candidates for partners, it skips symbols that cannot be theirs.
func identities(symbols, others []string, candidates []*identity) []*identity {
	skip, leads := map[string]bool{}, map[string]bool{}
	for _, symbol := range others {
		skip[symbol] = true
	}
	for _, id := range candidates {
		leads[symbol.Lead(id.symbol)] = true
	}
	symbols = slices.DeleteFunc(slices.Clone(symbols), func(mangled string) bool {
		lead := symbol.Lead(mangled)
		return skip[mangled] || candidates != nil && lead != "" && !leads[lead] && !leads[""]
	})
	slices.Sort(symbols)
	symbols = slices.Compact(symbols)
	return parallel.Map(len(symbols), func(i int) *identity {
		function, arguments := symbol.Split(Short(symbol.Trim(symbols[i])))
		return &identity{symbol: symbols[i], key: strings.Join(slices.Insert(arguments, 0, function), "\x00")}
	})
}

// groupBy leaves out settled identities, and if among is not nil, keys that it lacks. The old
// symbols of a list are often few beside the new ones, so only they are indexed whole.
func groupBy(ids []*identity, key func(*identity) string, among map[string][]*identity) map[string][]*identity {
	groups := map[string][]*identity{}
	for _, id := range ids {
		if k := key(id); !id.settled && (among == nil || among[k] != nil) {
			groups[k] = append(groups[k], id)
		}
	}
	return groups
}

// linkPrefixes makes partners of an old and a fresh identity if the arguments of one start with
// those of the other.
func linkPrefixes(old, fresh []*identity) {
	whole, starts := groupBy(old, func(id *identity) string { return id.key }, nil), map[string][]*identity{}
	for _, id := range old {
		for prefix := range id.prefixes {
			if !id.settled {
				starts[prefix] = append(starts[prefix], id)
			}
		}
	}
	if len(whole) == 0 {
		return
	}
	for _, id := range fresh {
		link := func(others []*identity) {
			for _, other := range others {
				id.partner, other.partner = other, id
				id.partners++
				other.partners++
			}
		}
		if !id.settled {
			link(starts[id.key])
			for prefix := range id.prefixes {
				link(whole[prefix])
			}
		}
	}
}
