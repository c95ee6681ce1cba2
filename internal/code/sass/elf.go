package sass

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// A cubin has several sections and symbols for each kernel, all with its long name. debug/elf
// searches and copies each name byte by byte, which takes longer than unpacking the cubin. So here
// the names are parts of one string, and debug/elf reads them only in a file that is unusual or damaged.

// ELF reads the headers of a cubin. A name keeps all names in memory.
func ELF(file *io.SectionReader) (*elf.File, error) {
	f, err := binfile.ELF(io.NewSectionReader(patched{file, true}, 0, file.Size()))
	if err == nil && nameSections(f, file) {
		return f, nil
	}
	return binfile.ELF(io.NewSectionReader(patched{file, false}, 0, file.Size()))
}

// Offsets in the header of a 64-bit file.
const (
	VersionOffset  = 20 // e_version
	sectionsOffset = 40 // e_shoff
	entrySizeAt    = 58 // e_shentsize
	namesIndexAt   = 62 // e_shstrndx
	elfHeaderSize  = 64
)

// patched reads e_version as 1. Up to CUDA 12 it holds the toolkit's version, which debug/elf refuses.
type patched struct {
	r       io.ReaderAt
	unnamed bool // it also reads as if the sections had no names
}

func (s patched) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.r.ReadAt(p, offset)
	patch := func(start int64, values ...byte) {
		for i, b := range values {
			if at := start + int64(i) - offset; at >= 0 && at < int64(n) {
				p[at] = b
			}
		}
	}
	patch(VersionOffset, byte(elf.EV_CURRENT), 0, 0, 0)
	if s.unnamed {
		patch(namesIndexAt, 0, 0)
	}
	return n, err
}

var le = binary.LittleEndian

func isUsual(f *elf.File) bool { return f.Class == elf.ELFCLASS64 && f.Data == elf.ELFDATA2LSB }

// nameSections reports whether it could name every section.
func nameSections(f *elf.File, file *io.SectionReader) bool {
	header, err := binfile.Read(nil, file, 0, elfHeaderSize, "")
	if err != nil || !isUsual(f) {
		return false
	}
	entrySize := uint64(le.Uint16(header[entrySizeAt:]))
	names, ok := stringTable(f, file, uint32(le.Uint16(header[namesIndexAt:])))
	table, err := binfile.Read(nil, file, le.Uint64(header[sectionsOffset:]), entrySize*uint64(len(f.Sections)), "")
	for i := 0; ok && err == nil && i < len(f.Sections); i++ {
		f.Sections[i].Name, ok = nameAt(names, le.Uint32(table[uint64(i)*entrySize:]))
	}
	return ok && err == nil
}

func stringTable(f *elf.File, file *io.SectionReader, index uint32) (string, bool) {
	if index == 0 || index >= uint32(min(len(f.Sections), int(elf.SHN_LORESERVE))) {
		return "", false
	}
	s := f.Sections[index]
	if s.Type != elf.SHT_STRTAB || s.Flags&elf.SHF_COMPRESSED != 0 {
		return "", false
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	var err error
	*buf, err = binfile.Section(*buf, file, s)
	return string(*buf), err == nil
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func nameAt(names string, offset uint32) (string, bool) {
	name, _, ended := strings.Cut(names[min(uint64(offset), uint64(len(names))):], "\x00")
	return name, ended
}

// Symbols is like [elf.File.Symbols]. A name keeps all names in memory.
func Symbols(f *elf.File, file *io.SectionReader) ([]elf.Symbol, error) {
	if symbols, ok := usualSymbols(f, file); ok {
		return symbols, nil
	}
	return binfile.Guard("the symbol table", f.Symbols)
}

func usualSymbols(f *elf.File, file *io.SectionReader) ([]elf.Symbol, bool) {
	s := f.SectionByType(elf.SHT_SYMTAB)
	if s == nil || !isUsual(f) || s.Flags&elf.SHF_COMPRESSED != 0 || s.FileSize == 0 || s.FileSize%elf.Sym64Size != 0 {
		return nil, false
	}
	names, ok := stringTable(f, file, s.Link)
	table, err := binfile.Section(nil, file, s)
	if !ok || err != nil {
		return nil, false
	}
	symbols := make([]elf.Symbol, len(table)/elf.Sym64Size-1) // without the first, which is empty
	for i := range symbols {
		entry := table[(i+1)*elf.Sym64Size:]
		symbols[i] = elf.Symbol{
			Info: entry[4], Other: entry[5], Section: elf.SectionIndex(le.Uint16(entry[6:])), Value: le.Uint64(entry[8:]), Size: le.Uint64(entry[16:]),
		}
		if symbols[i].Name, ok = nameAt(names, le.Uint32(entry)); !ok {
			return nil, false
		}
	}
	return symbols, true
}
