package symbol

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// A library has each kernel once for every target. Recent names are kept, each in the slot of its hash.
var (
	recent [1 << 13]atomic.Pointer[string]
	seed   = maphash.MakeSeed()
)

// Shared returns a copy of name, which is most likely the one that it returned for an equal name
// a short while ago.
func Shared(name string) string {
	slot := &recent[maphash.String(seed, name)%uint64(len(recent))]
	if known := slot.Load(); known != nil && *known == name {
		return *known
	}
	return keep(slot, strings.Clone(name))
}

// SharedBytes is like [Shared].
func SharedBytes(name []byte) string {
	slot := &recent[maphash.Bytes(seed, name)%uint64(len(recent))]
	if known := slot.Load(); known != nil && *known == string(name) {
		return *known
	}
	return keep(slot, string(name))
}

func keep(slot *atomic.Pointer[string], name string) string {
	slot.Store(&name)
	return name
}
