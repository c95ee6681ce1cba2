// Package binfile reads parts of binary files whose offsets cannot be trusted, and gives
// random access to a binary that arrives as a stream.
package binfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
)

// MaxRead bounds a table or note that is read whole.
const MaxRead = 256 << 20

// Slice returns size bytes of r from offset. If r is too short, the error names
// the part as what.
func Slice(r *io.SectionReader, offset, size uint64, what string) (*io.SectionReader, error) {
	if total := uint64(r.Size()); offset > total || size > total-offset {
		return nil, fmt.Errorf("%s is cut short: it claims %d bytes at offset %d of %d", what, size, offset, total)
	}
	return io.NewSectionReader(r, int64(offset), int64(size)), nil
}

// Read is like Slice, and reads the bytes, reusing buf.
func Read(buf []byte, r *io.SectionReader, offset, size uint64, what string) ([]byte, error) {
	part, err := Slice(r, offset, size, what)
	if err != nil {
		return nil, err
	}
	if size > MaxRead {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", what, MaxRead>>20)
	}
	buf = slices.Grow(buf[:0], int(size))[:size]
	if _, err := io.ReadFull(part, buf); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", what, err)
	}
	return buf, nil
}

// CString returns the text of data before the first NUL.
func CString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

// Guard runs parse, a call into debug/elf or debug/pe. Their documentation warns
// that damaged input can make them panic.
func Guard[T any](what string, parse func() (T, error)) (value T, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%s is damaged: %v", what, problem)
		}
	}()
	switch value, err = parse(); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("%s is cut short", what)
	case err != nil:
		err = fmt.Errorf("%s is damaged: %w", what, err)
	}
	return value, err
}

// ELF reads the headers of an ELF file.
func ELF(r *io.SectionReader) (*elf.File, error) {
	return Guard("the ELF file", func() (*elf.File, error) { return elf.NewFile(r) })
}

// Section reads a section as it is stored, reusing buf.
func Section(buf []byte, r *io.SectionReader, s *elf.Section) ([]byte, error) {
	if data, err := Read(buf, r, s.Offset, s.FileSize, ""); err == nil { // most need no name for an error
		return data, nil
	}
	return Read(buf, r, s.Offset, s.FileSize, fmt.Sprintf("section %.80s", s.Name))
}
