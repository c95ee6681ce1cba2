//go:build linux

package backend

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// Strays returns a warning for each of ROCm's libraries that was loaded from elsewhere than the
// installation that the user named. One that the user gave by its path is no surprise.
func (l Libraries) Strays(loaded ...Library) (warnings []string) {
	for _, library := range loaded {
		isOfROCm := slices.Contains([]string{"hip", "hiprtc", "comgr"}, library.Name)
		if l.ROCm != "" && isOfROCm && library.Path != "" && l.Paths[library.Name] == "" && !l.holds(library) {
			warnings = append(warnings, fmt.Sprintf("--rocm %s has no usable %s library, so %s stands in", l.ROCm, library.Name, library.Path))
		}
	}
	return warnings
}

// holds reports whether the named installation has the library's file, or a link to it.
func (l Libraries) holds(library Library) bool {
	for _, root := range toolchain.ROCmFolders(l.ROCm) {
		for _, folder := range []string{"lib", "lib64"} {
			for _, file := range fileNames[library.Name] {
				path, _ := filepath.Abs(filepath.Join(root, folder, file)) // an error leaves no path to match
				if resolved, _ := filepath.EvalSymlinks(path); resolved == library.Path {
					return true
				}
			}
		}
	}
	return false
}
