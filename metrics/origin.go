package metrics

import "github.com/spillstat/spillstat/internal/model/traffic"

// An Origin is the file that a kernel was read from. It says nothing about the kernel itself, so
// [Compare] passes over it, and a stored report leaves it out.
type Origin struct {
	File    string // such as "build/k.so", or "k.whl(pkg/k.so)" for a member of an archive
	Path    string // what to open to read it again, such as "k.whl"
	Part    string // the code object or cubin inside File, as messages name it; empty if File has no parts
	HasCode bool   // it is a binary or assembly, and not a log or a report

	// Find goes back to what the file holds of some of its kernels, and returns a profile, or nil,
	// for each. It is nil if there is nothing more to learn. After damage, it returns both what it
	// could read and a [Gap].
	Find func(kernels []*Kernel) ([]*traffic.Profile, error)
	// Allocations has the remarks of the register allocator that a log matches to no kernel, by the
	// first line of their function, without its folder.
	Allocations map[traffic.Place][]traffic.Allocation
	// Next is another file of the same input that holds the kernel, or nil.
	Next *Origin
}
