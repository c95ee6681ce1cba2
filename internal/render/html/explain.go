package html

import (
	"bufio"
	"cmp"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/render"
)

// The page of explain is read from the top, and has no script.

var explainLayout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("explain").Funcs(template.FuncMap{"text": render.Text}).Parse(source("explain.html")))
})

type account struct {
	render.Account
	Listings []sourceListing
}

// A sourceListing is the parts of a file around a kernel's traffic.
type sourceListing struct {
	Path  string
	Lines []sourceLine
}

type sourceLine struct {
	Number           int // 0 stands for lines that are left out
	Text             string
	InLoops, Outside int // accesses, with those of the functions that are inlined there
	Heat             int // from 0 to hottest
}

const hottest = 5

// MostRanked is how many kernels the page ranks, unless --top asks for more.
const MostRanked = 1000

// Explain writes an explanation, with the source shaded by its traffic.
func Explain(w io.Writer, e *advice.Explanation, subject string, find render.SourceFunc) error {
	const mostDetailed, mostRows = 20, 50
	ranking, summary := render.Ranking(e, cmp.Or(e.Query.Top, MostRanked))
	var accounts []account
	for i := range e.Explained {
		x := &e.Explained[i]
		if len(accounts) < cmp.Or(e.Query.Top, mostDetailed) && (e.InDetail || advice.IsSuspect(x.Kernel)) {
			accounts = append(accounts, account{render.NewAccount(x, e.Enums, find, mostRows), listingsOf(x.Profile, find)})
		}
	}
	if len(e.Kernels) == 1 {
		ranking.Rows = nil
	}
	style := source("page.css", "explain.css")
	out := bufio.NewWriter(w)
	err := explainLayout().Execute(out, map[string]any{
		"Subject": subject, "Summary": summary, "Gaps": e.Gaps, "Warnings": e.Warnings, "Ranking": ranking, "Accounts": accounts,
		"Policy": policy(style, ""), "Style": template.CSS(style),
	})
	return cmp.Or(err, out.Flush())
}

func listingsOf(p *traffic.Profile, find render.SourceFunc) (listings []sourceListing) {
	byFile, most := map[string]map[int]sourceLine{}, 1
	var files []string // the hottest first, as the sites are
	for _, s := range p.Sites {
		places := []traffic.Place{s.Place}
		for _, frame := range s.Inlined {
			places = append(places, frame.CalledAt)
		}
		for _, at := range slices.Compact(places) {
			if at.Line == 0 {
				continue
			}
			path, _ := find(at.File)
			if byFile[path] == nil {
				byFile[path], files = map[int]sourceLine{}, append(files, at.File)
			}
			line := byFile[path][at.Line]
			if s.Depth > 0 {
				line.InLoops += s.Ops()
			} else {
				line.Outside += s.Ops()
			}
			byFile[path][at.Line], most = line, max(most, line.InLoops)
		}
	}
	for _, file := range files {
		path, text := find(file)
		if lines := excerpt(text, byFile[path], most); lines != nil {
			listings = append(listings, sourceListing{path, lines})
		}
	}
	return listings
}

// excerpt returns the lines with traffic, and some around each. Any traffic in a loop is hotter
// than all outside one.
func excerpt(text []string, traffic map[int]sourceLine, most int) (lines []sourceLine) {
	const context = 4
	next := 1
	for _, center := range slices.Sorted(maps.Keys(traffic)) {
		if center > len(text) { // the file has changed since the build
			break
		}
		if center-context > next && lines != nil {
			lines = append(lines, sourceLine{})
		}
		for next = max(next, center-context); next <= min(center+context, len(text)); next++ {
			line := traffic[next]
			line.Number, line.Text = next, strings.ReplaceAll(text[next-1], "\t", "    ")
			if line.InLoops > 0 {
				line.Heat = 2 + (hottest-2)*line.InLoops/most
			} else if line.Outside > 0 {
				line.Heat = 1
			}
			lines = append(lines, line)
		}
	}
	return lines
}
