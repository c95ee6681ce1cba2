package html

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/render"
)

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
func Explain(w io.Writer, e *advice.Explanation, subject string) error {
	const mostDetailed, mostRows = 20, 50
	d := &document{Document: &render.Document{Gaps: e.Gaps, Warnings: e.Warnings}, Command: "explain", Inputs: subject}
	d.Ranking, d.Summary = render.Ranking(e, MostRanked)
	for _, a := range render.Accounts(e, mostDetailed, mostRows) {
		d.Accounts = append(d.Accounts, account{a, listingsOf(a.Profile)})
	}
	return d.write(w)
}

func listingsOf(p *traffic.Profile) (listings []sourceListing) {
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
			path := p.Sources[at.File].Path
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
		path, text := p.Sources[file].Path, p.Sources[file].Lines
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
