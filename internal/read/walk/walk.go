// Package walk opens folders, archives, compressed files and binary containers, and hands
// each file or code object in them to a callback. Every reader of inputs goes through it, so
// they all see the same files, under the same limits.
//
// A format is one row of the table in formats.go, and is known by its content, never its name.
// The paths in an archive are only labels: nothing is unpacked to them.
package walk

import (
	"bufio"
	"io"
)

// A Kind says what an [Item] is.
type Kind uint8

// The kinds of item.
const (
	File       Kind = iota // text, or any other file that is no container
	CodeObject             // AMD's machine code
	Cubin                  // NVIDIA's machine code
	Unfinished             // GPU code that has no figures yet, such as bitcode
	PassedOver             // a file whose content is not there, and whose name promises no binary or archive
	Failed                 // something that may hold evidence, and could not be read
)

// An Item is something that the walk cannot take apart any further. Its readers are valid
// only during the call that receives it.
type Item struct {
	Place
	Kind Kind

	// Open gives Unfinished code that its container has named. It stays valid until that is joined,
	// so a reader unpacks only the code that it turns out to need.
	Open func() (io.ReadCloser, error)

	Stream *bufio.Reader     // of a File, or of Unfinished code that has no Open; its first textenc.HeadSize bytes can be peeked at
	Code   *io.SectionReader // of a CodeObject or a Cubin
	Detail string            // what Unfinished code is, or why the item was PassedOver
	Err    error             // why it Failed; see [Place.Gap]
}

// A Shape says how the parts of a container relate to each other.
type Shape uint8

// The shapes.
const (
	Folder  Shape = iota // files, which may be irrelevant or repeat each other
	Archive              // the same, in one file
	Object               // a binary from which others can be linked
	Linked               // a shared library or an executable
	Unit                 // a translation unit, whose parts are forms of the same kernels
)

// HoldsFiles reports whether s is Folder or Archive.
func (s Shape) HoldsFiles() bool { return s == Folder || s == Archive }

// A Part is the result for one part of a container.
type Part[R any] struct {
	Place  Place
	Result R
}

// A Walker turns an input into a result of type R.
type Walker[R any] struct {
	// Read returns the result for an item. It is called on every core, unless InOrder is set.
	Read func(Item) R
	// Join returns the result for a container, given those of its parts in their order. A format
	// that spans several files finds a file's siblings here, by [Place.Dir]. That works in a
	// stream too, where no sibling can be opened. Without Join, a container's result is zero.
	Join func(at Place, shape Shape, parts []*Part[R]) R
	// Keeper must be set if Read calls [Item.Keep].
	Keeper *Keeper

	InOrder      bool      // read one item at a time, on the caller's goroutine
	SkipBinaries bool      // give a zero result for objects, libraries and GPU code, unopened
	Progress     *Progress // may be nil
}

// Path walks the file, folder, pipe or device at path.
func (w Walker[R]) Path(path string) R { return w.path(newPlace(path, w.InOrder)) }

// Stream walks what r holds. The name is used in messages only.
func (w Walker[R]) Stream(r io.Reader, name string) R {
	p := newPlace(name, w.InOrder)
	return w.stream(p, p.budget.earning(r))
}

// Section is like Stream, and spares a binary the copy that gives random access to it.
func (w Walker[R]) Section(data *io.SectionReader, name string) R {
	p := newPlace(name, w.InOrder)
	p.budget.earn(data.Size())
	return w.section(p, data)
}

// Each returns a walker that calls visit for each item, in the order of the input.
func Each(visit func(Item)) Walker[struct{}] {
	return Walker[struct{}]{InOrder: true, Read: func(item Item) struct{} {
		visit(item)
		return struct{}{}
	}}
}

func (w Walker[R]) failed(p Place, err error) R {
	return w.Read(Item{Place: p, Kind: Failed, Err: err})
}

func (w Walker[R]) passedOver(p Place, why string) R {
	return w.Read(Item{Place: p, Kind: PassedOver, Detail: why})
}

func (w Walker[R]) join(p Place, shape Shape, ps *parts[R]) (all R) {
	if ps.ownsLinks {
		ps.wait()
		w.settleLinks(p.links, ps)
	}
	done := ps.wait()
	if w.Join == nil {
		return all
	}
	return w.Join(p, shape, done)
}
