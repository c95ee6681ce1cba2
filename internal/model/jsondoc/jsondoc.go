// Package jsondoc writes the JSON documents of spillstat.
//
// A document has one field a line and one array element a line, so that it
// streams, greps and diffs well. encoding/json offers only all or no indentation.
package jsondoc

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"runtime"
	"sync/atomic"

	"github.com/spillstat/spillstat/metrics"
)

// Schema names the format and its major version.
const Schema = "spillstat/v1"

// A Writer writes one document. Errors wait for Close.
type Writer struct {
	w       *bufio.Writer
	value   bytes.Buffer
	encoder *json.Encoder
	err     error
}

// NewEncoder returns an encoder for a document's values. It does not escape HTML, so
// template arguments stay readable.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Marshal returns one value as a document would hold it.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	err := NewEncoder(&out).Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// New starts a document with its "schema" field.
func New(w io.Writer) *Writer {
	d := &Writer{w: bufio.NewWriter(w)}
	d.encoder = NewEncoder(&d.value)
	d.text("{\n  \"schema\": \"" + Schema + `"`)
	return d
}

// Field adds a field with a value that fits a line.
func (d *Writer) Field(name string, value any) {
	d.text(",\n  \"" + name + `": `)
	d.encode(value)
}

// Array adds a field with n elements.
func (d *Writer) Array(name string, n int, element func(i int) any) {
	d.text(",\n  \"" + name + `": [`)
	for i := range n {
		if i > 0 {
			d.text(",")
		}
		d.text("\n    ")
		d.encode(element(i))
	}
	if n > 0 {
		d.text("\n  ")
	}
	d.text("]")
}

// ParallelArray is like Array, and calls element on every core.
func (d *Writer) ParallelArray(name string, n int, element func(i int) any) {
	var failed atomic.Pointer[error]
	d.LongArray(name, n, func(out []byte, i int) []byte {
		buffer := bytes.NewBuffer(out)
		if err := NewEncoder(buffer).Encode(element(i)); err != nil {
			failed.Store(&err)
		}
		return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	})
	d.err = cmp.Or(d.err, OrZero(failed.Load()))
}

// LongArray is like ParallelArray, for elements that append their own JSON.
func (d *Writer) LongArray(name string, n int, appendElement func(out []byte, i int) []byte) {
	const pageSize = 512
	if n == 0 {
		d.Array(name, 0, nil)
		return
	}
	d.text(",\n  \"" + name + `": [`)
	// Each page is filled on a goroutine of its own, while earlier ones are written.
	pages := make([]chan []byte, 2*runtime.GOMAXPROCS(0))
	fill := func(page chan<- []byte, out []byte, from int) {
		for i := from; i < min(from+pageSize, n); i++ {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendElement(append(out, "\n    "...), i)
		}
		page <- out
	}
	for i := range pages {
		pages[i] = make(chan []byte, 1)
		go fill(pages[i], nil, i*pageSize)
	}
	for i := 0; i*pageSize < n; i++ {
		page := pages[i%len(pages)]
		out := <-page
		_, _ = d.w.Write(out) // Flush reports errors
		go fill(page, out[:0], (i+len(pages))*pageSize)
	}
	d.text("\n  ]")
}

// A Gap is a [metrics.Gap] in a document.
type Gap struct {
	Input *string `json:"input"`
	Line  *int    `json:"line"`
	Cause string  `json:"cause"`
	Cure  *string `json:"cure"`
}

// Gaps returns gaps as a document holds them.
func Gaps(gaps []metrics.Gap) []Gap {
	out := make([]Gap, len(gaps))
	for i, g := range gaps {
		out[i] = Gap{OrNull(g.Input), OrNull(g.Line), g.Cause, OrNull(g.Cure)}
	}
	return out
}

// A Limiter is a [metrics.Limiter] in a document.
type Limiter struct {
	By  string `json:"by"`
	Cut *int   `json:"cut"`
}

// Limiters returns what limits k's occupancy: nil if that is unknown, and empty
// if nothing does.
func Limiters(k *metrics.Kernel) []Limiter {
	limiters, known := k.Limiters()
	if !known {
		return nil
	}
	out := make([]Limiter, len(limiters))
	for i, l := range limiters {
		out[i] = Limiter{l.By, OrNull(l.Cut)}
	}
	return out
}

// Close ends the document with the fields that all have.
func (d *Writer) Close(gaps []metrics.Gap, warnings []string) error {
	written := Gaps(gaps)
	d.Array("gaps", len(gaps), func(i int) any { return written[i] })
	d.Array("warnings", len(warnings), func(i int) any { return warnings[i] })
	d.text("\n}\n")
	if d.err != nil {
		return d.err
	}
	return d.w.Flush()
}

// OrNull makes the zero value encode as null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// OrZero is the reverse of OrNull.
func OrZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func (d *Writer) text(s string) { _, _ = d.w.WriteString(s) } // Flush reports errors

func (d *Writer) encode(value any) {
	if raw, ok := value.(json.RawMessage); ok { // checking it again would double the time
		_, _ = d.w.Write(raw)
		return
	}
	d.value.Reset()
	if d.err == nil {
		d.err = d.encoder.Encode(value)
	}
	_, _ = d.w.Write(bytes.TrimSuffix(d.value.Bytes(), []byte("\n")))
}
