package input

import (
	"errors"
	"os"
	"slices"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// distinct leaves out each path that leads to the same file or folder as an earlier one, as
// libk.so.1 does after libk.so.
func distinct(paths []string) (kept []string) {
	seen := map[int64][]os.FileInfo{} // by size
	for _, path := range paths {
		info, err := os.Stat(path)
		if path != Stdin && err == nil && (info.Mode().IsRegular() || info.IsDir()) {
			if slices.ContainsFunc(seen[info.Size()], func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				continue
			}
			seen[info.Size()] = append(seen[info.Size()], info)
		}
		kept = append(kept, path)
	}
	return kept
}

// forgetFiles is for the kernels of standard input, which is no file to name.
func forgetFiles(kernels []metrics.Kernel) {
	for i := range kernels {
		if origin := kernels[i].Origin; origin != nil {
			origin.File, origin.Path = "", ""
		}
	}
}

// ProfilesAtOrigins returns the profile of each kernel, as far as its origins
// tell. The gaps are for damaged code and line tables.
func ProfilesAtOrigins(kernels []*metrics.Kernel, detail traffic.Detail) (profiles map[*metrics.Kernel]*traffic.Profile, gaps []metrics.Gap) {
	profiles = map[*metrics.Kernel]*traffic.Profile{}
	var round []*metrics.Origin
	waiting := map[*metrics.Origin][]*metrics.Kernel{}
	visit := func(origin *metrics.Origin, kernels ...*metrics.Kernel) {
		if origin != nil && waiting[origin] == nil {
			round = append(round, origin)
		}
		waiting[origin] = append(waiting[origin], kernels...)
	}
	for _, k := range kernels {
		visit(k.Origin, k)
	}
	for ; len(round) > 0; round = round[1:] {
		origin, kernels := round[0], waiting[round[0]]
		delete(waiting, origin)
		visit(origin.Next, kernels...)
		if origin.Find == nil {
			continue
		}
		gap, damaged := errors.AsType[metrics.Gap](origin.Find(kernels, profiles, detail))
		if damaged && !slices.ContainsFunc(gaps, func(known metrics.Gap) bool { return known.Input == gap.Input }) {
			gaps = append(gaps, gap)
		}
	}
	return profiles, gaps
}
