package metrics

import "github.com/spillstat/spillstat/internal/model/traffic"

// An Origin is where a kernel was read from. It says nothing about the kernel itself, so
// [Compare] passes over it, and a stored report leaves it out.
type Origin struct {
	File    string // such as "build/k.so", or "k.whl(pkg/k.so)" for a member of an archive
	Path    string // the file on disk around that, such as "k.whl"
	HasCode bool   // it is a binary or assembly, and not a log or a report

	// Find adds to the profiles of some kernels of this origin what their code or their log tells.
	// It is nil if that is nothing. An error is a [Gap].
	Find func(kernels []*Kernel, profiles map[*Kernel]*traffic.Profile, detail traffic.Detail) error
	// Decode gives some kernels of this origin what [DecodeDigests] would have. It is nil unless they
	// were read from code, with [DecodeBytes].
	Decode func(kernels []*Kernel) error
	// Next is the kernel's origin in another file of the same input, or nil.
	Next *Origin
}
