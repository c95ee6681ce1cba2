package junit

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/base/xmltok"
)

// A Status is the verdict of a result row.
type Status string

// The statuses.
const (
	Green Status = "0"
	Red   Status = "1"
	Check Status = "Check" // nothing was measured
)

// setupGroup holds the rows about the machinery's own trouble.
const setupGroup = "setup"

// A Row is one line of results.
type Row struct {
	Group, Subtest string
	Status         Status
	Message        string
	Tier           Tier
}

// Line returns the row with its prefix and line end. In a field, 0x1F stands for a
// line end and 0x1E for a pipe.
func (r Row) Line(prefix string) string {
	return strings.Join([]string{prefix, encode(r.Group), encode(r.Subtest), string(r.Status), encode(r.Message), encode(string(r.Tier))}, "|") + "\n"
}

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	separators = strings.NewReplacer("\x1e", " ", "\x1f", " ", "\n", "\x1f", "|", "\x1e")
	restore    = strings.NewReplacer("\x1f", "\n", "\x1e", "|")
)

func encode(field string) string {
	lines := strings.Split(lineEnds.Replace(field), "\n")
	for i := range lines {
		lines[i] = strings.TrimRightFunc(lines[i], func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
	}
	return separators.Replace(strings.Trim(strings.Join(lines, "\n"), "\n"))
}

// parseRow returns a red setup row for a line that has the marker and is no row,
// since a result may be hidden in it.
func parseRow(line, marker string) Row {
	line = undecorated(line, marker)
	rest, atStart := strings.CutPrefix(line, marker)
	if f := strings.Split(rest, "|"); atStart && len(f) == 5 {
		r := Row{restore.Replace(f[0]), restore.Replace(f[1]), Status(f[2]), restore.Replace(f[3]), Tier(f[4])}
		if (r.Status == Green || r.Status == Red || r.Status == Check) && r.Tier.Valid() {
			return r
		}
	}
	return Row{setupGroup, "malformed-row", Red, "this is not a valid row: " + line, Harness}
}

// undecorated removes what a CI system or a terminal put around a row. Prefixes are
// sought only before the marker, since a message can hold a time of day.
func undecorated(line, marker string) string {
	plain := logline.StripEscapes([]byte(line))
	at := max(bytes.Index(plain, []byte(marker)), 0)
	return strings.TrimSpace(string(logline.TrimPrefixes(plain[:at])) + string(plain[at:]))
}

// scoredType is the type of a failure or skip that was a row.
const scoredType = "spillstat.row"

// A rowSuite is the suite that the walker is making of rows. One ends where the group
// changes or a name repeats, so that every row stays a test.
type rowSuite struct {
	group string
	names map[string]bool // nil if none is open
}

func (w *walker) row(line string) {
	r := parseRow(line, string(w.marker))
	w.results++
	if w.rows.group != r.Group || w.rows.names[r.Subtest] {
		w.endRows()
	}
	if w.rows.names == nil {
		w.rows = rowSuite{r.Group, map[string]bool{}}
		w.startElement("testsuite", "name", r.Group)
	}
	w.rows.names[r.Subtest] = true

	w.startElement("testcase", "classname", r.Group, "name", r.Subtest)
	w.startElement("properties")
	w.startElement("property", "name", tierProperty, "value", string(r.Tier))
	w.parser.end()
	if r.Status == Green && r.Message != "" {
		w.startElement("property", "name", noteProperty, "value", r.Message)
		w.parser.end()
	}
	w.parser.end()
	switch {
	case r.Status != Green:
		w.startElement(map[Status]string{Red: "failure", Check: "skipped"}[r.Status], "message", r.Message, "type", scoredType)
		w.parser.end()
	case r.Message != "":
		w.startElement("system-out")
		w.parser.text(&xmltok.Token{Kind: xmltok.CData, Data: []byte(r.Message)})
		w.parser.end()
	}
	w.parser.end()
}

func (w *walker) endRows() {
	if w.rows.names != nil {
		w.rows = rowSuite{}
		w.parser.end()
	}
}

func (w *walker) startElement(name string, attributes ...string) {
	t := xmltok.Token{Data: []byte(name)}
	for i := 0; i < len(attributes); i += 2 {
		t.Attrs = append(t.Attrs, xmltok.Attr{Name: []byte(attributes[i]), Value: []byte(attributeEscaper.Replace(attributes[i+1]))})
	}
	w.parser.start(&t)
}
