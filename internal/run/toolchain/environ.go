//go:build linux

package toolchain

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// redirections are variables that send a compiler to parts of another installation.
var redirections = []string{"DEVICE_LIB_PATH", "HIP_DEVICE_LIB_PATH", "HSA_PATH", "LLVM_PATH", "ROCM_ROOT"}

// Environ returns base, changed so that the toolchain comes before any other. It links cc and
// c++ to the compiler in scratch/shims, which it replaces and the caller removes. A nil base is this
// process's environment, and a nil toolchain returns base.
func (t *Toolchain) Environ(base []string, scratch string) ([]string, error) {
	if t == nil {
		return base, nil
	}
	if base == nil {
		base = os.Environ()
	}
	pinned := map[string]string{"ROCM_PATH": t.Root, "ROCM_HOME": t.Root, "HIP_PATH": t.Root}
	programs := existing(filepath.Join(t.Root, "bin"))
	libraries := existing(filepath.Join(t.Root, "lib"), filepath.Join(t.Root, "lib64"))
	if t.bin != "" {
		shims, err := t.shims(scratch)
		if err != nil {
			return nil, fmt.Errorf("cannot link cc and c++ to the toolchain: %w", err)
		}
		programs = append([]string{shims, t.bin}, programs...)
		libraries = append(libraries, existing(filepath.Join(t.bin, "..", "lib"))...)
		maps.Copy(pinned, map[string]string{"CC": t.cc, "CXX": t.cxx, "HIPCXX": t.cxx, "HIP_CLANG_PATH": t.bin})
	}
	for name, first := range map[string][]string{"PATH": programs, "LD_LIBRARY_PATH": libraries, "CMAKE_PREFIX_PATH": {t.Root}} {
		pinned[name] = searchPath(append(first, filepath.SplitList(Getenv(base, name))...))
	}

	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		_, isPinned := pinned[name]
		return isPinned || slices.Contains(redirections, name) && !t.Holds(value)
	})
	for _, name := range slices.Sorted(maps.Keys(pinned)) {
		if pinned[name] != "" {
			env = append(env, name+"="+pinned[name])
		}
	}
	return env, nil
}

func (t *Toolchain) shims(scratch string) (string, error) {
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return "", err
	} else if strings.Contains(scratch, ":") {
		return "", fmt.Errorf("PATH cannot hold %s, which has a colon", scratch)
	}
	// The name is fixed, since a build folder remembers its compiler's path.
	dir := filepath.Join(scratch, "shims")
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	return dir, errors.Join(os.Symlink(t.cc, filepath.Join(dir, "cc")), os.Symlink(t.cxx, filepath.Join(dir, "c++")))
}

func existing(folders ...string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		info, err := os.Stat(folder)
		return err != nil || !info.IsDir()
	})
}

// searchPath leaves out repeats, and empty entries, which stand for the current folder.
func searchPath(folders []string) string {
	var kept []string
	for _, folder := range folders {
		if folder != "" && !slices.Contains(kept, folder) {
			kept = append(kept, folder)
		}
	}
	return strings.Join(kept, ":")
}

// Getenv returns the value that a command run with env would see.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
