package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// ROCmRoots returns the installations of ROCm to try, best first: explicit if it is not empty,
// $ROCM_PATH, /opt/rocm, and /opt/rocm-* newest first. sysroot, if not empty, stands for "/".
func ROCmRoots(explicit, sysroot string) (roots []string) {
	opt := filepath.Join(cmp.Or(sysroot, "/"), "opt")
	entries, _ := os.ReadDir(opt)
	var versioned []string
	for _, e := range entries {
		if ok, _ := filepath.Match("rocm-*", e.Name()); ok {
			versioned = append(versioned, filepath.Join(opt, e.Name()))
		}
	}
	slices.SortStableFunc(versioned, func(a, b string) int { return slices.Compare(version(b), version(a)) })
	for _, root := range slices.Concat([]string{explicit, os.Getenv("ROCM_PATH"), filepath.Join(opt, "rocm")}, versioned) {
		if info, err := os.Stat(root); err == nil && info.IsDir() && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

var number = regexp.MustCompile(`\d+`)

func version(root string) (parts []int) {
	for _, digits := range number.FindAllString(filepath.Base(root), -1) {
		n, _ := strconv.Atoi(digits)
		parts = append(parts, n)
	}
	return parts
}
