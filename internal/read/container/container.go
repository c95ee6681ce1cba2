// Package container takes apart the files that hold other files or GPU code: archives,
// host files, static libraries, offload bundles and fatbins.
//
// Each function lists the parts of one format, reading only headers and checking
// every offset. None looks inside a part; package walk does, by its content.
package container

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

var le = binary.LittleEndian

// A Kind says what a part must be.
type Kind uint8

// The kinds of part.
const (
	Member     Kind = iota // any file
	Device                 // GPU code, or a container of it
	Unit                   // a translation unit, whose parts are forms of the same kernels
	Unfinished             // code that has no figures yet; Label says what it is
	Link                   // another name for the file at the path Target
	Outside                // a member that is kept outside its archive, at the path Target
	Split                  // GPU code that was moved to a kpack archive, where its name is Target
)

// A Part is one thing inside a container.
type Part struct {
	Label string // names it in messages
	Kind  Kind
	Data  *io.SectionReader // as stored
	List  Lister            // of a Unit's parts, once it is unpacked

	PTXTarget string // of PTX in a fatbin, such as sm_90a

	// If Unpack is not nil, Data is not used, and the part is Size bytes long unpacked.
	// Unless the part is a Member, it can be called again.
	Unpack func() (io.ReadCloser, error)
	Size   uint64
	Sparse bool // it has holes, which a stream leaves out

	// Target is what a Link, Outside or Split part refers to. For GPU code in a kpack archive,
	// it is the name by which a Split part refers to it.
	Target string
}

// Open returns the content of a part, which is empty if its container does not give that.
func (p Part) Open() (io.ReadCloser, error) {
	switch {
	case p.Unpack != nil:
		return p.Unpack()
	case p.Data != nil:
		return io.NopCloser(fromStart(p.Data)), nil
	}
	return io.NopCloser(strings.NewReader("")), nil
}

// Whole is what Unpack returns for a part that it had to unpack all at once.
type Whole interface {
	io.ReaderAt
	Size() int64
}

// A Lister calls visit for each part of r in turn, until either has an error.
type Lister func(r *io.SectionReader, visit func(Part) error) error

// A StreamLister is like a [Lister], for a format that is read from start to end. A part can be
// unpacked only while it is visited.
type StreamLister func(r io.Reader, visit func(Part) error) error

// eachAfterPadding calls next at each place of r where something starts after zero
// bytes. next returns that thing's size. The linker joins the sections of all
// objects that way, at alignments that vary.
func eachAfterPadding(r *io.SectionReader, next func(rest *io.SectionReader, offset uint64) (size uint64, err error)) error {
	var buf []byte
	for offset, end := uint64(0), uint64(r.Size()); offset < end; {
		var err error
		if buf, err = binfile.Read(buf, r, offset, min(end-offset, 4096), "padding"); err != nil {
			return err
		}
		zeros := len(buf) - len(bytes.TrimLeft(buf, "\x00"))
		offset += uint64(zeros)
		if zeros == len(buf) {
			continue
		}
		size, err := next(io.NewSectionReader(r, int64(offset), int64(end-offset)), offset)
		if err != nil {
			return err
		}
		offset += size
	}
	return nil
}

// fromStart returns a new reader of all of data.
func fromStart(data *io.SectionReader) io.Reader { return io.NewSectionReader(data, 0, data.Size()) }
