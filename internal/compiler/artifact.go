package compiler

import (
	"bytes"
	"io"

	"github.com/spillstat/spillstat/internal/binfile"
)

// OfCodeObject names the compiler in the .comment section of an ELF file.
func OfCodeObject(file *io.SectionReader) []string {
	f, err := binfile.ELF(file)
	if err != nil || f.Section(".comment") == nil {
		return nil
	}
	comment, _ := binfile.Section(nil, file, f.Section(".comment")) // the reader of kernels reports damage
	return Clang(comment)
}

// An Assembly watches the text that is written to it for .ident directives.
type Assembly struct {
	pending []byte // the start of a line that has not ended
	idents  []byte // of the current module
	names   []string
}

func (a *Assembly) Write(text []byte) (int, error) {
	const longest = 1024
	for line := range bytes.Lines(text) {
		ended := line[len(line)-1] == '\n'
		if !ended || len(a.pending) > 0 {
			a.pending = append(a.pending, line[:min(len(line), longest-len(a.pending))]...)
			line = a.pending
		}
		if ended {
			a.line(line)
			a.pending = a.pending[:0]
		}
	}
	return len(text), nil
}

func (a *Assembly) line(line []byte) {
	const mostBytes = 64 << 10
	for len(line) > 0 && (line[0] == '\t' || line[0] == ' ') {
		line = line[1:]
	}
	switch {
	case len(line) == 0 || line[0] != '.':
	case bytes.HasPrefix(line, []byte(".ident")) && len(a.idents) < mostBytes:
		a.idents = append(a.idents, line...)
	case bytes.HasPrefix(line, []byte(".amdgcn_target")):
		a.names, a.idents = a.Names(), nil
	}
}

// Names returns the compilers of the modules so far.
func (a *Assembly) Names() []string { return keep(a.names, Clang(a.idents)) }
