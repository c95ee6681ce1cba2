// Package ignorelist reads the lists of kernels that a check accepts.
//
// A list is either plain text, with one mangled name a line:
//
//	# The state does not fit; see the design notes.
//	_Z10recurrenceILi320EEvPfi
//
// or a Python script that assigns a set of such names to "ignored" or
// "IGNORED_VGPR", as llama.cpp's does. A script is read, never executed.
package ignorelist

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/textenc"
	"github.com/spillstat/spillstat/metrics"
)

const maxSize = 64 << 20

// An Entry accepts the kernels of one name.
type Entry struct {
	Name string // as the list spells it
	Line int    // counted from 1
}

// A List is a parsed ignore list. The zero value is an empty plain list.
type List struct {
	name     string
	entries  []Entry
	byName   map[string][]Entry
	warnings []string
	script   bool
}

// Parse reads a list in UTF-8 or UTF-16, telling the two forms apart by content.
// An error starts with the name and, where one is at fault, the line.
func Parse(r io.Reader, name string) (*List, error) {
	var data strings.Builder
	if _, err := io.Copy(&data, io.LimitReader(textenc.Decode(bufio.NewReader(r)), maxSize+1)); err != nil {
		return nil, fmt.Errorf("%s: cannot read the ignore list: %w", name, err)
	}
	if data.Len() > maxSize {
		return nil, fmt.Errorf("%s: the ignore list is larger than the limit of %d MiB", name, maxSize>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(data.String())

	l := &List{name: name, byName: map[string][]Entry{}, script: isScript(text)}
	parse := l.parsePlain
	if l.script {
		parse = l.parseScript
	}
	if err := parse(text); err != nil {
		return nil, err
	}
	for _, e := range l.entries {
		l.byName[e.Name] = append(l.byName[e.Name], e)
	}
	return l, nil
}

// Name returns the name that was given to [Parse].
func (l *List) Name() string { return l.name }

// Entries returns the entries in the list's order. The caller must not change them.
func (l *List) Entries() []Entry { return l.entries }

// Warnings describes what is valid in the list and probably not meant.
func (l *List) Warnings() []string { return l.warnings }

// Match returns the entries that name k. The caller must not change them.
func (l *List) Match(k *metrics.Kernel) []Entry { return l.byName[k.Name] }

// Line returns the line that would add a kernel's name to the list, without
// indentation. In a script it belongs first in the set, since the last name
// may lack its comma.
func (l *List) Line(name string) string {
	if !l.script {
		return name
	}
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(name) + "',"
}

// IsScript reports whether the list is a set in a Python script.
func (l *List) IsScript() bool { return l.script }

func (l *List) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", l.name, line, fmt.Sprintf(format, args...))
}
