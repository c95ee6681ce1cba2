// Package mix describes what a kernel's instructions do, loop by loop: how many are matrix
// instructions, work in double precision, loads of each width, and so on.
//
// Package code works it out, a report stores it as one string, and a diff compares two.
// An instruction counts once, however often it runs.
package mix

import (
	"cmp"
	"slices"
)

// A Work is what an instruction does, if that is more than plain arithmetic or control.
type Work uint8

// The kinds of work.
const (
	Matrix       Work = iota // all but wgmma
	AsyncMatrix              // a wgmma that may still run when the next one starts
	SerialMatrix             // a wgmma that is waited for at once
	Double                   // arithmetic or a comparison in double precision
	Conversion               // between single and double precision
	OtherDouble              // any other conversion of a double, and the slow path of NVIDIA's sinf
	Load
	AsyncCopy // between global and shared memory, past the registers
	Store
	Atomic
	Division
	Barrier
	FullWait // for every access to global memory that is under way
	AGPRCopy
	LaneCopy   // a spill of a scalar register to a lane of a vector register, or its reload
	SharedCopy // a spill to shared memory, or its reload
	Unknown    // the opcode is not known, so it may be any other
)

// A Space is where an access goes.
type Space uint8

// The spaces.
const (
	NoSpace  Space = iota
	Global         // also through a buffer, unless that is known to be scratch
	Shared         // LDS
	Scratch        // NVIDIA's local memory
	Constant       // also AMD's scalar loads
	Generic        // the address decides
	Texture        // also images and surfaces
)

// String returns the name of the space.
func (s Space) String() string {
	return [...]string{"", "global", "shared", "scratch", "constant", "generic", "texture"}[s]
}

// A Kind is a kind of work and, for an access, its space and width.
type Kind struct {
	Work   Work
	Space  Space
	Width  uint8 // bytes that each lane accesses at one address; 0 if that varies
	Paired bool  // it accesses two addresses, as ds_read2 does
}

// Bytes returns what one lane moves.
func (k Kind) Bytes() int {
	if k.Paired {
		return 2 * int(k.Width)
	}
	return int(k.Width)
}

// IsMatrix reports whether the kind counts in matrix_ops.
func (k Kind) IsMatrix() bool { return k.Work <= SerialMatrix }

// IsFP64 reports whether the kind counts in fp64_ops.
func (k Kind) IsFP64() bool { return Double <= k.Work && k.Work <= OtherDouble }

// IsGeneric reports whether the kind counts in generic_ops.
func (k Kind) IsGeneric() bool { return k.Space == Generic }

// IsCopy reports whether the kind counts in loop_copy_ops, in a loop.
func (k Kind) IsCopy() bool { return AGPRCopy <= k.Work && k.Work <= SharedCopy }

// IsData reports whether the kind is a load or a store of the user's data, whose width the source decides.
func (k Kind) IsData() bool {
	return k.Width > 0 && k.Work != Atomic && (k.Space == Global || k.Space == Shared || k.Space == Generic)
}

// IsNarrow reports whether the kind counts in narrow_ops.
func (k Kind) IsNarrow() bool { return k.IsData() && k.Bytes() < 16 }

// Is returns a test for one kind of work.
func Is(w Work) func(Kind) bool { return func(k Kind) bool { return k.Work == w } }

// A Count is the instructions of one kind.
type Count struct {
	Kind
	N int
}

// A Mix is the instructions of some code. The zero value has none.
type Mix struct {
	Instructions int     // of every kind, and those that have none
	Counts       []Count // by work and space, the widest first
}

func (k Kind) order() uint32 {
	order := uint32(k.Work)<<24 | uint32(k.Space)<<16 | uint32(^k.Width)<<8
	if k.Paired {
		order++
	}
	return order
}

// usualKinds is as many as most mixes have.
const usualKinds = 12

// Note adds n to the count of a kind. It leaves Instructions as it is.
func (m *Mix) Note(k Kind, n int) {
	for i := range m.Counts {
		if m.Counts[i].Kind == k {
			m.Counts[i].N += n
			return
		}
	}
	if m.Counts == nil {
		m.Counts = make([]Count, 0, usualKinds)
	}
	i, _ := slices.BinarySearchFunc(m.Counts, k, func(c Count, k Kind) int { return cmp.Compare(c.order(), k.order()) })
	m.Counts = slices.Insert(m.Counts, i, Count{k, n})
}

// Add adds another mix to m.
func (m *Mix) Add(other Mix) {
	m.Instructions += other.Instructions
	for _, c := range other.Counts {
		m.Note(c.Kind, c.N)
	}
}

// Count returns the number of instructions whose kind passes a test.
func (m Mix) Count(test func(Kind) bool) (n int) {
	for _, c := range m.Counts {
		if test(c.Kind) {
			n += c.N
		}
	}
	return n
}

// Bytes returns what one lane moves with the accesses whose kind passes a test.
func (m Mix) Bytes(test func(Kind) bool) (n int) {
	for _, c := range m.Counts {
		if test(c.Kind) {
			n += c.N * c.Bytes()
		}
	}
	return n
}

// A Region is a loop without the loops inside it, or else the rest of a function.
type Region struct {
	Mix
	Depth  int // the number of loops around it, with those around the calls that lead to it
	IsLoop bool
}

// A Kernel is the mix of a kernel and of each function that it reaches by direct calls.
type Kernel struct {
	// Regions has for each function, the kernel first, what lies outside its loops and then each
	// loop, before those inside it.
	Regions []Region
	// These are digests of the opcodes, without operands and without those that only wait. Order
	// depends on their order, and Opcodes does not.
	Order, Opcodes uint32
}

// Sum adds up the regions that have at least so many loops around them.
func (k *Kernel) Sum(depth int) (sum Mix) {
	for _, r := range k.Regions {
		if r.Depth >= depth {
			sum.Add(r.Mix)
		}
	}
	return sum
}

// Whole returns the mix of a region with the loops inside it.
func (k *Kernel) Whole(region int) (sum Mix) {
	sum.Add(k.Regions[region].Mix)
	for _, r := range k.Regions[region+1:] {
		if !r.IsLoop || r.Depth <= k.Regions[region].Depth {
			break
		}
		sum.Add(r.Mix)
	}
	return sum
}
