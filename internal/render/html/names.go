package html

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

// This file names and places the rows of kernels, so that no two look the same without a reason beside them.

// namesOf returns the name of each row.
func namesOf(rows int, symbolOf func(row int) string, enums *demangle.Enums) func(row int) cell {
	names, nameOf := listing.Names(rows, symbolOf, enums)
	cells := parallel.Map(len(names), func(i int) cell {
		returns, parameters, _ := strings.Cut(enums.Full(names[i].Symbol), names[i].Short)
		return cell{
			Text: names[i].Short, Symbol: names[i].Symbol, Returns: strings.TrimPrefix(returns, "void "), Parameters: parameters,
			Overloaded: names[i].Overloaded && parameters != "",
		}
	})
	return func(row int) cell { return cells[nameOf[row]] }
}

// joinEqual makes one row of the kernels that are equal in all, where the first of them is.
func joinEqual(rows []kernelRow) []kernelRow {
	type key struct {
		name, target, variant, source, note string
	}
	joined := make([]kernelRow, 0, len(rows))
	places := make(map[key][]int, len(rows))
	for _, r := range rows {
		k := key{r.Name, r.target, r.Variant, r.Source, r.note}
		at := slices.IndexFunc(places[k], func(i int) bool {
			other := &joined[i]
			return other.status == r.status && other.before == r.before && metrics.Compare(other.Kernel, r.Kernel) == 0
		})
		if at >= 0 {
			first := &joined[places[k][at]]
			first.count += r.count
			if file := gate.FileOf(r.Kernel); file != gate.FileOf(first.Kernel) {
				first.otherFiles = append(first.otherFiles, file)
			}
			continue
		}
		places[k] = append(places[k], len(joined))
		joined = append(joined, r)
	}
	return joined
}

// addTwins says why a row stands for several kernels, or has the name and target of another.
func (t *table) addTwins(rows []kernelRow, nameOf func(row int) cell) {
	type key struct{ name, parameters, variant, target string }
	keys, twins := make([]key, len(rows)), make(map[key]int, len(rows))
	for i := range rows {
		name := nameOf(i)
		keys[i] = key{name.Text, name.Parameters, rows[i].Variant, rows[i].target}
		twins[keys[i]]++
	}
	t.addText("twins", asNote, "Copies", func(i int) string {
		var notes []string
		if rows[i].count > 1 {
			notes = append(notes, fmt.Sprintf("compiled %d times with the same figures", rows[i].count))
		}
		if n := twins[keys[i]]; n > 1 {
			why := "each compile of a kernel is listed"
			if rows[i].target == "" {
				why += ", and the input does not say for which target"
			}
			notes = append(notes, fmt.Sprintf("one of %d rows with this name: %s", n, why))
		}
		return strings.Join(notes, "; ")
	})
}

// addPlaces adds each kernel's source line and file. A file that holds all of them is only a detail.
func (t *table) addPlaces(rows []kernelRow) {
	t.addText("source", asNote, "Source", func(i int) string {
		source := rows[i].Source
		if rows[i].card != nil {
			source = rows[i].card.Place()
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
		files := render.Files(gate.FileOf(rows[i].Kernel), rows[i].otherFiles)
		if files == "" {
			return ""
		}
		return lead + files
	})
}
