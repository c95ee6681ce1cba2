package container

import (
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// Objects with over 65,279 sections, or from MSVC's /bigobj, have a header that
// debug/pe does not read. Template-heavy GPU code often needs it.
const (
	bigHeaderSize = 56
	bigClassID    = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

// isBigCOFF reports whether head starts a COFF object of the "bigobj" form.
func isBigCOFF(head []byte) bool {
	return len(head) >= bigHeaderSize && string(head[:4]) == "\x00\x00\xff\xff" && string(head[12:28]) == bigClassID
}

func bigCOFF(r *io.SectionReader, header []byte, visit func(Part) error) error {
	const sectionSize, symbolSize = 40, 20
	table, err := binfile.Read(nil, r, bigHeaderSize, sectionSize*uint64(le.Uint32(header[44:])), "the table of sections")
	if err != nil {
		return err
	}
	namesAt := uint64(le.Uint32(header[48:])) + symbolSize*uint64(le.Uint32(header[52:]))
	names, err := binfile.Read(nil, r, namesAt, 4, "the table of names")
	if err == nil {
		names, err = binfile.Read(nil, r, namesAt, uint64(le.Uint32(names)), "the table of names")
	}
	if err != nil {
		return err
	}

	var sections []section
	for ; len(table) > 0; table = table[sectionSize:] {
		s := section{binfile.CString(table[:8]), uint64(le.Uint32(table[20:])), uint64(le.Uint32(table[16:])), isPEData(le.Uint32(table[36:]))}
		if digits, long := strings.CutPrefix(s.name, "/"); long {
			if at, err := strconv.Atoi(digits); err == nil && at >= 0 && at < len(names) {
				s.name = binfile.CString(names[at:min(at+256, len(names))])
			}
		}
		if s.offset != 0 {
			sections = append(sections, s)
		}
	}
	return deviceSections(r, sections, false, visit)
}
