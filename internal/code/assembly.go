package code

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/metrics"
)

// A module is an Object that was read from assembly.
type module struct {
	*asm.Module
	kernels map[string]*asm.Function
}

// OfAssembly returns the module of each of kernels, which are those of the same text in their
// order. A kernel that has metadata and no instructions gets an Object that says so.
func OfAssembly(text *asm.Reader, kernels []metrics.Kernel) []*Object {
	text.Flush()
	homes := map[string][]*Object{} // several modules can each have a kernel of one name
	for _, m := range text.Modules {
		source := module{m, map[string]*asm.Function{}}
		o := newObject(source)
		for _, f := range m.Functions {
			if f.Kernel {
				source.kernels[f.Name], homes[f.Name] = f, append(homes[f.Name], o)
			}
		}
	}
	objects := make([]*Object, len(kernels))
	for i := range kernels {
		name := kernels[i].Name
		objects[i] = newObject(module{})
		if len(homes[name]) > 0 {
			objects[i], homes[name] = homes[name][0], homes[name][1:]
		}
	}
	return objects
}

// MeasureAssembly is like [Measure] with [metrics.DecodeFigures]. Assembly gives no exact size, and no digest.
func MeasureAssembly(text *asm.Reader, kernels []metrics.Kernel) (first error) {
	for i, o := range OfAssembly(text, kernels) {
		first = cmp.Or(first, o.measure(&kernels[i], metrics.DecodeFigures, mayUseScratch(&kernels[i])))
	}
	return first
}

func (m module) kernel(name string) (*function, error) {
	f := m.kernels[name]
	if f == nil {
		return nil, fmt.Errorf("the assembly has the metadata of %.200s, and not its instructions", name)
	}
	return m.function(callee{f.Address, f.Buffered}), nil
}

func (m module) function(c callee) *function {
	i, _ := slices.BinarySearchFunc(m.Functions, c.address, func(f *asm.Function, address uint64) int { return cmp.Compare(f.Address, address) })
	return &function{callee: c, name: m.Functions[i].Name, Body: m.Functions[i].Resolved(c.buffered)}
}

func (m module) lines(lines.Scope) (*lines.Table, error) { return lines.New(m.Rows), nil }
