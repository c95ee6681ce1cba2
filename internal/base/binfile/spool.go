package binfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	pageSize    = 128 << 10
	plainPages  = 128      // 16 MiB, which is more than most code objects have
	mostPacked  = 32 << 20 // of the later pages, in memory
	cachedPages = 16
)

// Spool reads r to its end, and gives random access to it until release is called.
//
// An ELF file keeps its table of sections at the end, so a library inside a wheel must be held
// whole. Its first pages stay in memory as they are, and the next in fast compression. The rest go
// to a temporary file. Where that cannot be written, they stay in memory too.
//
// The size of r is only a hint, and may be 0. A very large binary goes to the file from its start.
func Spool(r io.Reader, expected int64) (_ *io.SectionReader, release func(), _ error) {
	s := &spool{isLarge: expected > 8*mostPacked}
	var page []byte
	for size := int64(0); ; {
		if page == nil || s.isPlain(len(s.pages)-1) {
			page = make([]byte, pageSize)
		}
		n, err := fill(r, page)
		size += int64(n)
		s.add(page[:n])
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(s, 0, size), s.release, nil
		} else if err != nil {
			s.release()
			return nil, nil, err
		}
	}
}

func (s *spool) isPlain(number int) bool { return number == 0 || number < plainPages && !s.isLarge }

func (s *spool) add(page []byte) {
	switch {
	case s.isPlain(len(s.pages)):
		s.pages = append(s.pages, page)
	case (s.isLarge || s.packedSize > mostPacked) && s.write(page):
		s.pages = append(s.pages, nil)
	default:
		s.packed = s2.Encode(s.packed[:cap(s.packed)], page)
		s.pages = append(s.pages, bytes.Clone(s.packed))
		s.packedSize += len(s.packed)
	}
}

// write puts the next page at its own offset in the temporary file, and reports whether it could.
func (s *spool) write(page []byte) bool {
	if s.file == nil && s.fileErr == nil {
		s.file, s.fileErr = os.CreateTemp("", "spillstat-")
		if s.fileErr == nil {
			_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; on Windows, release does it
		}
	}
	if s.fileErr == nil {
		_, s.fileErr = s.file.WriteAt(page, int64(len(s.pages))*pageSize)
	}
	return s.fileErr == nil
}

func (s *spool) release() {
	if s.file != nil {
		_ = s.file.Close() // its content is not needed any more
		_ = os.Remove(s.file.Name())
	}
}

// fill is like io.ReadFull, but keeps a decompressor's io.ErrUnexpectedEOF apart
// from a clean end.
func fill(r io.Reader, page []byte) (n int, err error) {
	for n < len(page) && err == nil {
		var more int
		more, err = r.Read(page[n:])
		n += more
	}
	return n, err
}

type spool struct {
	pages      [][]byte // nil for those in the file
	packed     []byte   // to compress a page into
	packedSize int
	isLarge    bool
	file       *os.File
	fileErr    error

	cache [cachedPages]struct {
		sync.Mutex
		number int // 0 is a plain page, so an unused slot never matches
		data   []byte
	}
}

// ReadAt relies on the SectionReader around it to stay within the data.
func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		at := offset + int64(n)
		more, err = s.readPage(p[n:], int(at/pageSize), int(at%pageSize))
		n += more
	}
	return n, err
}

func (s *spool) readPage(p []byte, number, from int) (int, error) {
	if s.isPlain(number) {
		return copy(p, s.pages[number][from:]), nil
	}
	if s.pages[number] == nil {
		return s.file.ReadAt(p[:min(len(p), pageSize-from)], int64(number)*pageSize+int64(from))
	}
	slot := &s.cache[number%cachedPages]
	slot.Lock()
	defer slot.Unlock()
	if slot.number != number {
		data, err := s2.Decode(slot.data[:cap(slot.data)], s.pages[number])
		if err != nil {
			return 0, fmt.Errorf("cannot unpack a page in memory: %w", err)
		}
		slot.number, slot.data = number, data
	}
	return copy(p, slot.data[from:]), nil
}
