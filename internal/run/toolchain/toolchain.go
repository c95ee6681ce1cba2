//go:build linux

// Package toolchain finds the parts of a toolchain under test, and makes the environment in
// which builds use it.
package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
)

// A Toolchain is an installation of a compiler, with its libraries.
type Toolchain struct {
	Root    string // absolute, with links resolved
	Version string // of the release; empty if unknown

	bin     string // the compiler's folder; empty if there is no compiler
	cc, cxx string
}

// Open returns the toolchain at dir, which is its root or its compiler's folder. It need not be
// whole: package probe says what it lacks.
func Open(dir string) (*Toolchain, error) {
	resolved, err := resolve(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open the toolchain: %w", dir, err)
	}
	if folders := ROCmFolders(resolved); len(folders) > 1 && len(existing(filepath.Join(resolved, "lib"))) == 0 {
		if resolved, err = resolve(folders[1]); err != nil { // it only holds a core-VERSION
			return nil, fmt.Errorf("%s: cannot open the toolchain: %w", folders[1], err)
		}
	}
	t := &Toolchain{Root: rootOf(resolved)}
	if data, err := os.ReadFile(filepath.Join(t.Root, ".info", "version")); err == nil {
		line, _, _ := strings.Cut(string(textenc.DecodeBytes(data)), "\n")
		t.Version = strings.TrimSpace(line)
	}
	// Plain clang comes first in a folder, since amdclang works only under its own name.
	for _, base := range []string{resolved, t.Root} {
		for _, folder := range []string{"lib/llvm/bin", "llvm/bin", "bin", "."} {
			for _, name := range []string{"clang", "amdclang"} {
				if cc := filepath.Join(base, folder, name); t.bin == "" && IsProgram(cc) && IsProgram(cc+"++") {
					t.bin, t.cc, t.cxx = filepath.Dir(cc), cc, cc+"++"
				}
			}
		}
	}
	return t, nil
}

func resolve(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", files.Cause(err)
	}
	if !info.IsDir() {
		return "", errors.New("it is not a folder")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if dir, err = filepath.EvalSymlinks(dir); strings.ContainsAny(dir, ":;") {
		return "", errors.New("a search path cannot hold a folder with a colon or semicolon")
	}
	return dir, err
}

// rootOf climbs from a compiler's folder to the installation that holds it. A root that is too
// high would pass the system's tools as the toolchain's, so it climbs only out of the folders
// that an installation has, and never into a prefix of the system.
func rootOf(dir string) string {
	if filepath.Base(dir) == "bin" {
		dir = filepath.Dir(dir)
	}
	for at := dir; ; {
		for _, marker := range []string{"lib/libamd_comgr.so", "lib/libamd_comgr.so.2", "lib/libamd_comgr.so.3", "lib64/libamd_comgr.so", "bin/hipcc"} {
			if _, err := os.Stat(filepath.Join(at, marker)); err == nil {
				return at
			}
		}
		name := filepath.Base(at)
		at = filepath.Dir(at)
		if name != "llvm" && name != "lib" || slices.Contains([]string{"/", "/usr", "/usr/local"}, at) {
			return dir
		}
	}
}

// Holds reports whether a file lies in the toolchain once its links are resolved.
func (t *Toolchain) Holds(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	inside, err := filepath.Rel(t.Root, path)
	return err == nil && filepath.IsLocal(inside)
}

// IsProgram reports whether path is a file that can be executed.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
