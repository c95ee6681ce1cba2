package container

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/tinylib/msgp/msgp"
)

// ROCm's split packages move the GPU code of their libraries to kpack archives, one for each
// family of targets. An archive has a header of 16 bytes, the code objects, and a table of
// contents in MessagePack. The format is that of shared/kpack in ROCm/rocm-systems.

// IsKpack recognises a kpack archive. Its magic number is a plain word, so a version must follow.
func IsKpack(head []byte) bool {
	return bytes.HasPrefix(head, []byte("KPAK")) && (len(head) < 6 || head[5] == 0)
}

// Kpack lists the code objects of a kpack archive.
func Kpack(r *io.SectionReader, visit func(Part) error) error {
	header, err := binfile.Read(nil, r, 0, 16, "the header")
	if err != nil {
		return err
	}
	if version := le.Uint32(header[4:]); version != 1 {
		return fmt.Errorf("the kpack archive has version %d, and only 1 is known", version)
	}
	start := le.Uint64(header[8:])
	contents, err := readMessagePack(r, start, "the table of contents")
	if err != nil {
		return err
	}
	blobs, err := kpackBlobs(r, contents)
	if err != nil {
		return err
	}

	errDamaged := errors.New("the table of contents is damaged")
	binaries := field[map[string]any](contents, "toc")
	if binaries == nil {
		return errDamaged
	}
	listed := 0
	for _, name := range slices.Sorted(maps.Keys(binaries)) {
		targets := field[map[string]any](binaries, name)
		for _, target := range slices.Sorted(maps.Keys(targets)) {
			ordinal := number(targets[target], "ordinal")
			if ordinal >= uint64(len(blobs)) || blobs[ordinal].Data == nil {
				return errDamaged
			}
			part := blobs[ordinal]
			blobs[ordinal] = Part{}
			listed++
			part.Label, part.Kind = name+" for "+target, Device
			part.Target = unitNumber.ReplaceAllString(name, "")
			part.Size = cmp.Or(part.Size, number(targets[target], "original_size"))
			if err := visit(part); err != nil {
				return err
			}
		}
	}
	if listed < len(blobs) {
		return errDamaged
	}
	return nil
}

// unitNumber follows the name of a binary, for each of its translation units.
var unitNumber = regexp.MustCompile(`#\d+$`)

// kpackBlobs returns the stored code objects, by their ordinals.
func kpackBlobs(r *io.SectionReader, contents any) (blobs []Part, _ error) {
	switch scheme := field[string](contents, "compression_scheme"); scheme {
	case "zstd-per-kernel":
		frames, err := binfile.Slice(r, number(contents, "zstd_offset"), number(contents, "zstd_size"), "the compressed data")
		if err != nil {
			return nil, err
		}
		return kpackFrames(frames)
	case "none", "":
		for _, blob := range field[[]any](contents, "blobs") {
			data, err := binfile.Slice(r, number(blob, "offset"), number(blob, "size"), "a code object")
			if err != nil {
				return nil, err
			}
			blobs = append(blobs, Part{Data: data})
		}
		return blobs, nil
	default:
		return nil, fmt.Errorf("the compression %.40q of the kpack archive is not known", scheme)
	}
}

// kpackFrames reads a count, and that many zstd frames, each after its size.
func kpackFrames(r *io.SectionReader) (blobs []Part, _ error) {
	const what, wordSize = "a compressed code object", 4
	count, err := binfile.Read(nil, r, 0, wordSize, what)
	if err != nil {
		return nil, err
	}
	offset := uint64(wordSize)
	for range le.Uint32(count) {
		start, err := binfile.Read(nil, r, offset, wordSize+zstd.HeaderMaxSize, what) // any frame of code is longer
		if err != nil {
			return nil, err
		}
		var header zstd.Header
		if err := header.Decode(start[wordSize:]); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", what, err)
		}
		frame, err := binfile.Slice(r, offset+wordSize, uint64(le.Uint32(start)), what)
		if err != nil {
			return nil, err
		}
		blobs = append(blobs, Part{Data: frame, Size: header.FrameContentSize, Unpack: func() (io.ReadCloser, error) { return OpenZstd(fromStart(frame)) }})
		offset += wordSize + uint64(frame.Size())
	}
	return blobs, nil
}

// splitPart reads the marker of a library whose GPU code was moved to a kpack archive.
func splitPart(r *io.SectionReader, marker section) (Part, error) {
	const what = "the reference to a kpack archive"
	data, err := binfile.Slice(r, marker.offset, marker.size, what)
	if err != nil {
		return Part{}, err
	}
	reference, err := readMessagePack(data, 0, what)
	return Part{Label: marker.name, Kind: Split, Target: field[string](reference, "kernel_name")}, err
}

// readMessagePack reads the value at an offset, which r ends with.
func readMessagePack(r *io.SectionReader, offset uint64, what string) (value any, _ error) {
	data, err := binfile.Read(nil, r, offset, uint64(r.Size())-min(offset, uint64(r.Size())), what)
	if err != nil {
		return nil, err
	}
	_, err = msgp.Skip(data) // first, since ReadIntfBytes believes any count
	if err == nil {
		value, _, err = msgp.ReadIntfBytes(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged or cut short", what)
	}
	return value, nil
}

func field[T any](object any, key string) T {
	fields, _ := object.(map[string]any)
	value, _ := fields[key].(T)
	return value
}

func number(object any, key string) uint64 {
	return uint64(field[int64](object, key)) + field[uint64](object, key)
}
