// Package memory makes large slices that are cheap to fill. Touching fresh memory, one small
// page at a time, is otherwise a quarter of the time that a large log takes.
package memory

import "unsafe"

const hugePage = 2 << 20

// Make is make([]T, n), and asks the system to back a large slice with huge pages.
func Make[T any](n int) []T {
	s := make([]T, n)
	start := unsafe.Pointer(unsafe.SliceData(s))
	size := uintptr(n) * unsafe.Sizeof(*new(T))
	if size >= 2*hugePage {
		before := -uintptr(start) % hugePage
		adviseHugePages(unsafe.Slice((*byte)(start), size)[before:])
	}
	return s
}

// Strings makes many short strings in few blocks. A block lives as long as any of its strings.
// The zero value is ready to use.
type Strings struct{ block []byte }

// Copy returns text as a string.
func (s *Strings) Copy(text []byte) string {
	const largestBlock = 8 * hugePage
	if len(text) > cap(s.block)-len(s.block) {
		s.block = Make[byte](max(min(4*cap(s.block), largestBlock), len(text)))[:0]
	}
	start := len(s.block)
	s.block = append(s.block, text...)
	return unsafe.String(unsafe.SliceData(s.block[start:]), len(text))
}
