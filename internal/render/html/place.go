package html

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// addPlaces adds each kernel's source line and file. A file that holds all of them is only a detail.
func (t *table) addPlaces(rows []kernelRow) {
	t.addText("source", asNote, "Source", func(i int) string {
		source := rows[i].Source
		if rows[i].card != nil {
			source = rows[i].card.Source()
		}
		if source == "" {
			return ""
		}
		return "at " + path.Clean(source)
	})
	isElsewhere := func(r kernelRow) bool {
		return r.otherFiles != nil || gate.FileOf(r.Kernel) != gate.FileOf(rows[0].Kernel)
	}
	shown, lead := asDetail, ""
	if slices.ContainsFunc(rows, isElsewhere) {
		shown, lead = asNote, "in "
	}
	t.addText("file", shown, "File", func(i int) string {
		files := rows[i].files()
		if files == "" {
			return ""
		}
		return lead + files
	})
}

// files names the files that hold the kernels of a row, or the first of many.
func (r *kernelRow) files() string {
	const mostNamed = 2
	var files []string
	for _, file := range append([]string{gate.FileOf(r.Kernel)}, r.otherFiles...) {
		if file != "" {
			files = append(files, path.Clean(file))
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	if len(files) > mostNamed {
		return fmt.Sprintf("%s and %s", files[0], phrase.Count(len(files)-1, "other file"))
	}
	return strings.Join(files, " and ")
}
