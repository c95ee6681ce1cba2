package container

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// Some libraries hold their kernels as arrays, and load those by hand. This file finds such code in
// a section of data, at any alignment. The entries of a plain bundle are found as ELF files.

// An embedding is one format that an array can have.
type embedding struct {
	magic string // at least magicSize bytes
	// size returns that of the thing that r starts with, or 0 if it is none. A program that reads or
	// writes a format has its magic number too.
	size func(r *io.SectionReader) uint64
}

var embeddings = []embedding{
	{elf.ELFMAG + "\x02\x01\x01", gpuELFSize},
	{FatbinMagic + "\x01\x00\x10\x00", fatbinSize},
	{compressedBundleMagic + "\x01\x00\x00", compressedBundleSize}, // then its version and method
	{compressedBundleMagic + "\x01\x00\x01", compressedBundleSize},
	{compressedBundleMagic + "\x02\x00\x00", compressedBundleSize},
	{compressedBundleMagic + "\x02\x00\x01", compressedBundleSize},
	{compressedBundleMagic + "\x03\x00\x00", compressedBundleSize},
	{compressedBundleMagic + "\x03\x00\x01", compressedBundleSize},
}

// The search looks at each aligned word once. Wherever a magic number stands, one such word lies
// wholly inside it.
const (
	wordSize     = 4
	magicSize    = 2*wordSize - 1
	searchWindow = 128 << 10
	wordHashBits = 15
)

func wordHash(word uint32) uint32 {
	const goldenRatio = 0x9e3779b1
	return word * goldenRatio >> (32 - wordHashBits)
}

// inMagic says, by its hash, whether a word may lie inside a magic number.
var inMagic = func() (table [1 << wordHashBits]bool) {
	for _, e := range embeddings {
		for offset := range wordSize {
			table[wordHash(le.Uint32([]byte(e.magic[offset:magicSize])))] = true
		}
	}
	return table
}()

var windows = sync.Pool{New: func() any { return new([searchWindow]byte) }}

// embedded lists the GPU code in the data of the named section.
func embedded(data *io.SectionReader, section string, visit func(Part) error) error {
	const mostFalseStarts = 10_000
	buffer := windows.Get().(*[searchWindow]byte)
	defer windows.Put(buffer)
	var window []byte // what has been read from offset on
	falseStarts := 0
	for offset, end := uint64(0), uint64(data.Size()); offset+binaryHeaderSize <= end; {
		if len(window) < binaryHeaderSize {
			var err error
			window, err = binfile.Read(buffer[:], data, offset, min(end-offset, searchWindow), "section "+section)
			if err != nil {
				return err
			}
		}
		skip, e := nextMagic(window)
		if e != nil {
			start := offset + skip
			size := e.size(io.NewSectionReader(data, int64(start), int64(end-start)))
			skip += max(size, 1)
			if size == 0 {
				falseStarts++
			} else if err := visit(Part{Label: fmt.Sprintf("%s at offset %d", section, start), Kind: Device, Data: io.NewSectionReader(data, int64(start), int64(size))}); err != nil {
				return err
			}
		}
		if falseStarts > mostFalseStarts {
			return fmt.Errorf("section %s has more false starts of GPU code than the limit of %d", section, mostFalseStarts)
		}
		offset += skip
		window = window[min(skip, uint64(len(window))):]
	}
	return nil
}

// binaryHeaderSize is less than any GPU code takes.
const binaryHeaderSize = 32

// nextMagic returns where the first magic number in window starts. If it finds none, it returns how
// many bytes certainly start none.
func nextMagic(window []byte) (uint64, *embedding) {
	const margin = 4 * wordSize
	for rest := window; len(rest) >= margin; rest = rest[2*wordSize:] {
		words := le.Uint64(rest)
		if !inMagic[wordHash(uint32(words))] && !inMagic[wordHash(uint32(words>>32))] {
			continue
		}
		at := len(window) - len(rest)
		for start := max(at-wordSize+1, 0); start <= at+wordSize; start++ {
			for i := range embeddings {
				if e := &embeddings[i]; bytes.HasPrefix(window[start:], []byte(e.magic)) {
					return uint64(start), e
				}
			}
		}
	}
	return uint64(len(window) - margin - wordSize), nil
}

// gpuELFSize is for a cubin or a code object, which ends where its furthest table or section does.
func gpuELFSize(r *io.SectionReader) uint64 {
	const headerSize, sectionSize = 64, 64
	head, err := binfile.Read(nil, r, 0, headerSize, "")
	if err != nil || !IsCubin(head) && !IsCodeObject(head) {
		return 0
	}
	var h elf.Header64
	_, _ = binary.Decode(head, le, &h) // head is long enough
	if h.Ehsize != headerSize || h.Shentsize != sectionSize || h.Shoff == 0 {
		return 0
	}
	limit := uint64(r.Size())
	size := min(h.Phoff, limit) + uint64(h.Phnum)*uint64(h.Phentsize)
	var entry []byte
	for i, count := uint64(0), max(uint64(h.Shnum), 1); i < count; i++ {
		entry, err = binfile.Read(entry, r, h.Shoff+i*sectionSize, sectionSize, "")
		if err != nil {
			return limit // its reader will say that it is cut short
		}
		kind, offset, length := elf.SectionType(le.Uint32(entry[4:])), le.Uint64(entry[24:]), le.Uint64(entry[32:])
		if i == 0 && h.Shnum == 0 { // there are too many for the header
			count = length
		}
		size = max(size, h.Shoff+(i+1)*sectionSize)
		if kind != elf.SHT_NULL && kind != elf.SHT_NOBITS && kind < elf.SHT_LOPROC && offset <= limit && length <= limit-offset {
			size = max(size, offset+length)
		}
	}
	return min(size, limit)
}

func fatbinSize(r *io.SectionReader) uint64 {
	const headerSize = 16
	header, err := binfile.Read(nil, r, 0, headerSize, "")
	if err != nil {
		return 0
	}
	entries, err := binfile.Slice(r, headerSize, le.Uint64(header[8:]), "")
	if err != nil || entries.Size() == 0 {
		return 0
	}
	// One sound entry is proof, and the reader of fatbins reports damage after that.
	proof := errors.New("it has an entry")
	if !errors.Is(fatbinEntries(entries, func(Part) error { return proof }), proof) {
		return 0
	}
	return headerSize + uint64(entries.Size())
}

func compressedBundleSize(r *io.SectionReader) uint64 {
	var part Part
	size, err := compressedBundle(r, &part)
	if err != nil {
		return 0
	}
	const zlibStart, zstdStart = "\x78", "\x28\xb5\x2f\xfd"
	start, err := binfile.Read(nil, part.Data, 0, uint64(len(zstdStart)), "")
	if err != nil || string(start) != zstdStart && string(start[:1]) != zlibStart {
		return 0
	}
	return size
}
