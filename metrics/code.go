package metrics

import (
	"cmp"
	"strings"
)

// A Decoding says how much of a binary's instructions to read. Each includes those before it.
type Decoding uint8

// The amounts of decoding.
const (
	// DecodeScratch reads only the kernels that may use scratch. It gives every kernel its
	// [ScratchOps] and [LoopScratchOps], and a cubin's their exact [SpillBytes] and [SpillLoadBytes].
	DecodeScratch Decoding = iota
	DecodeFigures          // also [CodeSize]
	DecodeDigests          // also [Code.Digest], for which all code is read
)

// Undecoded reports whether the kernel is from a binary, and lacks something that d would have read
// from its instructions. That is so in a report that release 0.1 or 0.2 stored without --code.
func (k *Kernel) Undecoded(d Decoding) bool {
	unread := k.Launch.WaveSize != 0 && k.Lacks(ScratchOps) // no log gives the size of a wave
	switch d {
	case DecodeScratch:
		return unread && k.MayUseScratch()
	case DecodeFigures:
		return unread
	}
	return unread || k.Digest() == "" && !k.Lacks(CodeSize)
}

// StoreAgain is the cure for a kernel that is [Kernel.Undecoded].
const StoreAgain = "store it again from the binaries, with spillstat scan INPUT -o FILE.json or spillstat history record INPUT"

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
