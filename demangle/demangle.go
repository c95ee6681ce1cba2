// Package demangle turns kernel symbols into readable names.
//
// The symbol stays a kernel's identity: readable names are for display. A symbol
// that is not mangled, or cannot be demangled, is returned as it is, so an odd
// name never stops a check.
package demangle

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	itanium "github.com/ianlancetaylor/demangle"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// Back-references let a short symbol expand exponentially, so both the symbol
// and the result are bounded. Real kernels reach a few thousand bytes.
const (
	maxSymbolSize = 32 << 10
	maxNameLog2   = 16
)

// Short returns the qualified name with its template arguments, and without
// return type or parameters.
func Short(symbol string) string {
	if name, ok := quickShort(symbol); ok && len(symbol) <= maxSymbolSize/8 { // so the name is within its bound
		return name
	}
	return shortNames.get(symbol, itanium.NoParams)
}

// Full returns the whole signature.
func Full(symbol string) string { return fullNames.get(symbol) }

// A library has each kernel once for every target, and demangling is most of the
// cost of listing it. So recent names are kept, each in the slot of its hash.
type cache [1 << 13]atomic.Pointer[[2]string]

var (
	shortNames, fullNames cache
	seed                  = maphash.MakeSeed()
)

func (c *cache) get(symbol string, options ...itanium.Option) string {
	slot := &c[maphash.String(seed, symbol)%uint64(len(c))]
	pair := slot.Load()
	if pair == nil || pair[0] != symbol {
		pair = &[2]string{symbol, readable(symbol, options...)}
		slot.Store(pair)
	}
	return pair[1]
}

func readable(mangled string, options ...itanium.Option) (name string) {
	if len(mangled) > maxSymbolSize || !strings.HasPrefix(symbol.Trim(mangled), "_Z") {
		return mangled
	}
	defer func() {
		if recover() != nil {
			name = mangled
		}
	}()
	name, err := itanium.ToString(symbol.Trim(mangled), append(options, itanium.NoRust, itanium.MaxLength(maxNameLog2))...)
	if err != nil || name == "" {
		return mangled
	}
	return name
}
