// Package ignorelist reads, matches, edits and merges the lists of kernels that a
// check accepts.
//
// A list is either plain text, with one entry a line:
//
//	# The state does not fit in registers.
//	_Z10recurrenceILi320EEvPfi
//	_Z10recurrenceILi128EEvPfi  vgpr_spill<=138  target=gfx908  expires=2027-03-01  # why
//	"attend<128, 2, *>"  vgpr_spill<=4
//	reduce  accept=fp64  fp64_ops<=3  # for a diff: the sum needs the precision
//
// or a Python script that assigns a set of mangled names to "ignored" or
// "IGNORED_VGPR", as llama.cpp's does. A script is read, never executed.
//
// A [List] never changes. [List.Apply] returns another, whose text differs only
// where the entries do.
package ignorelist

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/model/rule"
)

const maxSize = 64 << 20

// A List is a parsed ignore list. The zero value is an empty plain list.
type List struct {
	name     string
	options  Options
	data     []byte // as read
	encoding textenc.Encoding
	text     string // decoded, with its line ends
	flat     string // text with every line ending in LF, at the same offsets

	entries  []Entry
	places   []place // of each entry
	set      *set    // nil in a plain list
	rules    []rule.Rule
	warnings []Warning
	matcher
}

// A span is a range of offsets in a list's text.
type span struct{ start, end int }

// A place is where an entry's parts are. An absent part is an empty span.
type place struct {
	name, options, comment span
	limits                 []span // the number of each ceiling
	notesStart             int    // of the comment lines above, or of its own line
	comma                  span   // in a script
}

// A Warning is something valid in a list that is probably not meant.
type Warning struct {
	Line    int
	Message string
}

// Options say how to read a list. The zero value is the default.
type Options struct {
	// Set is the name of the set in a script, in place of the usual two.
	Set string
	// Enums lets a quoted entry name enumerators: "k<Q2_K>" as well as "k<(type)10>".
	// The list keeps them, so read every header first.
	Enums *demangle.Enums
}

// ReadAll returns the bytes of a list, unless they are too many to parse.
func ReadAll(r io.Reader, name string) ([]byte, error) {
	data, err := files.ReadAll(r, maxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read the ignore list: %w", name, err)
	}
	return data, nil
}

// Parse reads a list with the default options.
func Parse(r io.Reader, name string) (*List, error) { return Options{}.Parse(r, name) }

// Parse reads a list in UTF-8 or UTF-16, telling the two forms apart by content.
// An error starts with the name and, where one is at fault, the line.
func (o Options) Parse(r io.Reader, name string) (*List, error) {
	data, err := ReadAll(r, name)
	if err != nil {
		return nil, err
	}
	if textenc.LacksMark(data[:min(len(data), textenc.HeadSize)]) {
		return nil, fmt.Errorf("%s: %w", name, textenc.ErrNoMark)
	}
	l := &List{name: name, options: o, data: data, encoding: textenc.Sniff(data), text: string(textenc.DecodeBytes(data))}
	l.flat = strings.NewReplacer("\r\n", " \n", "\r", "\n").Replace(l.text)

	parse := l.parsePlain
	if l.isScript() {
		parse = l.parseScript
	}
	if err := parse(); err != nil {
		return nil, err
	}
	l.readNotes()
	l.index()
	return l, nil
}

// Name returns the name that the list was parsed under.
func (l *List) Name() string { return l.name }

// Bytes returns the list as a file.
func (l *List) Bytes() []byte { return slices.Clone(l.data) }

// String returns the list's text in UTF-8.
func (l *List) String() string { return l.text }

// Len returns the number of entries.
func (l *List) Len() int { return len(l.entries) }

// Entries returns a copy of the entries, in the list's order.
func (l *List) Entries() []Entry {
	entries := slices.Clone(l.entries)
	for i := range entries {
		e := &entries[i]
		e.Ceilings, e.Targets, e.Notes = slices.Clone(e.Ceilings), slices.Clone(e.Targets), slices.Clone(e.Notes)
		e.Accepts = slices.Clone(e.Accepts)
		for j := range e.Ceilings {
			e.Ceilings[j].Sum = slices.Clone(e.Ceilings[j].Sum)
		}
	}
	return entries
}

// Warnings returns what is probably not meant.
func (l *List) Warnings() []Warning { return slices.Clone(l.warnings) }

// IsScript reports whether the list is a set in a Python script.
func (l *List) IsScript() bool { return l.set != nil }

func (l *List) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", l.name, line, fmt.Sprintf(format, args...))
}

func (l *List) lineStart(offset int) int { return strings.LastIndexByte(l.flat[:offset], '\n') + 1 }

// nextLine returns the offset past the line that holds offset.
func (l *List) nextLine(offset int) int {
	if i := strings.IndexByte(l.flat[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(l.flat)
}

// readNotes gives each entry that starts its line the comment lines right above
// it. Comments that start the file are its heading instead.
func (l *List) readNotes() {
	previousLine := 0
	for i := range l.entries {
		e, p := &l.entries[i], &l.places[i]
		if e.Line == previousLine {
			p.notesStart = p.name.start
			continue
		}
		previousLine = e.Line
		own := l.lineStart(p.name.start)
		start := own
		var notes []string
		for start > 0 && isBlank(l.flat[own:p.name.start]) {
			above := l.lineStart(start - 1)
			note, isComment := strings.CutPrefix(strings.TrimSpace(l.flat[above:start]), "#")
			if !isComment {
				break
			}
			notes, start = append(notes, strings.TrimSpace(note)), above
		}
		p.notesStart = own
		if start > 0 {
			slices.Reverse(notes)
			e.Notes, p.notesStart = notes, start
		}
	}
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
