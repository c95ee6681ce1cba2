// Package html writes a listing, a check or a diff as one HTML file that works offline.
//
// The verdict, gaps, worst findings, totals and provenance are plain HTML. The tables are data, from
// which the scripts in assets draw rows and plots. Every word about a kernel is
// chosen here or in package render; the scripts only filter, sort and draw.
package html

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/render"
)

const (
	bad     = render.Bad
	good    = render.Good
	doubt   = render.Doubt
	notable = render.Notable
	plain   = render.Plain
)

// A document is what a page shows, from the top.
type document struct {
	*render.Document // gives the verdict, the gaps and the warnings
	Command, Inputs  string

	Findings     []lead
	MoreFindings int      // kernels that only the table shows
	Notes        []string // under the findings
	Tiles        []tile
	Panels       []panel
	Galleries    []gallery
	Ranking      grid
	Accounts     []account
	Tables       []*table
}

// A tile is one large count.
type tile struct {
	Count int
	Label string
	Tone  render.Tone
}

// A panel is a small table that is not searched or sorted.
type panel struct {
	Title    string
	Headings []string
	Rows     [][]cell // the first cell heads its row
	Numeric  bool
}

func (d *document) addTile(count int, label string, t render.Tone) {
	if count == 0 {
		t = plain
	}
	d.Tiles = append(d.Tiles, tile{count, label, t})
}

// subjectOf names the inputs of a command, or the first of many.
func subjectOf(inputs []string) string {
	const mostNamed = 4
	var names []string
	for _, path := range inputs[:min(len(inputs), mostNamed)] {
		if path == "-" {
			path = "standard input"
		}
		names = append(names, filepath.Clean(path))
	}
	if len(inputs) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(inputs)-mostNamed)
	}
	return strings.Join(names, ", ")
}

func (p *panel) add(texts ...string) {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	p.Rows = append(p.Rows, row)
}

//go:embed assets
var assets embed.FS

// source joins assets. A browser turns CRLF into LF before it checks a hash, and a
// checkout may have CRLF.
func source(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"text": render.Text, "count": phrase.Count}).Parse(source("page.html", "explain.html", "timeline.html")))
})

// policy lets the page run its own script and style, and load nothing.
func policy(style, script string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
		hash(style), hash(script))
}

func (d *document) write(w io.Writer) error {
	d.Panels = slices.DeleteFunc(d.Panels, func(p panel) bool { return p.Rows == nil })
	d.Tables = slices.DeleteFunc(d.Tables, func(t *table) bool { return t.Rows == 0 })
	data, err := json.Marshal(d.Tables) // it escapes <, so no text can end the element
	if err != nil {
		return err
	}
	style, script := source("page.css"), source("dom.js", "match.js", "rows.js", "chart.js", "plots.js", "pager.js", "grid.js", "view.js", "section.js", "page.js")
	if d.Command == "explain" { // it is plain HTML, and its script only searches
		style, script = source("page.css", "explain.css"), source("dom.js", "match.js", "explain.js")
	}
	out := bufio.NewWriter(w)
	err = layout().Execute(out, map[string]any{
		"Page": d, "Policy": policy(style, script), "Style": template.CSS(style), "Script": template.JS(script), "Data": template.JS(data),
	})
	return cmp.Or(err, out.Flush())
}
