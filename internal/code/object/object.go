// Package object parses the ELF file of an AMD code object or a cubin. The readers of figures, the
// decoders and the back ends all work from one [File].
//
// A cubin has several sections and symbols for each kernel, all with its long name. debug/elf
// searches and copies each name byte by byte, which takes longer than unpacking the cubin. So here
// the names are parts of one string, and each keeps all the others in memory.
package object

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// Offsets in the header of a 64-bit file.
const (
	versionAt    = 20 // e_version
	sectionsAt   = 40 // e_shoff
	flagsAt      = 48 // e_flags
	entrySizeAt  = 58 // e_shentsize
	namesIndexAt = 62 // e_shstrndx
	headerSize   = 64
)

var le = binary.LittleEndian

// A File is a parsed object. It is not safe for concurrent use.
type File struct {
	*elf.File
	Flags   uint32
	Toolkit byte // up to CUDA 12, the release that made a cubin: 129 for 12.9

	data     *io.SectionReader
	sections map[string]*elf.Section   // filled on first use
	symbols  map[*elf.Section][]Symbol // likewise, by table
	buf      *[]byte
	budget   int64 // the bytes that may still be read, since damaged offsets can lead anywhere
}

// A library has thousands of objects, and what is read of each is garbage at once.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Open reads the headers of an object.
func Open(data *io.SectionReader) (*File, error) {
	parsed, err := binfile.ELF(io.NewSectionReader(patched{data}, 0, data.Size()))
	if err != nil {
		return nil, err
	}
	if parsed.Machine != elf.EM_AMDGPU && parsed.Machine != elf.EM_CUDA {
		return nil, errors.New("it is an ELF file for the host, not for a GPU")
	}
	if parsed.Class != elf.ELFCLASS64 || parsed.Data != elf.ELFDATA2LSB {
		return nil, errors.New("the ELF file is not a 64-bit code object or cubin")
	}
	f := &File{File: parsed, data: data, symbols: map[*elf.Section][]Symbol{}}
	f.Rest()
	header, err := binfile.Read(nil, data, 0, headerSize, "the ELF header")
	if err != nil {
		return nil, err
	}
	f.Flags, f.Toolkit = le.Uint32(header[flagsAt:]), header[versionAt]
	return f, f.nameSections(header)
}

// Rest gives back the memory of the last read, and renews the limit on reading.
func (f *File) Rest() {
	if f.buf != nil {
		buffers.Put(f.buf)
	}
	f.buf, f.budget = nil, 16*f.data.Size()+16<<20
}

// patched reads a file as if its sections had no names, and e_version were 1. debug/elf refuses
// the toolkit's version there.
type patched struct{ r io.ReaderAt }

func (s patched) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.r.ReadAt(p, offset)
	patch := func(start int64, values ...byte) {
		for i, b := range values {
			if at := start + int64(i) - offset; at >= 0 && at < int64(n) {
				p[at] = b
			}
		}
	}
	patch(versionAt, byte(elf.EV_CURRENT), 0, 0, 0)
	patch(namesIndexAt, 0, 0)
	return n, err
}

func (f *File) nameSections(header []byte) error {
	index := uint32(le.Uint16(header[namesIndexAt:]))
	if index == 0 || len(f.Sections) == 0 {
		return nil
	}
	if index == uint32(elf.SHN_XINDEX) {
		index = f.Sections[0].Link
	}
	names, err := f.names(index)
	if err != nil {
		return err
	}
	entrySize := uint64(le.Uint16(header[entrySizeAt:]))
	table, err := f.Read(le.Uint64(header[sectionsAt:]), entrySize*uint64(len(f.Sections)), "the table of sections")
	for i := 0; err == nil && i < len(f.Sections); i++ {
		f.Sections[i].Name, err = f.nameAt(names, le.Uint32(table[uint64(i)*entrySize:]))
	}
	return err
}

// names returns the string table in the section of that number.
func (f *File) names(section uint32) (string, error) {
	if int64(section) >= int64(len(f.Sections)) || f.Sections[section].Type != elf.SHT_STRTAB {
		return "", errors.New("the ELF file is damaged: a table has no names")
	}
	text, err := f.Table(f.Sections[section])
	return string(text), err
}

func (f *File) nameAt(names string, offset uint32) (string, error) {
	name, _, ended := strings.Cut(names[min(uint64(offset), uint64(len(names))):], "\x00")
	if !ended {
		return "", errors.New("the ELF file is damaged: a name lies outside its table")
	}
	return name, f.spend(uint64(len(name) / 16)) // damaged names can all share one long text
}

func (f *File) spend(size uint64) error {
	f.budget -= int64(min(size, binfile.MaxRead))
	if f.budget < 0 {
		return errors.New("the ELF file is damaged: its parts overlap")
	}
	return nil
}

// Read returns bytes of the file, which stay valid until the next read. An error names them as what.
func (f *File) Read(offset, size uint64, what string) ([]byte, error) {
	return f.fill(size, func(buf []byte) ([]byte, error) { return binfile.Read(buf, f.data, offset, size, what) })
}

// Table is like Read, for a whole section as it is stored. A nil section is empty.
func (f *File) Table(s *elf.Section) ([]byte, error) {
	if s == nil {
		return nil, nil
	}
	return f.fill(s.FileSize, func(buf []byte) ([]byte, error) { return binfile.Section(buf, f.data, s) })
}

// Copy is like Read, into the caller's buffer.
func (f *File) Copy(buf []byte, offset, size uint64) ([]byte, error) {
	return binfile.Read(buf, f.data, offset, size, "a part")
}

// Content returns a copy of a section, unpacked if it is compressed. It may reuse buf.
func (f *File) Content(buf []byte, s *elf.Section) ([]byte, error) {
	if s.Flags&elf.SHF_COMPRESSED != 0 || s.Type == elf.SHT_NOBITS {
		return binfile.Guard("section "+s.Name, s.Data)
	}
	return binfile.Section(buf, f.data, s) // which is twice as fast
}

func (f *File) fill(size uint64, read func(buf []byte) ([]byte, error)) ([]byte, error) {
	if f.buf == nil {
		f.buf = buffers.Get().(*[]byte)
	}
	data, err := read(*f.buf)
	if err != nil {
		return nil, err
	}
	*f.buf = data
	return data, f.spend(size)
}

// Section returns the section of that name, or nil.
func (f *File) Section(name string) *elf.Section {
	if f.sections == nil {
		f.sections = make(map[string]*elf.Section, len(f.Sections))
		for _, s := range f.Sections {
			f.sections[s.Name] = s
		}
	}
	return f.sections[name]
}

// Base returns the address of a section. Unless the file is a linked code object, all its
// sections start at 0, and their offsets in the file serve to tell them apart.
func (f *File) Base(section elf.SectionIndex) uint64 {
	if f.Type == elf.ET_DYN {
		return f.Sections[section].Addr
	}
	return f.Sections[section].Offset
}
