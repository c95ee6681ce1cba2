package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// This file names the rows of kernels, so that no two look the same without a reason beside them.

// namesOf demangles each symbol once, and marks the names that overloads share.
func namesOf(rows []kernelRow, enums *demangle.Enums) map[string]cell {
	names := map[string]cell{}
	var symbols []string
	for i := range rows {
		if _, seen := names[rows[i].Name]; !seen {
			names[rows[i].Name], symbols = cell{}, append(symbols, rows[i].Name)
		}
	}
	cells := parallel.Map(len(symbols), func(i int) cell {
		short := enums.Short(symbols[i])
		_, parameters, _ := strings.Cut(enums.Full(symbols[i]), short)
		return cell{Text: short, Symbol: symbols[i], Parameters: parameters}
	})
	parameters, overloaded := map[string]string{}, map[string]bool{} // by short name
	for _, name := range cells {
		other, seen := parameters[name.Text]
		if seen && other != name.Parameters {
			overloaded[name.Text] = true
		}
		parameters[name.Text] = name.Parameters
	}
	for _, name := range cells {
		name.Overloaded = overloaded[name.Text] && name.Parameters != ""
		names[name.Symbol] = name
	}
	return names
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
func (t *table) addTwins(rows []kernelRow, names map[string]cell) {
	type key struct{ name, parameters, variant, target string }
	keys, twins := make([]key, len(rows)), make(map[key]int, len(rows))
	for i := range rows {
		name := names[rows[i].Name]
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
