package container

import (
	"debug/elf"
	"debug/pe"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

type section struct {
	name         string
	offset, size uint64
	isData       bool // it may hold the arrays of the program
}

// errNoSections is the error for a host file that cannot say where its GPU code is.
var errNoSections = errors.New("the ELF file has no table of sections, so any GPU code in it cannot be found")

// ELF lists the sections and the arrays with GPU code of an object, library or executable.
func ELF(r *io.SectionReader, visit func(Part) error) error {
	f, err := binfile.ELF(r)
	if err != nil {
		return err
	}
	if len(f.Sections) == 0 && f.Type != elf.ET_CORE {
		return errNoSections
	}
	var sections []section
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS { // as all are in a file of debug information
			sections = append(sections, section{s.Name, s.Offset, s.FileSize, isELFData(s)})
		}
	}
	return deviceSections(r, sections, f.Type != elf.ET_REL, visit)
}

func isELFData(s *elf.Section) bool {
	isForUnwinding := strings.HasPrefix(s.Name, ".eh_frame") || strings.HasPrefix(s.Name, ".gcc_except_table")
	return s.Type == elf.SHT_PROGBITS && s.Flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) == elf.SHF_ALLOC && !isForUnwinding
}

func isPEData(characteristics uint32) bool {
	return characteristics&(pe.IMAGE_SCN_CNT_INITIALIZED_DATA|pe.IMAGE_SCN_MEM_DISCARDABLE) == pe.IMAGE_SCN_CNT_INITIALIZED_DATA
}

// PE is like ELF for Windows: an EXE, a DLL or a COFF object.
func PE(r *io.SectionReader, visit func(Part) error) error {
	if header, err := binfile.Read(nil, r, 0, bigHeaderSize, "the header"); err == nil && isBigCOFF(header) {
		return bigCOFF(r, header, visit)
	}
	f, err := binfile.Guard("the PE or COFF file", func() (*pe.File, error) { return pe.NewFile(r) })
	if err != nil {
		return err
	}
	linked := f.OptionalHeader != nil
	var sections []section
	for _, s := range f.Sections {
		size := s.Size
		if linked { // the stored size is rounded up, and the rest need not be zero
			size = min(size, s.VirtualSize)
		}
		if s.Offset != 0 {
			sections = append(sections, section{s.Name, uint64(s.Offset), uint64(size), isPEData(s.Characteristics)})
		}
	}
	return deviceSections(r, sections, linked, visit)
}

// is allows for a Windows image, which keeps only 8 bytes of a name.
func (s section) is(name string) bool { return s.name == name || s.name == name[:8] }

func deviceSections(r *io.SectionReader, sections []section, linked bool, visit func(Part) error) error {
	// After a device link, the relocatable code is an earlier form of the same kernels.
	deviceLinked := linked && slices.ContainsFunc(sections, func(s section) bool { return s.is(".nv_fatbin") })
	// What is left of a split library's .hip_fatbin is no bundle. Windows has the shorter name.
	if i := slices.IndexFunc(sections, func(s section) bool { return s.name == ".rocm_kpack_ref" || s.name == ".kpackrf" }); i >= 0 {
		part, err := splitPart(r, sections[i])
		if err == nil {
			err = visit(part)
		}
		if err != nil {
			return err
		}
		sections = slices.DeleteFunc(sections, func(s section) bool { return s.is(".hip_fatbin") })
	}
	var total uint64
	var arrays []Part
	for _, s := range sections {
		id, inBundle := strings.CutPrefix(s.name, bundleMagic)
		isDevice := s.is(".hip_fatbin") || s.is(".nv_fatbin") || s.is("__nv_relfatbin") ||
			s.is(".llvm.offloading") || inBundle && !strings.HasPrefix(id, "host-")
		if !isDevice && !s.isData || s.is("__nv_relfatbin") && deviceLinked || s.size == 0 {
			continue
		}
		label := fmt.Sprintf("%.80s", s.name)
		data, err := binfile.Slice(r, s.offset, s.size, "section "+label)
		if err != nil {
			return err
		}
		total += s.size
		if total > uint64(r.Size()) {
			return errors.New("the file is damaged: its sections overlap")
		}
		part := Part{Label: label, Kind: Device, Data: data}
		if !isDevice {
			arrays = append(arrays, part)
		} else if err := visit(part); err != nil {
			return err
		}
	}
	// These come last, so that other cores read the sections above during the search.
	for _, part := range arrays {
		if err := embedded(part.Data, part.Label, visit); err != nil {
			return err
		}
	}
	return nil
}
