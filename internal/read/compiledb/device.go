package compiledb

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file turns a build's command into one that compiles only device code, and writes one file.

// The options that choose what is made, or write a file beside it. The first have a value.
var (
	outputOptions = strings.Fields(`-o --output --output-file -odir --output-directory -MF -MT -MQ -MJ --dependency-output --dependency-target-name
		-dependency-file -gen-cdb-fragment-path -fmodules-cache-path -fcrash-diagnostics-dir
		-keep-dir --keep-dir -time --time --serialize-diagnostics -serialize-diagnostics -fdevice-time-trace --fdevice-time-trace`)
	outputFlags = regexp.MustCompile(`^(-c|--compile|-S|-dc|-dw|--device-[cw]|--?(cubin|fatbin|ptx|ltoir|keep|dlto|dlink-time-opt|genco|emit-llvm)|-M[MDP]*|-M[FTQJ].+|-Wp,-M.*|` +
		`--generate-(nonsystem-)?dependencies.*|--generate-dependency-targets|--write-(user-)?dependencies|--?save-temps.*|--?save-stats.*|-ftime-trace.*|-foptimization-record-file=.*|-fproc-stat-report.*|` +
		`--(cuda|offload)-(device-only|host-only|host-device|compile-host-device)|--(no-)?gpu-bundle-output|-f(gpu|cuda)-rdc|-foffload-lto.*|-flto.*)$`)
)

// With returns the command with more flags. They replace any that define the same macro, or set the
// same limit, since a compiler may refuse the two together.
func (c Command) With(flags []string) *Command {
	c.Args = slices.Clone(c.Args)
	for i, flag := range flags {
		if macro := definedBy(flags[i:]); macro != "" {
			c.Args = withoutMacro(c.Args, macro)
		} else if name, _, _ := strings.Cut(flag, "="); slices.Contains(registerCaps, name) && c.Kind() == NVCC {
			c.Args = without(c.Args, registerCaps...)
		}
	}
	c.Args = append(c.Args, flags...)
	return &c
}

var registerCaps = []string{"-maxrregcount", "--maxrregcount"}

// definedBy returns the macro that words start by defining, or "".
func definedBy(words []string) string {
	definition, ok := strings.CutPrefix(words[0], "-D")
	if !ok {
		return ""
	} else if definition == "" && len(words) > 1 {
		definition = words[1]
	}
	macro, _, _ := strings.Cut(definition, "=")
	return macro
}

func withoutMacro(words []string, macro string) (kept []string) {
	for i := 0; i < len(words); i++ {
		if definedBy(words[i:]) != macro {
			kept = append(kept, words[i])
		} else if words[i] == "-D" {
			i++
		}
	}
	return kept
}

// DeviceOnly returns a command line, to run in Dir, that compiles only the device code for one target
// and writes nothing but output. With no target, the command's own choice stays.
func (c *Command) DeviceOnly(arch, output string) []string {
	args := slices.DeleteFunc(withoutOutputs(c.Args), outputFlags.MatchString)
	if c.Kind() == NVCC {
		args = c.nvccDeviceOnly(args, arch)
	} else {
		args = c.clangDeviceOnly(args, arch)
	}
	return slices.Concat([]string{c.Compiler}, args, []string{"-o", output})
}

// withoutOutputs also removes an option that is only passed on, as in "-Xclang -MT -Xclang k.o".
func withoutOutputs(words []string) (kept []string) {
	for i := 0; i < len(words); i++ {
		isPassedOn := strings.HasPrefix(words[i], "-X") && i+1 < len(words)
		switch {
		case isPassedOn && slices.Contains(outputOptions, words[i+1]):
			i += 3
		case isPassedOn && outputFlags.MatchString(words[i+1]):
			i++
		case strings.HasPrefix(words[i], "-o") && slices.Contains([]string{".o", ".obj"}, filepath.Ext(words[i])):
		default:
			kept = append(kept, words[i])
		}
	}
	return without(kept, outputOptions...)
}

func (c *Command) nvccDeviceOnly(args []string, arch string) []string {
	if arch != "" {
		virtual := strings.Replace(arch, "sm_", "compute_", 1)
		for _, t := range c.nvccTargets() {
			if t.real == arch {
				virtual = t.virtual
			}
		}
		args = append(without(args, slices.Concat(nvccPairs, nvccArch, nvccCode)...), "-gencode", "arch="+virtual+",code="+arch)
	}
	if c.IsRelocatable() {
		args = append(without(args, "-rdc", "--relocatable-device-code"), "-rdc=true")
	}
	// A trial may rightly spill, and a build may take that for an error.
	return append(without(args, "-Werror", "--Werror"), "-cubin")
}

func (c *Command) clangDeviceOnly(args []string, arch string) []string {
	if arch != "" {
		args = append(without(args, clangTargets...), "--offload-arch="+arch)
	}
	// A trial may keep a loop from being unrolled, and a build may take that for an error.
	args = append(args, "--cuda-device-only", "-Wno-error")
	if c.Kind() == HIP && slices.Contains(c.Args, "-S") { // such a build may have no linker
		return append(args, "-S")
	}
	return append(args, "-c")
}
