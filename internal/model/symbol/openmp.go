package symbol

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Clang names the kernel of an OpenMP target region after the device and inode of its source
// file, the enclosing function and the line: __omp_offloading_fe00_9c4cef_saxpy_l2. A second
// region on one line ends in _1.
const regionPrefix = "__omp_offloading_"

var regionPattern = regexp.MustCompile(`^` + regionPrefix + `[0-9a-f]+_[0-9a-f]+_(.+)_l(\d{1,9})((?:_\d+)?(?:\.kd)?)$`)

// IsRegion reports whether a symbol starts like an OpenMP kernel's.
func IsRegion(symbol string) bool { return strings.HasPrefix(symbol, regionPrefix) }

// Stable returns a symbol that is the same in every checkout: an OpenMP kernel's has zeros
// for the device and the inode. Any other symbol is returned as it is.
func Stable(symbol string) string {
	if !IsRegion(symbol) {
		return symbol
	}
	return regionPattern.ReplaceAllString(symbol, regionPrefix+"0_0_${1}_l${2}${3}")
}

type region struct {
	symbol string
	line   int
}

// regionsOf groups OpenMP kernels by all of their name but the file and the line, each group
// in the order of its lines.
func regionsOf(symbols []string) map[string][]region {
	groups := map[string][]region{}
	for _, symbol := range symbols {
		if !IsRegion(symbol) {
			continue
		}
		if m := regionPattern.FindStringSubmatch(symbol); m != nil {
			line, _ := strconv.Atoi(m[2])
			key := m[1] + "\x00" + m[3]
			groups[key] = append(groups[key], region{symbol, line})
		}
	}
	for key, regions := range groups {
		slices.SortFunc(regions, func(a, b region) int { return strings.Compare(a.symbol, b.symbol) })
		regions = slices.Compact(regions)
		slices.SortStableFunc(regions, func(a, b region) int { return a.line - b.line })
		groups[key] = regions
	}
	return groups
}

// MovedRegions pairs OpenMP kernels that vanished with the new ones that are the same regions on
// other lines, and returns the new symbol for each old one. That is unambiguous if a function
// lost as many regions as it gained, and all of them moved by the same number of lines.
func MovedRegions(vanished, fresh []string) map[string]string {
	moves, before := map[string]string{}, regionsOf(vanished)
	if len(before) == 0 {
		return moves
	}
	for key, after := range regionsOf(fresh) {
		old := before[key]
		movedAlike := func(a, b region) bool { return b.line-a.line == after[0].line-old[0].line }
		if !slices.EqualFunc(old, after, movedAlike) {
			continue
		}
		for i := range old {
			moves[old[i].symbol] = after[i].symbol
		}
	}
	return moves
}
