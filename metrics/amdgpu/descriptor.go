package amdgpu

import (
	"cmp"
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
)

// descriptors holds the bytes of a code object's kernel descriptors, by their symbols.
type descriptors map[string]*[amdmeta.DescriptorSize]byte

// readDescriptors reads those that lie close together at once, since a library has very many.
func readDescriptors(f *object.File) (descriptors, error) {
	const size, mostAtOnce = amdmeta.DescriptorSize, 1 << 20
	// The dynamic table is far smaller, and has every kernel that can be launched.
	symbols, err := f.SymbolsOf(cmp.Or(f.SectionByType(elf.SHT_DYNSYM), f.SectionByType(elf.SHT_SYMTAB)))
	if err != nil {
		return nil, err
	}
	type place struct {
		symbol string
		offset uint64
	}
	var places []place
	for i := range symbols {
		s := &symbols[i]
		if !s.Defined || !strings.HasSuffix(s.Name, ".kd") {
			continue
		}
		section := f.Sections[s.Section]
		if section.Type == elf.SHT_NOBITS { // a file of debug information
			continue
		}
		within := s.Value - section.Addr
		if section.FileSize < size || within > section.FileSize-size {
			return nil, errors.New("the code object is damaged: a kernel descriptor lies outside its section")
		}
		places = append(places, place{s.Name, section.Offset + within})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.offset, b.offset) })

	found := make(descriptors, len(places))
	for len(places) > 0 {
		start, n := places[0].offset, 1
		for n < len(places) && places[n].offset-start < mostAtOnce {
			n++
		}
		data, err := f.Read(start, places[n-1].offset-start+size, "a kernel descriptor")
		if err != nil {
			return nil, err
		}
		copies := make([][size]byte, n)
		for i, p := range places[:n] {
			copy(copies[i][:], data[p.offset-start:])
			found[p.symbol] = &copies[i]
		}
		places = places[n:]
	}
	return found, nil
}
