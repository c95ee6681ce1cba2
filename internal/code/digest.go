package code

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/metrics"
)

// digestOf returns a digest of a function's code that is the same wherever the function and all
// that it refers to lie in the file.
func (m *machineCode) digestOf(f *function, code []byte) uint64 {
	if len(f.References) == 0 {
		return xxhash.Sum64(code)
	}
	digest, code := xxhash.New(), bytes.Clone(code)
	for _, r := range f.References {
		if r.Target-f.address < uint64(len(code)) && m.links[r.Address] == (isa.Link{}) {
			continue // a far branch moves with the function
		}
		clear(code[r.Address-f.address:][:r.Size])
		_, _ = digest.Write(m.referent(r)) // a digest takes every write
	}
	_, _ = digest.Write(code)
	return digest.Sum64()
}

// referent names the data that a reference leads to, if a symbol does. Callees count by their code.
func (m *machineCode) referent(r isa.Reference) []byte {
	if r.Target == 0 {
		return nil
	}
	if m.objects == nil {
		m.objects = append([]int{}, m.sorted(elf.STT_OBJECT)...)
	}
	name, offset := m.links[r.Address].Name+m.links[r.Target].Name, uint64(0)
	if s, _ := m.around(m.objects, r.Target); name == "" && s != nil && r.Target-s.Address < s.Size {
		name, offset = s.Name, r.Target-s.Address
	}
	name, _, _ = strings.Cut(name, ".") // what follows is a number or a hash of the unit
	return binary.LittleEndian.AppendUint64([]byte(name), offset)
}

// wholeDigest joins the digests of a kernel and its callees with the calls between them.
func wholeDigest(visits []visit) uint64 {
	var all []byte
	for _, v := range visits {
		all = binary.LittleEndian.AppendUint64(all, v.digest)
		for _, c := range v.calls {
			all = binary.AppendUvarint(all, uint64(c.to))
		}
	}
	return max(xxhash.Sum64(all), 1) // 0 stands for none
}

// rawDigest is for a target with no decoder. It leaves out callees, and can change when they move.
func (m *machineCode) rawDigest(kernel string) string {
	s, err := m.symbol(kernel)
	if err != nil {
		return ""
	}
	code, err := m.read(s.Section, s.Address, m.sizeOf(s))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%016x", xxhash.Sum64(code))
}

// fingerprint gives each kernel a digest of its bytes, and of all that it might call. It decodes nothing.
func (m *machineCode) fingerprint(kernels []metrics.Kernel) {
	isKernel := make(map[string]bool, len(kernels))
	for i := range kernels {
		isKernel[kernels[i].Name] = true
	}
	others, err := m.digestOfCallees(isKernel)
	for i := 0; i < len(kernels) && err == nil; i++ {
		s, _ := m.symbol(kernels[i].Name)
		if s == nil || s.Size == 0 {
			continue
		}
		if code, err := m.read(s.Section, s.Address, s.Size); err == nil {
			known := *cmp.Or(kernels[i].Code, &metrics.Code{})
			known.Bytes = strconv.FormatUint(xxhash.Sum64(code)^others, 16)
			kernels[i].Code = &known
		}
	}
}

// digestOfCallees returns a digest of the functions that lie in no kernel's symbol, and of the
// relocations that may lead to them. It is 0 if there are none.
func (m *machineCode) digestOfCallees(isKernel map[string]bool) (sum uint64, _ error) {
	const prime = 1099511628211
	end := uint64(0) // of the last kernel
	for _, i := range m.functions {
		switch s := &m.symbols[i]; {
		case isKernel[s.Name]:
			end = s.Address + s.Size
		case s.Address >= end:
			code, err := m.read(s.Section, s.Address, s.Size)
			if err != nil || s.Size == 0 {
				return 0, cmp.Or(err, errNoSymbol)
			}
			sum = sum*prime + xxhash.Sum64(code)
		}
	}
	for _, s := range m.Sections {
		if sum != 0 && isRelocations(s) && !strings.Contains(s.Name, "debug") {
			table, err := m.Table(s)
			if err != nil {
				return 0, err
			}
			sum = sum*prime + xxhash.Sum64(table)
		}
	}
	return sum, nil
}
