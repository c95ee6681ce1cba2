package sasslist

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"
)

// Novel returns the flags that make nvdisasm list only the functions of a cubin in which isNew
// finds an instruction, or nil if there are none. That samples a large library in seconds.
func Novel(cubin []byte, isNew func(code []byte) bool) ([]string, error) {
	f, err := object.Open(io.NewSectionReader(bytes.NewReader(cubin), 0, int64(len(cubin))))
	if err != nil {
		return nil, err
	}
	var symbols []string
	for _, s := range f.Sections {
		if !strings.HasPrefix(s.Name, ".text.") {
			continue
		}
		code, err := f.Table(s)
		if err != nil {
			return nil, err
		}
		novel := false
		for ; len(code) >= len(Line{}.Code); code = code[len(Line{}.Code):] {
			novel = isNew(code) || novel
		}
		if novel {
			const symbolBits = 1<<24 - 1 // the rest can hold the count of registers
			symbols = append(symbols, strconv.Itoa(int(s.Info&symbolBits)))
		}
	}
	if symbols == nil {
		return nil, nil
	}
	return []string{"-fun", strings.Join(symbols, ",")}, nil
}
