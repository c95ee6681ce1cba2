package metrics

import (
	"cmp"
	"strings"
)

// A Decoding says how much of a binary's instructions to read. Each includes those before it.
type Decoding uint8

// The amounts of decoding.
const (
	DecodeNothing Decoding = iota
	DecodeCallees          // only enough for [Code.Callee]
	DecodeSpills           // exact [SpillBytes] of cubins
	DecodeFigures          // [ScratchOps], [LoopScratchOps] and [CodeSize]
	DecodeDigests          // [Code.Digest], for which all code is read
)

// Code is what a kernel's instructions show besides its metrics. It is there only if they were
// decoded. Copies of a kernel share it, so it never changes in place.
type Code struct {
	// Digest changes when the instructions of the kernel or of a callee do, and not when they
	// only move in the file. It is empty if it was not asked for.
	Digest string
	// Callee is the symbol of the callee with the most scratch accesses in loops, if any has
	// some, and CalleeLoopOps is their number.
	Callee        string
	CalleeLoopOps int
}

// Digest returns the digest of the kernel's instructions, or "" if it has none.
func (k *Kernel) Digest() string {
	if k.Code == nil {
		return ""
	}
	return k.Code.Digest
}

func compareCode(a, b *Code) int {
	if a == b {
		return 0
	}
	a, b = cmp.Or(a, &Code{}), cmp.Or(b, &Code{})
	return cmp.Or(strings.Compare(a.Digest, b.Digest), strings.Compare(a.Callee, b.Callee), cmp.Compare(a.CalleeLoopOps, b.CalleeLoopOps))
}
