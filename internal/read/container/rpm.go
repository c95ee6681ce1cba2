package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"

	"github.com/cavaliergopher/cpio"
)

// RPMMagic starts an RPM package.
const RPMMagic = "\xed\xab\xee\xdb"

// OpenRPM returns the payload of an RPM package, which is a compressed cpio archive. Before it
// come a lead of 96 bytes and two headers, of which the first is padded to 8 bytes.
func OpenRPM(r io.Reader) (io.ReadCloser, error) {
	const leadSize, entrySize = 96, 16
	whole := noEnd{r}
	skip := int64(leadSize)
	for _, alignment := range []int64{8, 1} {
		var header struct{ Magic, _, Entries, DataSize uint32 }
		if _, err := io.CopyN(io.Discard, whole, skip); err != nil {
			return nil, err
		}
		if err := binary.Read(whole, binary.BigEndian, &header); err != nil {
			return nil, err
		}
		if header.Magic != 0x8eade801 {
			return nil, errors.New("a header of the RPM package is damaged")
		}
		skip = entrySize*int64(header.Entries) + int64(header.DataSize)
		skip += -skip & (alignment - 1)
	}
	_, err := io.CopyN(io.Discard, whole, skip)
	return io.NopCloser(r), err
}

// IsCpio recognises a cpio archive by its magic number, and the hexadecimal fields after it.
func IsCpio(head []byte) bool {
	return bytes.HasPrefix(head, []byte("07070")) && cpioHeader.Match(head)
}

var cpioHeader = regexp.MustCompile(`^07070[12][[:xdigit:]]{104}`)

// Cpio lists the files of a cpio archive.
func Cpio(r io.Reader, visit func(Part) error) error {
	archive := cpio.NewReader(noEnd{r})
	// Of the names of one file, only the last comes with its content. The others wait here.
	const mostWaiting = 1 << 16
	waiting := map[int64][]string{} // by inode
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return readPadding(r)
		}
		switch {
		case err != nil:
		case header.Linkname != "":
			err = visit(Part{Label: header.Name, Kind: Link, Target: header.Linkname})
		case !header.Mode.IsRegular():
		case header.Size == 0 && header.Links > len(waiting[header.Inode])+1:
			waiting[header.Inode] = append(waiting[header.Inode], header.Name)
			if len(waiting) > mostWaiting || header.Links > mostWaiting {
				err = errors.New("its hard links have no content")
			}
		default:
			err = visit(streamedMember(header.Name, archive, header.Size))
			for names := waiting[header.Inode]; err == nil && len(names) > 0; names = names[1:] {
				err = visit(Part{Label: names[0], Kind: Link, Target: header.Name})
			}
			delete(waiting, header.Inode)
		}
		if err != nil {
			return err
		}
	}
}
