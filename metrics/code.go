package metrics

import (
	"cmp"
	"strings"

	"github.com/spillstat/spillstat/internal/model/mix"
)

// A Decoding says how much of a binary's instructions to read. Each includes those before it.
type Decoding uint8

// The amounts of decoding.
const (
	// DecodeScratch reads only the kernels that may use scratch. It gives every kernel its
	// [ScratchOps] and [LoopScratchOps], and a cubin's their exact [SpillBytes] and [SpillLoadBytes].
	DecodeScratch Decoding = iota
	DecodeFigures          // also [CodeSize]
	DecodeBytes            // also [Code.Bytes], for which all code is read, and no more is decoded
	DecodeDigests          // also [Code.Digest], [Code.Mix] and the metrics that follow from that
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
	// Bytes is a digest of the kernel's bytes, and of all that it might call. Where that is equal,
	// so is the code, and a diff need not decode it.
	Bytes string
	// Mix says what the instructions of each loop do, in a form that only package diff reads.
	Mix string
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

// Bytes returns the digest of the kernel's bytes, or "" if it has none.
func (k *Kernel) Bytes() string {
	if k.Code == nil {
		return ""
	}
	return k.Code.Bytes
}

// Mix returns the mix of the kernel's instructions, or "" if they were not all decoded.
func (k *Kernel) Mix() string {
	if k.Code == nil {
		return ""
	}
	return k.Code.Mix
}

// SetMix records the figures that follow from a mix. Each unknown opcode may be one more of any kind.
func (k *Kernel) SetMix(whole *mix.Kernel) {
	all, inLoops := whole.Sum(0), whole.Sum(1)
	set := func(m Metric, of mix.Mix, test func(mix.Kind) bool) {
		n, unknown := of.Count(test), of.Count(mix.Is(mix.Unknown))
		k.Set(m, n)
		if unknown > 0 {
			k.SetRange(m, n, n+unknown)
		}
	}
	set(MatrixOps, all, mix.Kind.IsMatrix)
	set(FP64Ops, all, mix.Kind.IsFP64)
	set(GenericOps, all, mix.Kind.IsGeneric)
	set(NarrowOps, all, mix.Kind.IsNarrow)
	set(LoopCopyOps, inLoops, mix.Kind.IsCopy)
	if static, known := k.Get(LDS); known && static <= int(k.ReservedLDS) {
		k.SharedAtLaunch = k.SharedAtLaunch || all.Count(func(kind mix.Kind) bool { return kind.Work == mix.Load && kind.Space == mix.Shared }) > 0
	}
	if all.Count(mix.Is(mix.SerialMatrix)) > 0 && all.Count(mix.Is(mix.AsyncMatrix)) == 0 {
		k.Set(Serialized, 1)
	} else {
		k.Set(Serialized, 0)
	}
}

func compareCode(a, b *Code) int {
	if a == b {
		return 0
	}
	a, b = cmp.Or(a, &Code{}), cmp.Or(b, &Code{})
	return cmp.Or(strings.Compare(a.Digest, b.Digest), strings.Compare(a.Mix, b.Mix), strings.Compare(a.Callee, b.Callee), cmp.Compare(a.CalleeLoopOps, b.CalleeLoopOps))
}
