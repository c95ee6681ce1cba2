package amdtext

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file reads the YAML that ends a module of assembly, and that llvm-readelf --notes prints.
//
//	amdhsa.kernels:
//	  - .args:
//	      - .name:           x
//	    .name:           smooth
//	    .vgpr_spill_count: 40
//	amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
//	...

const kernelsKey = "amdhsa.kernels:"

type metadata struct {
	inAssembly bool // a directive ends it, and not only YAML's three dots
	listed     bool // the list of kernels has begun
	inList     bool
	keyIndent  int // of the keys of a kernel; 0 before the first
	kernels    []metrics.Kernel
	target     string
	damage     string
}

// isWholeNote reports whether notes that lack their end still have all their kernels.
func (m *metadata) isWholeNote() bool { return !m.inAssembly && m.listed && !m.inList }

func (a *assembly) beginMetadata(_ dialect.Line, rest string) {
	if rest == "" {
		a.metadata = &metadata{inAssembly: true}
	}
}

func (a *assembly) beginNotes(line dialect.Line, rest string) {
	if rest == "" {
		a.metadata = &metadata{}
		a.takeMetadata(line)
	}
}

// orphan handles a spill count outside metadata.
func (a *assembly) orphan(line dialect.Line, rest string) {
	if !a.orphaned && dialect.Figure(strings.TrimSpace(rest)) != metrics.Unknown {
		a.orphaned = true
		a.Gaps.Add(dialect.Orphan, line.Number, `a ".vgpr_spill_count" belongs to no kernel: the "amdhsa.kernels:" line before it is missing`)
	}
}

// takeMetadata returns false if the line shows that the metadata before it is over.
func (a *assembly) takeMetadata(line dialect.Line) bool {
	m, text := a.metadata, line.Text
	if key, value, indent, startsItem := cutKey(text); key != "" {
		if m.inList {
			m.takeKey(key, value, indent, startsItem)
			a.Held = len(m.kernels)
		}
		return true
	}
	_, topLevel, isTopLevel := bytes.Cut(text, []byte("amdhsa."))
	key, value := cutField(topLevel)
	switch {
	case logline.HasSuffix(text, ".end_amdgpu_metadata"), !m.inAssembly && isDocumentEnd(text):
		a.endMetadata(line.Number)
	case bytes.Contains(text, []byte(".amdgcn_target")), isTopLevel && key == "kernels" && m.listed:
		if m.isWholeNote() {
			a.endMetadata(line.Number)
		}
		a.endWithoutMetadata(line.Number, "the module before this line is cut short: its metadata has no end")
		return false
	case isTopLevel:
		m.inList = key == "kernels"
		m.listed = m.listed || m.inList
		if key == "target" && !line.Unended {
			m.target = amdmeta.TargetOf(value)
		}
	}
	return true
}

func isDocumentEnd(text []byte) bool {
	return logline.HasSuffix(text, "...") && endsInPrefix(text[:len(text)-len("...")])
}

// endsInPrefix reports whether s is all prefixes, or ends as an unknown one would.
func endsInPrefix(s []byte) bool {
	rest := logline.TrimEnd(logline.TrimPrefixes(s))
	return len(rest) == 0 || logline.HasSuffix(s, " ") && bytes.ContainsAny(rest[len(rest)-1:], ":)]|>")
}

// cutKey finds a key such as ".name" in a line of YAML. The indent counts the blanks before
// it, with the dash of an item, so a prefix adds the same to every line's.
func cutKey(line []byte) (key, value string, indent int, startsItem bool) {
	for at := 0; ; {
		i := bytes.Index(line[at:], []byte(" ."))
		if i < 0 {
			return "", "", 0, false
		}
		at += i + 1
		word := bytes.TrimLeft(line[at+1:], "abcdefghijklmnopqrstuvwxyz_")
		if len(word) == len(line[at+1:]) || !logline.HasPrefix(word, ":") {
			continue
		}
		head, startsItem := logline.CutSuffix(line[:at], "- ")
		if bytes.ContainsAny(head[max(len(head)-2, 0):], "{,#") {
			return "", "", 0, false // an argument in braces, or a comment
		}
		key, value = cutField(line[at:])
		return key, value, at - len(bytes.TrimRight(head, " \t")), startsItem
	}
}

func (m *metadata) takeKey(key, value string, indent int, startsItem bool) {
	if startsItem && (m.keyIndent == 0 || indent == m.keyIndent) {
		m.kernels, m.keyIndent = append(m.kernels, metrics.Kernel{}), indent
	} else if m.keyIndent == 0 {
		m.damage = "the metadata has a key that belongs to no kernel"
	}
	if indent != m.keyIndent { // deeper lines describe arguments
		if key == ".value_kind" && len(m.kernels) > 0 {
			amdmeta.NoteArguments(&m.kernels[len(m.kernels)-1], []byte(value))
		}
		return
	}
	switch k := &m.kernels[len(m.kernels)-1]; {
	case key == ".name" && k.Name != "":
		m.damage = "a kernel in the metadata has two names, so lines are missing or mixed"
	case key == ".name":
		k.Name = strings.Clone(value)
	case key == amdmeta.FixedSizeKey:
		k.Launch.MinWorkgroup = amdmeta.FixedSize
	default:
		amdmeta.SetNumber(k, key, dialect.Figure(value))
	}
}

func (a *assembly) endMetadata(line int) {
	m := a.metadata
	for i := range m.kernels {
		if m.kernels[i].Name == "" {
			m.damage = "a kernel in the metadata has no .name"
		}
	}
	a.Seen = a.Seen || len(m.kernels) > 0
	if m.damage != "" {
		a.Gaps.Add(dialect.CutShort, line, m.damage)
		m.kernels = nil
	}
	a.endModule(m.kernels, m.target)
}

// cutField splits "key: value", and unquotes the value.
func cutField(line []byte) (key, value string) {
	key, value, _ = strings.Cut(string(line), ":")
	return key, unquote(strings.TrimSpace(value))
}

func unquote(s string) string {
	s = strings.TrimPrefix(s, "!str ") // marks a name such as "n" as no boolean
	if len(s) >= 2 && s[0] == '\'' && s[len(s)-1] == '\'' {
		return strings.ReplaceAll(s[1:len(s)-1], "''", "'")
	}
	if plain, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return plain
	}
	return s
}
