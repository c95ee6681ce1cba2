package binfile

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	pageSize    = 128 << 10
	plainPages  = 32
	cachedPages = 16
)

// Spool reads r to its end, and gives random access to it without writing it to disk.
//
// An ELF file keeps its table of sections at the end, so a library inside a wheel
// must be held whole. All but its first pages are held in fast compression, which
// takes GPU code to a fraction of its size, and a decompression bomb to nothing.
func Spool(r io.Reader) (*io.SectionReader, error) {
	s := &spool{}
	var page, packed []byte
	for size := int64(0); ; {
		if len(s.pages) <= plainPages {
			page = make([]byte, pageSize)
		}
		n, err := fill(r, page)
		size += int64(n)
		if len(s.pages) < plainPages {
			s.pages = append(s.pages, page[:n])
		} else {
			packed = s2.Encode(packed[:cap(packed)], page[:n])
			s.pages = append(s.pages, append([]byte(nil), packed...))
		}
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(s, 0, size), nil
		} else if err != nil {
			return nil, err
		}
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
	pages [][]byte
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
	if number < plainPages {
		return copy(p, s.pages[number][from:]), nil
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
