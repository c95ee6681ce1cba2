package toolchain

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ROCmRoots returns the installations of ROCm to try, best first: explicit if it is not empty,
// $ROCM_PATH, /opt/rocm, and /opt/rocm-* newest first. sysroot, if not empty, stands for "/".
func ROCmRoots(explicit, sysroot string) []string {
	opt := filepath.Join(cmp.Or(sysroot, "/"), "opt")
	return ROCmFolders(append([]string{explicit, os.Getenv("ROCM_PATH"), filepath.Join(opt, "rocm")}, newestFirst(opt, "rocm-")...)...)
}

// ROCmFolders returns those of roots that exist, each followed by the core-VERSION folders in which
// ROCm keeps its files from 7.14 on.
func ROCmFolders(roots ...string) (folders []string) {
	for _, root := range roots {
		for _, folder := range append([]string{root}, newestFirst(root, "core-")...) {
			if info, err := os.Stat(folder); err == nil && info.IsDir() && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// ROCmHolds reports whether an installation has a file that matches one of the patterns.
func ROCmHolds(root string, patterns ...string) bool {
	for _, folder := range ROCmFolders(root) {
		for _, pattern := range patterns {
			if found, _ := fs.Glob(os.DirFS(folder), pattern); found != nil { // the patterns are well formed
				return true
			}
		}
	}
	return false
}

// CheckROCm returns an error if the user named a folder that holds none of ROCm's libraries. The
// system's would otherwise be tested in its name. An empty root is fine.
func CheckROCm(root string) error {
	if root == "" || ROCmHolds(root, "lib*/libamdhip64.so*", "lib*/libhiprtc.so*", "lib*/libamd_comgr.so*") {
		return nil
	}
	return fmt.Errorf("--rocm %s holds no library of ROCm: there is no libamdhip64, libhiprtc or libamd_comgr in its lib, lib64 or core-*/lib", root)
}

// newestFirst returns the entries of dir whose names are prefix and a version.
func newestFirst(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that is absent has none
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return slices.Compare(version(b), version(a)) })
	return paths
}

var number = regexp.MustCompile(`\d+`)

func version(root string) (parts []int) {
	for _, digits := range number.FindAllString(filepath.Base(root), -1) {
		n, _ := strconv.Atoi(digits)
		parts = append(parts, n)
	}
	return parts
}
