package container

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// The magic numbers of clang's offload bundles.
const (
	bundleMagic           = "__CLANG_OFFLOAD_BUNDLE__"
	compressedBundleMagic = "CCOB"
)

// Bundles lists a run of plain and compressed bundles, one for each translation
// unit.
func Bundles(r *io.SectionReader, visit func(Part) error) error {
	return eachAfterPadding(r, func(rest *io.SectionReader, offset uint64) (size uint64, err error) {
		label := fmt.Sprintf("bundle at offset %d", offset)
		magic, err := binfile.Read(nil, rest, 0, uint64(len(compressedBundleMagic)), "the "+label)
		if err != nil {
			return 0, err
		}
		part := Part{Label: label, Kind: Unit, List: bundleEntries}
		if string(magic) == compressedBundleMagic {
			size, err = compressedBundle(rest, &part)
		} else {
			size, err = walkBundle(rest, func(Part) error { return nil })
			part.Data = io.NewSectionReader(rest, 0, int64(size))
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", label, err)
		}
		return size, visit(part)
	})
}

func bundleEntries(r *io.SectionReader, visit func(Part) error) error {
	_, err := walkBundle(r, visit)
	return err
}

// walkBundle visits the device entries of the plain bundle that r starts with,
// and returns its size: a bundle ends where its furthest entry does.
func walkBundle(r *io.SectionReader, visit func(Part) error) (size uint64, err error) {
	const headerSize, entrySize, maxEntries, maxIDSize = 32, 24, 4096, 1024
	header, err := binfile.Read(nil, r, 0, headerSize, "the header")
	if err != nil {
		return 0, err
	}
	count := le.Uint64(header[len(bundleMagic):])
	if string(header[:len(bundleMagic)]) != bundleMagic || count == 0 || count > maxEntries {
		return 0, errors.New("the header is damaged")
	}
	var total uint64
	at := uint64(headerSize)
	for range count {
		if header, err = binfile.Read(header, r, at, entrySize, "the table of entries"); err != nil {
			return 0, err
		}
		offset, length, idSize := le.Uint64(header), le.Uint64(header[8:]), le.Uint64(header[16:])
		if idSize > maxIDSize {
			return 0, errors.New("the table of entries is damaged")
		}
		if header, err = binfile.Read(header, r, at+entrySize, idSize, "the table of entries"); err != nil {
			return 0, err
		}
		id := string(header)
		at += entrySize + idSize
		size = max(size, at)
		if length == 0 && strings.HasPrefix(id, "host-") {
			continue
		}

		data, err := binfile.Slice(r, offset, length, "entry "+id)
		if err != nil {
			return 0, err
		}
		size, total = max(size, offset+length), total+length
		part := Part{Label: id, Kind: Device, Data: data}
		if strings.HasPrefix(id, "host-") {
			part.Kind = Member
		}
		if err := visit(part); err != nil {
			return 0, err
		}
	}
	if total > size {
		return 0, errors.New("the table of entries is damaged: they overlap")
	}
	return size, nil
}
