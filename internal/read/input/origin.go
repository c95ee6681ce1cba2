package input

import (
	"os"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/walk"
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

// forgetOrigins is for the kernels of standard input, which is no file to name or to read again.
func forgetOrigins(kernels []metrics.Kernel) {
	for i := range kernels {
		kernels[i].Origin = nil
	}
}

// ProfilesAtOrigins is like [Profiles], and reads again only the binaries and the assembly that
// hold the kernels. It passes over a kernel with no origin.
func ProfilesAtOrigins(kernels []*metrics.Kernel) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
	var paths []string
	var wanted []*metrics.Kernel
	for _, k := range kernels {
		if k.Origin != nil && k.Origin.HasCode {
			paths = append(paths, k.Origin.Path)
			wanted = append(wanted, k)
		}
	}
	slices.Sort(paths)
	return profiles(slices.Compact(paths), nil, wanted, leadsTo(wanted))
}

// leadsTo returns a test for the places around the code objects and cubins that kernels were read
// from, so that a large library is not unpacked again. It is nil if any of those is not known.
func leadsTo(kernels []*metrics.Kernel) func(walk.Place) bool {
	var parts []string
	for _, k := range kernels {
		if k.Origin == nil || k.Origin.Part == "" {
			return nil
		}
		parts = append(parts, k.Origin.Part)
	}
	slices.Sort(parts)
	return func(at walk.Place) bool {
		i, _ := slices.BinarySearch(parts, at.Name)
		return i < len(parts) && strings.HasPrefix(parts[i], at.Name)
	}
}
