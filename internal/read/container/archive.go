package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// The magic numbers of static libraries. A thin one only names its members' files, and a Debian
// package has the same form.
const (
	ArchiveMagic     = "!<arch>\n"
	ThinArchiveMagic = "!<thin>\n"
	DebMagic         = ArchiveMagic + "debian-binary"
)

const maxPathSize = 4096

// Archive lists the members of a static library in the GNU, BSD or Microsoft format.
func Archive(r *io.SectionReader, visit func(Part) error) error { return archive(r, false, visit) }

// ThinArchive lists the files that a thin archive names. One that is a library itself is named
// for each of its members, and listed once.
func ThinArchive(r *io.SectionReader, visit func(Part) error) error {
	listed := map[string]bool{}
	return archive(r, true, func(part Part) error {
		if listed[part.Target] {
			return nil
		}
		listed[part.Target] = true
		return visit(part)
	})
}

// Deb lists the archives in a Debian package.
func Deb(r *io.SectionReader, visit func(Part) error) error {
	hasData := false
	err := Archive(r, func(part Part) error {
		hasData = hasData || strings.HasPrefix(part.Label, "data.tar")
		return visit(part)
	})
	if err == nil && !hasData {
		return errors.New("it has no data.tar")
	}
	return err
}

func archive(r *io.SectionReader, thin bool, visit func(Part) error) error {
	const headerSize = 60
	var header, longNames []byte
	var lastIndexed uint64
	offset := uint64(len(ArchiveMagic))
	for offset < uint64(r.Size()) {
		var err error
		if header, err = binfile.Read(header, r, offset, headerSize, "the header of a member"); err != nil {
			return err
		}
		name := strings.TrimRight(string(header[:16]), " ")
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 64)
		if err != nil || string(header[58:]) != "`\n" {
			return fmt.Errorf("the header of the member at offset %d is damaged", offset)
		}
		isTable := name == "/" || name == "//" || name == "/SYM64/" || strings.HasPrefix(name, "/<")
		if thin && !isTable {
			size = 0
		}
		data, err := binfile.Slice(r, offset+headerSize, size, "member "+memberName(name, longNames))
		if err != nil {
			return err
		}

		switch {
		case name == "/" && offset == uint64(len(ArchiveMagic)):
			lastIndexed, err = lastIndexedMember(data)
		case name == "//":
			longNames, err = binfile.Read(nil, data, 0, size, "the table of member names")
		case isTable: // other indexes
		case thin:
			path := memberName(name, longNames)
			err = visit(Part{Label: path, Kind: Outside, Target: path})
		case strings.HasPrefix(name, "#1/"):
			err = visitBSD(name, data, visit)
		default:
			err = visit(Part{Label: memberName(name, longNames), Data: data})
		}
		if err != nil {
			return err
		}
		offset += headerSize + size + size%2
	}
	if lastIndexed >= offset {
		return fmt.Errorf("the library is cut short: its index names a member at offset %d of %d", lastIndexed, r.Size())
	}
	return nil
}

// lastIndexedMember returns the largest offset in the symbol index. Nothing else
// shows that a library was cut between two members.
func lastIndexedMember(index *io.SectionReader) (last uint64, err error) {
	const what = "the symbol index"
	count, err := binfile.Read(nil, index, 0, 4, what)
	if err != nil {
		return 0, err
	}
	offsets, err := binfile.Read(nil, index, 4, 4*uint64(binary.BigEndian.Uint32(count)), what)
	for ; len(offsets) > 0; offsets = offsets[4:] {
		last = max(last, uint64(binary.BigEndian.Uint32(offsets)))
	}
	return last, err
}

// memberName resolves "/123", an offset into the table of long names. In a thin archive,
// "/123:456" adds an offset into the library of that name.
func memberName(name string, longNames []byte) string {
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), ":")
	if at, err := strconv.ParseUint(strings.TrimRight(digits, " /"), 10, 31); err == nil && name[0] == '/' && int(at) < len(longNames) {
		long := longNames[at:min(int(at)+maxPathSize, len(longNames))]
		long, _, _ = bytes.Cut(long, []byte("\n"))
		name = binfile.CString(long)
	}
	return strings.TrimSuffix(name, "/")
}

// visitBSD handles "#1/20", which says that the data starts with a name of 20 bytes.
func visitBSD(field string, data *io.SectionReader, visit func(Part) error) error {
	size, err := strconv.ParseUint(strings.TrimPrefix(field, "#1/"), 10, 16)
	if err != nil {
		return fmt.Errorf("the member name %q is damaged", field)
	}
	name, err := binfile.Read(nil, data, 0, size, "the name of a member")
	if err != nil {
		return err
	}
	return visit(Part{Label: binfile.CString(name), Data: io.NewSectionReader(data, int64(size), data.Size()-int64(size))})
}
