//go:build linux

package backend

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/code/sass"

	"github.com/tinylib/msgp/msgp"

	"github.com/spillstat/spillstat/internal/read/walk"
)

// signatures holds the parameters of each kernel of an image: nil if they are unknown.
type signatures map[string][]param

// readSignatures reads a code object, a cubin, or a bundle or fatbin of those. Anything
// else has none.
func readSignatures(image []byte) (signatures, error) {
	s := signatures{}
	if bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return s, s.readObject(section(image))
	}
	var err error
	walk.Each(func(item walk.Item) {
		if item.Kind == walk.Failed && !errors.Is(item.Err, walk.ErrNotGPUCode) { // what is not known is left to the driver
			err = cmp.Or(err, item.Err)
		} else if item.Code != nil {
			err = cmp.Or(err, s.readObject(item.Code))
		}
	}).Section(section(image), "the image")
	return s, err
}

// add keeps a kernel's parameters only if all its targets agree.
func (s signatures) add(kernel string, params []param) {
	if other, seen := s[kernel]; seen && (other == nil || !slices.Equal(other, params)) {
		params = nil
	}
	s[kernel] = params
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func (s signatures) readObject(data *io.SectionReader) error {
	f, err := object.Open(data)
	if err != nil {
		return err
	}
	if f.Machine == elf.EM_AMDGPU {
		return f.EachMetadata(s.readNote)
	}
	for _, section := range f.Sections {
		kernel, isInfo := strings.CutPrefix(section.Name, ".nv.info.")
		if !isInfo {
			continue
		}
		attributes, err := f.Table(section)
		if err != nil {
			return err
		}
		s.add(kernel, cubinParams(attributes))
	}
	return nil
}

// maxParamBytes is more than any device takes.
const maxParamBytes = 1 << 16

// readNote reads .args in a metadata note of an AMD code object.
func (s signatures) readNote(note []byte) error {
	if _, err := msgp.Skip(note); err == nil { // ReadIntfBytes believes any count
		metadata, _, _ := msgp.ReadIntfBytes(note)
		for _, kernel := range field[[]any](metadata, "amdhsa.kernels") {
			s.add(field[string](kernel, ".name"), amdParams(field[[]any](kernel, ".args")))
		}
	}
	return nil
}

func field[T any](object any, key string) T {
	fields, _ := object.(map[string]any)
	value, _ := fields[key].(T)
	return value
}

func amdParams(args []any) []param {
	kinds := map[string]argKind{"by_value": valueArg, "global_buffer": bufferArg, "dynamic_shared_pointer": localArg}
	params := []param{}
	for _, arg := range args {
		number := func(key string) int { return int(field[int64](arg, key)) + int(field[uint64](arg, key)) }
		if kind := field[string](arg, ".value_kind"); !strings.HasPrefix(kind, "hidden_") {
			p := param{kind: kinds[kind], size: number(".size"), offset: number(".offset")}
			if p.size < 0 || p.offset < 0 || p.offset > maxParamBytes {
				return nil
			}
			params = append(params, p)
		}
	}
	return params
}

// cubinParams reads a kernel's attributes. NVIDIA does not document them, so the parameters count
// only if they fill the space that is stated for them.
func cubinParams(data []byte) []param {
	const (
		paramInfo  = 0x17 // EIATTR_KPARAM_INFO
		paramBytes = 0x19 // EIATTR_CBANK_PARAM_SIZE
		paramBank  = 0x0a // EIATTR_PARAM_CBANK
	)
	byOrdinal, stated := map[int]param{}, 0
	err := sass.EachAttribute(data, func(attribute byte, value []byte) {
		half := func(at int) int { return int(binary.LittleEndian.Uint16(value[at:])) }
		switch {
		case attribute == paramInfo && len(value) == 12:
			byOrdinal[half(4)] = param{offset: half(6), size: half(10) >> 2}
		case attribute == paramBytes && len(value) == 2:
			stated = half(0)
		case attribute == paramBank && len(value) == 8 && stated == 0:
			stated = half(6)
		}
	})
	params, end := []param{}, 0
	for i := range len(byOrdinal) {
		p, ok := byOrdinal[i]
		if !ok {
			return nil
		}
		params, end = append(params, p), p.offset+p.size
	}
	if err != nil || end != stated {
		return nil
	}
	return params
}
