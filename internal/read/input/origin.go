package input

import (
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/revisit"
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
func ProfilesAtOrigins(kernels []*metrics.Kernel, detail traffic.Detail) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
	var lock sync.Mutex
	profiles := map[*metrics.Kernel]*traffic.Profile{}
	return profiles, revisit.Each(kernels, func(origin *metrics.Origin, kernels []*metrics.Kernel) error {
		if origin.Find == nil {
			return nil
		}
		found := map[*metrics.Kernel]*traffic.Profile{}
		lock.Lock()
		for _, k := range kernels {
			if known := profiles[k]; known != nil {
				found[k] = known
			}
		}
		lock.Unlock()
		err := origin.Find(kernels, found, detail)
		lock.Lock()
		defer lock.Unlock()
		maps.Copy(profiles, found)
		return err
	})
}
