package code

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/cespare/xxhash/v2"
	"github.com/spillstat/spillstat/internal/code/isa"
)

// digestOf returns a digest of a function's code that is the same wherever the function and all
// that it refers to lie in the file. It overwrites code.
func (m *machineCode) digestOf(f *function, code []byte) uint64 {
	digest := xxhash.New()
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
func (m *machineCode) rawDigest(s *object.Symbol) (uint64, error) {
	code, err := m.read(s.Section, s.Address, m.sizeOf(s))
	return xxhash.Sum64(code), err
}
