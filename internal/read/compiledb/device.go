package compiledb

import (
	"regexp"
	"slices"
	"strings"
)

// This file turns a build's command into one that compiles only device code, and writes one file.

// The options that choose what is made, or write a file beside it. The first have a value.
var (
	outputOptions = strings.Fields(`-o --output --output-file -odir --output-directory -MF -MT -MQ -MJ --dependency-output --dependency-target-name
		-dependency-file -gen-cdb-fragment-path -fmodules-cache-path -fcrash-diagnostics-dir -aux-info -dumpdir -dumpbase
		-opt-record-file -stats-file -header-include-file -serialize-diagnostic-file -info-output-file -pass-remarks-output
		-keep-dir --keep-dir -time --time --serialize-diagnostics -serialize-diagnostics -fdevice-time-trace --fdevice-time-trace`)
	outputFlags = regexp.MustCompile(`^(-c|--compile|-S|-P|-dc|-dw|--device-[cw]|--?(cubin|fatbin|ptx|ltoir|keep|dlto|dlink-time-opt|genco|emit-llvm)|-M[MDP]*|-M[FTQJ].+|-o.+\.o(bj)?|-fdump-.*|-fopt-info.*|` +
		`--generate-(nonsystem-)?dependencies.*|--generate-dependency-targets|--write-(user-)?dependencies|--?save-temps.*|--?save-stats.*|-ftime-trace.*|-foptimization-record-file=.*|-fproc-stat-report.*|` +
		`--(cuda|offload)-(device-only|host-only|host-device|compile-host-device)|--(no-)?gpu-bundle-output|-f(gpu|cuda)-rdc|-foffload-lto.*|-flto.*)$`)
)

// With returns the command with more flags. They replace any that define the same macro, or set the
// same limit, since a compiler may refuse the two together.
func (c Command) With(flags []string) *Command {
	for i, flag := range flags {
		macro, _ := definedBy(flags[i:])
		name, _, _ := strings.Cut(flag, "=")
		c.Args = remove(c.Args, func(receiver string, words []string) int {
			if defined, used := definedBy(words); macro != "" && defined == macro && toCompiler.MatchString(receiver) {
				return used
			}
			if !slices.Contains(registerCaps, name) || receiver != "" && !toPTXAS.MatchString(receiver) {
				return 0
			}
			_, used := optionValue(words, registerCaps...)
			return used
		})
	}
	c.Args = slices.Concat(c.Args, flags)
	return &c
}

var registerCaps = []string{"-maxrregcount", "--maxrregcount"}

// definedBy returns the macro that words start by defining, or "", and how many words do that.
func definedBy(words []string) (macro string, used int) {
	definition, ok := strings.CutPrefix(words[0], "-D")
	if !ok {
		return "", 0
	}
	used = 1
	if definition == "" && len(words) > 1 {
		definition, used = words[1], 2
	}
	macro, _, _ = strings.Cut(definition, "=")
	return macro, used
}

// A Product is what a command for device code is to write.
type Product uint8

// The products.
const (
	Code          Product = iota
	CodeWithLines         // with a line table
	Preprocessed          // with the lines that name each file
)

// DeviceOnly returns a command line, to run in Dir, that compiles only the device code for one target
// and writes nothing but output. With no target, the command's own choice stays.
func (c *Command) DeviceOnly(arch string, product Product, output string) []string {
	args := remove(c.Args, outputs)
	if c.Kind() == NVCC {
		args = c.nvccDeviceOnly(args, arch, product)
	} else {
		args = c.clangDeviceOnly(args, arch, product)
	}
	return slices.Concat([]string{c.Compiler}, args, []string{"-o", output})
}

// outputs is the filter for those options, even if they are only passed on, as in "-Xclang -MT -Xclang k.o".
func outputs(receiver string, words []string) int {
	if !toCompiler.MatchString(receiver) {
		return 0
	}
	if (receiver == "-Wp" || receiver == "-Xpreprocessor") && (words[0] == "-MD" || words[0] == "-MMD") {
		return min(2, len(words)) // the preprocessor itself takes a file after these
	}
	_, used := optionValue(words, outputOptions...)
	if used == 0 && outputFlags.MatchString(words[0]) {
		return 1
	}
	return used
}

// strictness is the filter for the options that make errors of the warnings of nvcc or ptxas.
func (c *Command) strictness(receiver string, words []string) int {
	switch {
	case toPTXAS.MatchString(receiver) && (words[0] == "-Werror" || words[0] == "--warning-as-error"):
		return 1
	case receiver != "", c.isWrapped() && words[0] == "-Werror": // the wrapper gives that to the host's compiler
		return 0
	}
	_, used := optionValue(words, "-Werror", "--Werror")
	return used
}

func (c *Command) nvccDeviceOnly(args []string, arch string, product Product) []string {
	if arch != "" {
		virtual := strings.Replace(arch, "sm_", "compute_", 1)
		for _, t := range c.nvccTargets() {
			if t.real == arch {
				virtual = t.virtual
			}
		}
		args = append(without(args, slices.Concat(nvccPairs, nvccArch, nvccCode)...), "-gencode=arch="+virtual+",code="+arch)
	}
	if c.IsRelocatable() {
		args = append(without(args, "-rdc", "--relocatable-device-code"), "-rdc=true")
	}
	args = remove(args, c.strictness) // a trial may rightly spill, and a build may take that for an error
	if product == CodeWithLines {
		args = append(args, "-lineinfo")
	}
	switch {
	case product == Preprocessed:
		return append(args, "-E")
	case c.isWrapped(): // it would give -cubin to the host's compiler
		return append(args, "-c")
	}
	return append(args, "-cubin")
}

func (c *Command) clangDeviceOnly(args []string, arch string, product Product) []string {
	if arch != "" {
		args = append(without(args, clangTargets...), "--offload-arch="+arch)
	}
	// A trial may keep a loop from being unrolled, and a build may take that for an error.
	args = append(args, "--cuda-device-only", "-Wno-error")
	if product == CodeWithLines {
		args = append(args, "-gline-tables-only")
	}
	switch {
	case product == Preprocessed:
		return append(args, "-E")
	case c.Kind() == HIP && slices.Contains(own(c.Args), "-S"): // such a build may have no linker
		return append(args, "-S")
	}
	return append(args, "-c")
}

// absolutePath matches a path in a word such as /src/k.cu, -I/src, -isystem=/a,/b or CPATH=/a:/b.
var absolutePath = regexp.MustCompile(`(^(?:-I|-isystem|-iquote|-idirafter|-include|-imacros)?|[=,:](?:-I)?)(/[^,:]*)`)

// Moved returns the command with each absolute path among its arguments and variables replaced.
func (c Command) Moved(move func(path string) string) *Command {
	moveAll := func(words []string) (moved []string) {
		for _, word := range words {
			if !strings.HasPrefix(word, "-D") {
				word = absolutePath.ReplaceAllStringFunc(word, func(text string) string {
					at := strings.IndexByte(text, '/')
					return text[:at] + move(text[at:])
				})
			}
			moved = append(moved, word)
		}
		return moved
	}
	c.Args, c.Env = moveAll(c.Args), moveAll(c.Env)
	return &c
}
