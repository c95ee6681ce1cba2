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

// Compile compiles HIP or CUDA source, and needs no device. Each of kernels is an
// extern "C" name, a C++ name or template instance, or a symbol.
//
// A fault of the source is a [*CompileError]. A missing compiler, or a target that it
// does not know, is an [*UnavailableError].
func Compile(name Name, libs Libraries, src Source, target string, kernels ...string) (*Code, error) {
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
	return j.find(kernels)
}

// A job is a source that may have to be compiled more than once.
type job struct {
	*rtc
	src     Source
	options []string
}

// build compiles the source, with the template instances that expressions name.
func (j job) build(expressions ...string) (*Code, map[string]string, error) {
	out, err := j.run(j.src, j.options, expressions)
	if err != nil {
		return nil, nil, err
	}
	if !bytes.HasPrefix(out.image, []byte(elf.ELFMAG)) {
		return nil, nil, &CompileError{Log: "the options make the compiler stop before machine code"}
	}
	r := (&scan.Scanner{Decode: metrics.DecodeDigests}).Read(bytes.NewReader(out.image), j.src.Path)
	if len(r.Kernels) > 0 && len(r.Gaps) > 0 {
		return nil, nil, r.Gaps[0]
	}
	addSpillBytes(r.Kernels, out.log)
	return &Code{Image: out.image, Kernels: r.Kernels, Compilers: r.Provenance.Compilers, Libraries: j.libraries}, out.lowered, nil
}

// find compiles the source and looks up names. A template has no code until it is named, but
// a name that is not there fails the whole compilation. So only templates are named.
func (j job) find(names []string) (*Code, error) {
	var expressions []string
	for _, name := range names {
		if strings.Contains(name, "<") && !slices.Contains(expressions, name) {
			expressions = append(expressions, name)
		}
	}
	code, lowered, err := j.build(expressions...)
	if _, ok := errors.AsType[*CompileError](err); ok && len(expressions) > 0 {
		return nil, j.blame(expressions, err)
	} else if err != nil {
		return nil, err
	}

	// A symbol can be of an instance that the source does not use.
	named := len(expressions)
	for _, name := range names {
		if short := demangle.Short(name); strings.Contains(short, "<") && !slices.Contains(expressions, short) && Matches(code.Kernels, name) == nil {
			expressions = append(expressions, short)
		}
	}
	if len(expressions) > named {
		if more, moreLowered, err := j.build(expressions...); err == nil {
			code, lowered = more, moreLowered
		}
	}

	for _, name := range names {
		symbols := Matches(code.Kernels, cmp.Or(lowered[name], name))
		if len(symbols) == 0 {
			return nil, noKernel(name, readable(code.Kernels))
		} else if len(symbols) > 1 {
			return nil, fmt.Errorf("%s is overloaded; name one of the symbols %s", name, strings.Join(symbols, ", "))
		}
		code.Symbols = append(code.Symbols, symbols[0])
	}
	if len(code.Kernels) == 0 {
		return nil, &CompileError{Log: j.src.Path + " has no kernels; a template has none until an instance is named"}
	}
	return code, nil
}

// blame tells whether the source is at fault for a failed build, or one of the names.
func (j job) blame(expressions []string, failure error) error {
	plain, _, err := j.build()
	if err != nil {
		return err
	}
	for _, expression := range expressions {
		err := failure
		if len(expressions) > 1 {
			_, _, err = j.build(expression)
		}
		if e, ok := errors.AsType[*CompileError](err); ok && !strings.Contains(e.Log, "instantiation of") {
			return fmt.Errorf("%w\n%s", noKernel(expression, readable(plain.Kernels)), e.Log)
		}
	}
	return failure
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
