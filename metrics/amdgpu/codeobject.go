// Package amdgpu reads the kernels of AMD code objects, and of the assembly and
// optimization records that clang writes beside them.
//
// Code objects and assembly hold the same metadata:
//
//	.name:             axpy
//	.vgpr_count:       48
//	.agpr_count:       40
//	.vgpr_spill_count: 0
//
// Its count of vector registers includes AGPRs, and it has no occupancy, so the
// readers complete each kernel with [metrics.Kernel.Derive]. Package scan finds
// code objects inside bundles, libraries and archives.
package amdgpu

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/metrics"
)

// Code is what a code object, assembly or an optimization record says.
type Code struct {
	Kernels   []metrics.Kernel // without device functions
	Compilers []string         // that made it, such as "clang 22.1.8"; a record names none
}

// A library has hundreds of code objects, and their notes are garbage at once.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// ReadCodeObject returns the kernels of a code object of version 3 or later. It
// reads only headers and notes. A code object can have no kernels.
func ReadCodeObject(r io.ReaderAt, size int64) (*Code, error) {
	file := io.NewSectionReader(r, 0, size)
	f, err := binfile.ELF(file)
	if err != nil {
		return nil, err
	}
	if f.Machine != elf.EM_AMDGPU || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil, errors.New("the ELF file is not an AMD code object")
	}
	object, err := readOrigin(file, f)
	if err != nil {
		return nil, err
	}

	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	var (
		kernels []metrics.Kernel
		found   bool
		total   uint64
	)
	for _, area := range noteAreas(f) {
		total += area.size
		if total > uint64(size) {
			return nil, errors.New("the notes of the code object are cut short or overlap")
		}
		if *buf, err = binfile.Read(*buf, file, area.offset, area.size, "the metadata note"); err != nil {
			return nil, err
		}
		err := eachMetadataNote(*buf, func(note []byte) (err error) {
			found = true
			kernels, err = appendKernels(kernels, note, object)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if !found {
		return nil, errors.New("the code object has no metadata note: it is stripped, or older than version 3")
	}
	return &Code{kernels, object.Compilers}, nil
}

// readOrigin finds the target in e_flags, for version 3, whose metadata names none.
func readOrigin(file *io.SectionReader, f *elf.File) (amdmeta.Origin, error) {
	const flagsOffset = 48
	flags, err := binfile.Read(nil, file, flagsOffset, 1, "the ELF header")
	if err != nil {
		return amdmeta.Origin{}, err
	}
	o := amdmeta.Origin{Target: target.ByMach(flags[0])}
	if s := f.Section(".comment"); s != nil {
		comment, err := binfile.Section(nil, file, s)
		if err != nil {
			return amdmeta.Origin{}, err
		}
		o.Identify(comment)
	}
	return o, nil
}

type area struct{ offset, size uint64 }

// noteAreas uses segments only if there are no sections, since both cover the
// same notes.
func noteAreas(f *elf.File) []area {
	var areas []area
	for _, s := range f.Sections {
		if s.Type == elf.SHT_NOTE {
			areas = append(areas, area{s.Offset, s.FileSize})
		}
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_NOTE && len(f.Sections) == 0 {
			areas = append(areas, area{p.Off, p.Filesz})
		}
	}
	return areas
}

// eachMetadataNote visits every NT_AMDGPU_METADATA note: link-time optimization
// leaves one for each partition.
func eachMetadataNote(notes []byte, visit func([]byte) error) error {
	const headerSize, metadataType = 12, 32
	pad := func(n uint64) uint64 { return (n + 3) &^ 3 }
	for len(notes) >= headerSize {
		nameSize, size := uint64(binary.LittleEndian.Uint32(notes)), uint64(binary.LittleEndian.Uint32(notes[4:]))
		start := headerSize + pad(nameSize)
		if start+size > uint64(len(notes)) {
			return errors.New("a note of the code object is cut short")
		}
		if string(notes[headerSize:headerSize+nameSize]) == "AMDGPU\x00" && binary.LittleEndian.Uint32(notes[8:]) == metadataType {
			if err := visit(notes[start : start+size]); err != nil {
				return err
			}
		}
		notes = notes[min(start+pad(size), uint64(len(notes))):]
	}
	return nil
}
