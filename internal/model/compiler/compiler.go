// Package compiler names the compiler of device code, in the same way whether a
// log or a binary tells of it:
//
//	clang 22.1.8
//	clang 20.0.0 (0123456789ab)
//	cuda 13.2.51
//
// Vendors and package revisions are left out, since CMake's line has neither.
package compiler

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	clangVersion = regexp.MustCompile(`^\d{1,4}(?:\.\d{1,4}){0,2}`)
	// A build from git names its commit in full; one from apt.llvm.org has "++DATE+COMMIT".
	clangCommit = regexp.MustCompile(`\b([0-9a-f]{12})[0-9a-f]{28}\b|\+\+\d+\+([0-9a-f]{12})`)
	cudaVersion = regexp.MustCompile(`Cuda compilation tools, release [\d.]+, V(\d{1,4}(?:\.\d{1,6}){1,2})`)
)

// Clang names the compiler in the identifications of one module. Device libraries
// bring those of the clang that built them, in no fixed order. No clang reads the
// bitcode of a later one, so only the highest version counts.
func Clang(idents []byte) []string {
	var (
		names   []string
		highest []int
		seen    [][]byte // each device library repeats one
	)
	for len(seen) < most {
		_, ident, found := bytes.Cut(idents, []byte("clang version "))
		if !found {
			break
		}
		idents = ident
		if end := bytes.IndexAny(ident, "\x00\n\""); end >= 0 {
			ident = ident[:end]
		}
		if slices.ContainsFunc(seen, func(s []byte) bool { return bytes.Equal(s, ident) }) {
			continue
		}
		seen = append(seen, ident)
		number := string(clangVersion.Find(ident))
		if number == "" {
			continue
		}
		name, version := "clang "+number, numbers(number)
		if commit := clangCommit.FindSubmatch(ident); commit != nil {
			name += " (" + string(commit[1]) + string(commit[2]) + ")"
		}
		switch order := slices.Compare(version, highest); {
		case order > 0:
			names, highest = []string{name}, version
		case order == 0:
			names = append(names, name)
		}
	}
	return Precise(names)
}

// most bounds the names that are taken from one place.
const most = 64

func numbers(version string) (all []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		all = append(all, n)
	}
	return all
}

// Major returns the first number of the version in a name.
func Major(name string) int {
	_, version, _ := strings.Cut(name, " ")
	version, _, _ = strings.Cut(version, " ")
	return numbers(version)[0]
}

// CUDA names the toolkits whose banners text has.
func CUDA(text []byte) (names []string) {
	for _, m := range cudaVersion.FindAllSubmatch(text, most) {
		names = append(names, "cuda "+string(m[1]))
	}
	return Precise(names)
}

// refines reports whether name says all that vague does, and more.
func refines(name, vague string) bool {
	rest, ok := strings.CutPrefix(name, vague)
	return ok && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, " ("))
}

// Precise sorts names, and drops repeats and those that another one refines.
func Precise(names []string) (kept []string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, name := range names {
		if i+1 == len(names) || !refines(names[i+1], name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// Differ reports whether two builds are known to have used different compilers.
// "cuda 12.9" may be "cuda 12.9.86", and a build that names none may be any.
func Differ(a, b []string) bool {
	lacksOneOf := func(these, those []string) bool {
		return slices.ContainsFunc(those, func(name string) bool { return !mayHave(these, name) })
	}
	return len(a) > 0 && len(b) > 0 && (lacksOneOf(a, b) || lacksOneOf(b, a))
}

func mayHave(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return n == name || refines(n, name) || refines(name, n) })
}
