package amdgpu

import (
	"bytes"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/metrics"
)

// ReadAssembly returns the kernels of clang's assembly (-S or --save-temps), which
// may hold several modules. The metadata gives most figures, and the comments
// after each kernel give the exact VGPRs and the occupancy.
//
// An error is a [metrics.Gap] with the given name. The kernels of the modules
// before it are returned too.
func ReadAssembly(r io.Reader, name string) (*Code, error) {
	a := assembly{printed: map[string]printed{}}
	err := eachLine(r, name, a.line)
	if err == nil && a.needsMetadata {
		err = metrics.Gap{Input: name, Cause: "the assembly is cut short: its metadata is missing or has no end"}
	}
	return &Code{a.kernels[:a.whole], a.compilers}, err
}

type assembly struct {
	kernels   []metrics.Kernel
	whole     int      // how many belong to modules that have ended
	compilers []string // of those

	// The current module.
	needsMetadata bool // it has a kernel, or comes from clang; a helper written by hand need have none
	inMetadata    bool
	origin        amdmeta.Origin
	idents        []byte             // its own, and those of device libraries
	function      string             // the latest
	printed       map[string]printed // by function
	keyIndent     int                // of the keys of a kernel; 0 outside amdhsa.kernels, -1 before its first
}

// printed holds the figures of a function's comments.
type printed struct{ vgpr, occupancy string }

func (a *assembly) line(line []byte) (cause string) {
	text := bytes.TrimLeft(line, " \t")
	switch {
	case string(text) == ".end_amdgpu_metadata":
		return a.endModule()
	case a.inMetadata:
		a.metadataLine(line, text)
	case bytes.HasPrefix(text, []byte("; NumVgprs:")):
		p := a.printed[a.function]
		_, p.vgpr = cutField(text)
		a.printed[a.function] = p
	case bytes.HasPrefix(text, []byte("; Occupancy:")):
		p := a.printed[a.function]
		_, p.occupancy = cutField(text)
		a.printed[a.function] = p
	case bytes.HasPrefix(text, []byte(".")):
		return a.directive(text)
	}
	return ""
}

func (a *assembly) directive(text []byte) (cause string) {
	word, rest := text, []byte(nil)
	if i := bytes.IndexAny(text, " \t"); i >= 0 {
		word, rest = text[:i], bytes.TrimSpace(text[i:])
	}
	a.needsMetadata = a.needsMetadata || a.origin.Target != "" && bytes.Contains(rest, []byte("; -- Begin function"))
	switch string(word) {
	case ".amdgcn_target":
		if a.needsMetadata {
			return "the module before this line is cut short: it has no metadata"
		}
		a.origin, a.idents = amdmeta.Origin{Target: amdmeta.TargetOf(unquote(string(rest)))}, nil
	case ".type":
		if name, ok := bytes.CutSuffix(rest, []byte(",@function")); ok {
			a.function = unquote(string(name))
		}
	case ".amdhsa_kernel":
		a.needsMetadata = true
	case ".ident":
		if len(a.idents) < maxLineSize {
			a.idents = append(append(a.idents, rest...), '\n')
		}
	case ".amdgpu_metadata":
		a.needsMetadata, a.inMetadata, a.keyIndent = true, true, 0
	}
	return ""
}

func (a *assembly) metadataLine(line, text []byte) {
	indent := len(line) - len(text)
	item, startsItem := bytes.CutPrefix(text, []byte("- "))
	switch {
	case len(text) == 0 || text[0] == '#':
		return
	case indent == 0 && !startsItem:
		key, value := cutField(text)
		if a.keyIndent = 0; key == "amdhsa.kernels" {
			a.keyIndent = -1
		} else if key == "amdhsa.target" {
			a.origin.Target = amdmeta.TargetOf(value)
		}
		return
	case startsItem && (a.keyIndent == -1 || a.keyIndent == indent+2):
		a.kernels, a.keyIndent = append(a.kernels, metrics.Kernel{}), indent+2
	case startsItem || indent != a.keyIndent: // deeper lines describe arguments
		return
	}
	k := &a.kernels[len(a.kernels)-1]
	switch key, value := cutField(item); key {
	case ".name":
		k.Name = strings.Clone(value)
	case amdmeta.FixedSizeKey:
		k.Launch.MinWorkgroup = amdmeta.FixedSize
	default:
		amdmeta.SetNumber(k, key, figure(value))
	}
}

func (a *assembly) endModule() (cause string) {
	module := a.kernels[a.whole:]
	for i := range module {
		k := &module[i]
		if k.Name == "" {
			return "a kernel in the metadata has no .name"
		}
		k.Set(metrics.VGPR, figure(a.printed[k.Name].vgpr))
		k.Set(metrics.Occupancy, figure(a.printed[k.Name].occupancy))
	}
	a.origin.Identify(a.idents)
	a.origin.Complete(module)
	*a = assembly{compilers: compiler.Add(a.compilers, a.origin.Compilers), kernels: a.kernels, whole: len(a.kernels), printed: map[string]printed{}}
	return ""
}
