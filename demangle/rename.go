package demangle

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/mangled"
	"github.com/spillstat/spillstat/internal/parallel"
)

// Renames pairs symbols that vanished with the new ones that probably replace
// them, and returns the new symbol for each old one. A symbol on both sides has
// not been renamed.
//
// It pairs, in this order: the same signature behind another compiler suffix; the
// same function and template arguments, whatever the parameters; and the same
// function with template arguments added or dropped at the end. The last two count
// only if neither symbol has another partner. An argument whose value differs
// always means another kernel.
func Renames(before, after []string) map[string]string {
	old := identities(before, after, nil)
	fresh := identities(after, before, old)
	renames := map[string]string{}

	for _, key := range []func(*identity) string{
		func(id *identity) string { return mangled.Trim(id.symbol) },
		func(id *identity) string { return id.key(len(id.arguments)) },
	} {
		olds, news := groupBy(old, key), groupBy(fresh, key)
		for k, from := range olds {
			to := news[k]
			if len(to) == 0 {
				continue
			}
			if sameSignature := mangled.Trim(from[0].symbol) == k; sameSignature || len(from) == 1 && len(to) == 1 {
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
	linkPrefixes(fresh, old)
	for _, id := range old {
		if id.partners == 1 && id.partner.partners == 1 {
			renames[id.symbol] = id.partner.symbol
		}
	}
	return renames
}

type identity struct {
	symbol, function string
	arguments        []string

	settled  bool // an earlier way of pairing has had its say
	partner  *identity
	partners int
}

// key stands for the function and its first n template arguments.
func (id *identity) key(n int) string {
	return id.function + "\x00" + strings.Join(id.arguments[:n], "\x00")
}

// identities describes the distinct symbols that are not among others. If there
// are candidates for partners, it skips symbols that cannot be theirs.
func identities(symbols, others []string, candidates []*identity) []*identity {
	skip, leads := map[string]bool{}, map[string]bool{}
	for _, symbol := range others {
		skip[symbol] = true
	}
	for _, id := range candidates {
		leads[mangled.Lead(id.symbol)] = true
	}
	symbols = slices.DeleteFunc(slices.Clone(symbols), func(symbol string) bool {
		lead := mangled.Lead(symbol)
		return skip[symbol] || candidates != nil && lead != "" && !leads[lead] && !leads[""]
	})
	slices.Sort(symbols)
	symbols = slices.Compact(symbols)
	return parallel.Map(len(symbols), func(i int) *identity {
		id := &identity{symbol: symbols[i]}
		id.function, id.arguments = mangled.Split(Short(mangled.Trim(id.symbol)))
		return id
	})
}

func groupBy(ids []*identity, key func(*identity) string) map[string][]*identity {
	groups := map[string][]*identity{}
	for _, id := range ids {
		if !id.settled {
			k := key(id)
			groups[k] = append(groups[k], id)
		}
	}
	return groups
}

// linkPrefixes makes partners of each of short and those of long whose arguments
// start with its own.
func linkPrefixes(short, long []*identity) {
	groups := groupBy(short, func(id *identity) string { return id.key(len(id.arguments)) })
	for _, id := range long {
		for n := 0; n < len(id.arguments) && !id.settled; n++ {
			for _, other := range groups[id.key(n)] {
				id.partner, other.partner = other, id
				id.partners++
				other.partners++
			}
		}
	}
}
