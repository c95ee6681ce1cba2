package html

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/render"
)

// A table is stored by column, and a column holds each distinct cell once: a library
// has each name once for every target, and few distinct figures.
type table struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Noun    string    `json:"noun"` // what a row is, in the plural
	Rows    int       `json:"rows"`
	Columns []*column `json:"columns"`

	// These are for kernels.
	LeftOut      string `json:"leftOut,omitzero"` // a sentence on the kernels that have no row
	StartsFolded bool   `json:"startsFolded,omitzero"`
	Compares     bool   `json:"compares,omitzero"` // figures have an earlier value
	Fits         []fit  `json:"fits,omitzero"`
}

// A role says how the page shows a column.
type role string

const (
	asName   role = "name"   // opens the row's details
	asBadge  role = "badge"  // a coloured word, with a filter
	asChoice role = "choice" // text, with a filter
	asFigure role = "figure"
	asNote   role = "note"   // under the name
	asDetail role = "detail" // once the row is opened
	asAdvice role = "advice" // a detail that no search finds
	asLine   role = "line"   // the same, to be copied
	asData   role = "data"   // only for plots and counts
)

type column struct {
	Key          string `json:"key"`
	Role         role   `json:"role"`
	Heading      string `json:"heading"`
	Meaning      string `json:"meaning,omitzero"`
	Unit         string `json:"unit,omitzero"`
	LowerIsWorse bool   `json:"lowerIsWorse,omitzero"`
	OfOneKernel  bool   `json:"ofOneKernel,omitzero"` // a fold of several leaves the column empty

	Cells []cell  `json:"cells"`
	At    []int32 `json:"at,omitzero"` // each row's cell; left out if there is only one
}

type cell struct {
	Text  string      `json:"text"`
	Tone  render.Tone `json:"tone,omitzero"`
	Value number      `json:"value,omitzero"` // to sort by; without one, a figure goes last
	Exact bool        `json:"exact,omitzero"` // Value is the figure, and not a bound of it
	Least int         `json:"least,omitzero"` // the lower bound of a figure that is not exact
	Grave bool        `json:"grave,omitzero"` // a badge that makes its row stand out

	Before string `json:"before,omitzero"` // the earlier text, if it differs
	Was    number `json:"was,omitzero"`    // the earlier figure, if the two compare

	Symbol     string `json:"symbol,omitzero"`
	Returns    string `json:"returns,omitzero"` // what a signature has before the name, unless that is void
	Parameters string `json:"parameters,omitzero"`
	Overloaded bool   `json:"overloaded,omitzero"` // only the parameters tell the name from another
}

const unknown = "?"

// add appends a column, unless it would say nothing in any row.
func (t *table) add(c column, cellOf func(row int) cell) {
	index := map[cell]int32{}
	c.At = make([]int32, t.Rows)
	for row := range c.At {
		v := cellOf(row)
		at, seen := index[v]
		if !seen {
			at = int32(len(c.Cells))
			index[v] = at
			v.Text, v.Symbol, v.Parameters = c.safe(v.Text), render.Text(v.Symbol), render.Text(v.Parameters)
			c.Cells = append(c.Cells, v)
		}
		c.At[row] = at
	}
	if len(c.Cells) == 1 {
		c.At = nil
	}
	if c.Role == asName || slices.ContainsFunc(c.Cells, func(v cell) bool { return v.Text != "" && v.Text != unknown || v.Before != "" }) {
		t.Columns = append(t.Columns, &c)
	}
}

// safe spells out control characters. Only a detail, such as a test's message, and what is to be copied keep their lines.
func (c *column) safe(text string) string {
	if c.Role != asDetail && c.Role != asLine {
		return render.Text(text)
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, render.Text(strings.TrimRight(line, "\r\n")))
	}
	return strings.Join(lines, "\n")
}

func (t *table) addText(key string, r role, heading string, textOf func(row int) string) {
	t.add(column{Key: key, Role: r, Heading: heading}, func(row int) cell { return cell{Text: textOf(row)} })
}

// badge makes a word that sorts by its place in order.
func badge[T comparable](text string, v T, order []T, tones map[T]render.Tone) cell {
	return cell{Text: text, Tone: tones[v], Value: known(slices.Index(order, v))}
}

// A number is a figure that may be 0. The zero value is unknown, and is left out of JSON.
type number struct {
	value float64
	known bool
}

func known[T int | float64](value T) number { return number{float64(value), true} }

func (n number) MarshalJSON() ([]byte, error) { return json.Marshal(n.value) }
