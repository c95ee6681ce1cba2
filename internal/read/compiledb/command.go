package compiledb

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
)

// A Command compiles one source file.
type Command struct {
	Dir      string   // absolute; where it runs
	Source   string   // absolute
	Env      []string // the variables that it sets
	Compiler string   // without any launcher, such as ccache
	Args     []string // with response files expanded
}

// A Kind is a compiler with its language.
type Kind uint8

// The kinds.
const (
	Host      Kind = iota // no GPU code
	HIP                   // clang or hipcc, for AMD
	ClangCUDA             // clang, for NVIDIA
	NVCC
)

// Kind says what the command compiles.
func (c *Command) Kind() Kind {
	name := filepath.Base(c.Compiler)
	language := map[string]string{".hip": "hip", ".cu": "cuda"}[filepath.Ext(c.Source)]
	if given := values(c.Args, "-x", "--x", "--language"); given != nil {
		language = given[len(given)-1]
	} else if strings.HasPrefix(name, "hipcc") && filepath.Ext(c.Source) != ".c" {
		language = "hip"
	} else if c.isWrapped() && slices.Contains([]string{".cpp", ".cxx", ".cc", ".C", ".c++"}, filepath.Ext(c.Source)) {
		language = "cu"
	}
	for _, joined := range []string{"hip", "cuda"} {
		if slices.Contains(own(c.Args), "-x"+joined) {
			language = joined
		}
	}
	switch {
	case strings.HasPrefix(name, "nvcc") && strings.HasPrefix(language, "cu"):
		return NVCC
	case language == "hip":
		return HIP
	case language == "cuda":
		return ClangCUDA
	}
	return Host
}

// isWrapped reports whether the compiler is Kokkos's script, which has nvcc take C++ files for CUDA.
func (c *Command) isWrapped() bool {
	return strings.HasPrefix(filepath.Base(c.Compiler), "nvcc_wrapper")
}

// FailsOnWarnings reports whether the command takes all warnings for errors, or all of nvcc or ptxas.
func (c *Command) FailsOnWarnings() bool {
	if c.Kind() == NVCC {
		others := without(c.Args, "-Werror", "--Werror")
		return strings.Contains(strings.Join(values(c.Args, "-Werror", "--Werror"), ","), "all-warnings") || !slices.Equal(remove(others, c.strictness), others)
	}
	return slices.Contains(c.Args, "-Werror") && !slices.Contains(c.Args, "-Wno-error")
}

// Output returns the path of the file that the command writes.
func (c *Command) Output() string {
	if given := values(c.Args, "-o", "--output", "--output-file"); given != nil {
		return within(c.Dir, given[len(given)-1])
	}
	return within(c.Dir, strings.TrimSuffix(filepath.Base(c.Source), filepath.Ext(c.Source))+".o")
}

// IsRelocatable reports whether the device code is finished only when it is linked.
func (c *Command) IsRelocatable() bool {
	return slices.Contains(values(c.Args, "-rdc", "--relocatable-device-code"), "true") ||
		slices.ContainsFunc(own(c.Args), func(arg string) bool {
			return slices.Contains([]string{"-fgpu-rdc", "-fcuda-rdc", "-dc", "--device-c"}, arg)
		})
}

// The options that name targets.
var (
	clangTargets = []string{"--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"}
	nvccPairs    = []string{"-gencode", "--generate-code"}
	nvccArch     = []string{"-arch", "--gpu-architecture"}
	nvccCode     = []string{"-code", "--gpu-code"}
	nvccName     = regexp.MustCompile(`(compute|sm|lto)_(\d+[af]?)`)
)

// Targets returns the targets that the command names. It has none if it leaves them to the compiler,
// as with "native".
func (c *Command) Targets() (names []string) {
	for _, list := range values(c.Args, clangTargets...) {
		names = append(names, strings.Split(list, ",")...)
	}
	for _, pair := range c.nvccTargets() {
		names = append(names, pair.real)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return target.CheckName(name) != nil })
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// An nvccTarget is a real target, and the virtual one whose PTX it is compiled from.
type nvccTarget struct{ virtual, real string }

// nvccTargets counts PTX alone as its own target, since a driver would compile it for that.
func (c *Command) nvccTargets() (all []nvccTarget) {
	specs := append(values(c.Args, nvccPairs...), strings.Join(slices.Concat(values(c.Args, nvccArch...), values(c.Args, nvccCode...)), ","))
	for _, spec := range specs {
		names := nvccName.FindAllStringSubmatch(spec, -1)
		for i, name := range names {
			if i > 0 || len(names) == 1 {
				all = append(all, nvccTarget{"compute_" + names[0][2], "sm_" + name[2]})
			}
		}
	}
	return all
}
