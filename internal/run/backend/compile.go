//go:build linux

package backend

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

func openRTC(name Name, libs Libraries) (*rtc, error) {
	switch name {
	case HIP:
		return openHIPRTC(libs)
	case CUDA:
		return openNVRTC(libs)
	}
	return nil, fmt.Errorf("only %s and %s compile without a device, not %s", HIP, CUDA, name)
}

// Compile compiles HIP or CUDA source, and needs no device. The kernel is an
// extern "C" name, a C++ name or template instance, or a symbol.
//
// A fault of the source is a [*CompileError]. A missing compiler, or a target that it
// does not know, is an [*UnavailableError].
func Compile(name Name, libs Libraries, src Source, target, kernel string) (*Code, error) {
	c, err := openRTC(name, libs)
	if err != nil {
		return nil, err
	}
	if !c.knows(target) { // hiprtc would crash
		return nil, unavailable("%s cannot compile for %q, only for %s", c.libraries[len(c.libraries)-1].Path, target, strings.Join(c.targets, ", "))
	}
	src.Path = cmp.Or(src.Path, "source")
	folder, err := filepath.Abs(filepath.Dir(src.Path))
	if err != nil {
		return nil, err
	}
	j := job{c, Source{Path: filepath.Base(src.Path), Text: "#line 1 " + strconv.Quote(src.Path) + "\n" + src.Text + "\n"},
		slices.Concat([]string{"-I" + folder}, c.options(target), src.Options)}
	return j.find(kernel)
}

// A job is a source that may have to be compiled more than once.
type job struct {
	*rtc
	src     Source
	options []string
}

// build compiles the source, with the template instance that expression names, if it is not empty.
// The code's Symbol is that of the instance.
func (j job) build(expression string) (*Code, error) {
	out, err := j.run(j.src, j.options, expression)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(out.image, []byte(elf.ELFMAG)) {
		return nil, &CompileError{Log: "the options make the compiler stop before machine code"}
	}
	r := (&scan.Scanner{Decode: metrics.DecodeDigests}).Read(bytes.NewReader(out.image), j.src.Path)
	if len(r.Kernels) > 0 && len(r.Gaps) > 0 {
		return nil, r.Gaps[0]
	}
	addSpillBytes(r.Kernels, out.log)
	return &Code{Image: out.image, Symbol: out.lowered, Kernels: r.Kernels, Compilers: r.Provenance.Compilers, Libraries: j.libraries}, nil
}

// find compiles the source and looks up a name. A template has no code until it is named, but
// a name that is not there fails the whole compilation. So only a template is named.
func (j job) find(name string) (*Code, error) {
	expression := ""
	if strings.Contains(name, "<") {
		expression = name
	}
	code, err := j.build(expression)
	if failure, ok := errors.AsType[*CompileError](err); ok && expression != "" {
		return nil, j.blame(expression, failure)
	} else if err != nil {
		return nil, err
	}

	// A symbol can be of an instance that the source does not use.
	if short := demangle.Short(name); expression == "" && strings.Contains(short, "<") && Matches(code.Kernels, name) == nil {
		if more, err := j.build(short); err == nil {
			code = more
			code.Symbol = name
		}
	}
	code.Symbol, err = Resolve(code.Kernels, cmp.Or(code.Symbol, name))
	return code, err
}

// blame tells whether the source is at fault for a failed build, or the name.
func (j job) blame(expression string, failure *CompileError) error {
	plain, err := j.build("")
	if err != nil {
		return err
	} else if strings.Contains(failure.Log, "instantiation of") {
		return failure
	}
	return fmt.Errorf("%w\n%s", noKernel(expression, readable(plain.Kernels)), failure.Log)
}

// Resolve returns the one symbol that a kernel's name stands for.
func Resolve(kernels []metrics.Kernel, name string) (string, error) {
	symbols := Matches(kernels, name)
	if len(symbols) == 0 {
		return "", noKernel(name, readable(kernels))
	} else if len(symbols) > 1 {
		return "", fmt.Errorf("%s is overloaded; name one of the symbols %s", name, strings.Join(symbols, ", "))
	}
	return symbols[0], nil
}

// Matches returns the symbols that a kernel's name stands for, sorted. The name is a symbol, or a
// readable name with or without its parameters. More than one symbol means that it is overloaded.
func Matches(kernels []metrics.Kernel, name string) (symbols []string) {
	wanted := symbol.Bare(strings.TrimPrefix(name, "::"))
	readsAsWanted := func(readable string) bool {
		return symbol.Bare(readable) == wanted || symbol.Bare(strings.ReplaceAll(readable, "(anonymous namespace)::", "")) == wanted
	}
	for _, k := range kernels {
		if k.Name == name {
			return []string{name}
		}
		if readsAsWanted(demangle.Short(k.Name)) || readsAsWanted(demangle.Full(k.Name)) {
			symbols = append(symbols, k.Name)
		}
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

func readable(kernels []metrics.Kernel) (names []string) {
	for _, k := range kernels {
		names = append(names, demangle.Short(k.Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
