//go:build linux

package backend

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/read/walk"
)

// signatures holds the parameters of each kernel of an image: nil if they are unknown.
type signatures map[string][]param

// readSignatures reads a code object, a cubin, or a bundle or fatbin of those. Anything
// else has none.
func readSignatures(image []byte) (signatures, error) {
	s := signatures{}
	if bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return s, s.readELF(image)
	}
	var err error
	walk.Each(func(item walk.Item) {
		if err == nil {
			err = s.readItem(item)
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

// readItem leaves what it does not know, or is too large to check, to the driver.
func (s signatures) readItem(item walk.Item) error {
	if item.Kind == walk.Failed && !errors.Is(item.Err, walk.ErrNotGPUCode) {
		return item.Err
	}
	if item.Code == nil || item.Code.Size() > binfile.MaxRead {
		return nil
	}
	image, err := io.ReadAll(item.Code)
	if err != nil {
		return err
	}
	return s.readELF(image)
}

func (s signatures) readELF(image []byte) error {
	// Up to CUDA 12, e_version holds the toolkit's version, which debug/elf refuses.
	const versionOffset = 20
	image = bytes.Clone(image)
	if len(image) >= versionOffset+4 {
		binary.LittleEndian.PutUint32(image[versionOffset:], uint32(elf.EV_CURRENT))
	}
	file := section(image)
	f, err := binfile.ELF(file)
	if err != nil {
		return err
	} else if f.Machine != elf.EM_AMDGPU && f.Machine != elf.EM_CUDA {
		return errors.New("it is an ELF file for the host, not for a GPU")
	}
	for _, sec := range f.Sections {
		kernel, isInfo := strings.CutPrefix(sec.Name, ".nv.info.")
		if !isInfo && (f.Machine != elf.EM_AMDGPU || sec.Type != elf.SHT_NOTE) {
			continue
		}
		data, err := binfile.Section(nil, file, sec)
		if err != nil {
			return err
		}
		if isInfo {
			s.add(kernel, cubinParams(data))
		} else {
			s.readNotes(data)
		}
	}
	return nil
}

// maxParamBytes is more than any device takes.
const maxParamBytes = 1 << 16

// readNotes reads .args in the metadata notes of an AMD code object.
func (s signatures) readNotes(notes []byte) {
	const headerSize, metadataType = 12, 32
	word := func(i int) int { return int(binary.LittleEndian.Uint32(notes[4*i:])) }
	for len(notes) >= headerSize {
		start := headerSize + (word(0)+3)&^3
		end := start + word(1)
		if end > len(notes) {
			return
		}
		// Skip first, since ReadIntfBytes believes any count.
		if _, err := msgp.Skip(notes[start:end]); err == nil && word(2) == metadataType {
			metadata, _, _ := msgp.ReadIntfBytes(notes[start:end])
			for _, kernel := range field[[]any](metadata, "amdhsa.kernels") {
				s.add(field[string](kernel, ".name"), amdParams(field[[]any](kernel, ".args")))
			}
		}
		notes = notes[min((end+3)&^3, len(notes)):]
	}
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
		headerSize, sizedFormat = 4, 4
		paramInfo               = 0x17 // EIATTR_KPARAM_INFO
		paramBytes              = 0x19 // EIATTR_CBANK_PARAM_SIZE
		paramBank               = 0x0a // EIATTR_PARAM_CBANK
	)
	half := func(at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }
	byOrdinal, stated := map[int]param{}, 0
	for len(data) >= headerSize {
		size := headerSize
		if data[0] == sizedFormat {
			size += half(2)
		}
		switch {
		case size > len(data):
			return nil
		case data[1] == paramInfo && size == 16:
			byOrdinal[half(8)] = param{offset: half(10), size: half(14) >> 2}
		case data[1] == paramBytes:
			stated = half(2)
		case data[1] == paramBank && size == 12 && stated == 0:
			stated = half(10)
		}
		data = data[size:]
	}
	params, end := []param{}, 0
	for i := range len(byOrdinal) {
		p, ok := byOrdinal[i]
		if !ok {
			return nil
		}
		params, end = append(params, p), p.offset+p.size
	}
	if end != stated {
		return nil
	}
	return params
}
