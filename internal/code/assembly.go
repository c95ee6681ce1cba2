package code

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/metrics"
)

// A module is an Object that was read from assembly.
type module struct {
	*asm.Module
	kernels map[string]*asm.Function
}

// MeasureAssembly is like [Measure], for the kernels of one text in their order, and returns the
// module of each. Assembly gives no exact size, and no digest.
func MeasureAssembly(text *asm.Reader, kernels []metrics.Kernel, demand metrics.Decoding) (objects []*Object, first error) {
	text.Flush()
	homes := map[string][]*Object{} // several modules can each have a kernel of one name
	for _, m := range text.Modules {
		source := module{m, map[string]*asm.Function{}}
		o := newObject(source, true)
		for _, f := range m.Functions {
			if f.Kernel {
				source.kernels[f.Name], homes[f.Name] = f, append(homes[f.Name], o)
			}
		}
	}
	for i := range kernels {
		k, o := &kernels[i], newObject(module{}, false)
		if modules := homes[k.Name]; len(modules) > 0 {
			o, homes[k.Name] = modules[0], modules[1:]
		}
		objects = append(objects, o)
		setClean(k)
		if k.MayUseScratch() {
			first = cmp.Or(first, o.measure(k))
		}
		if demand == metrics.DecodeDigests {
			o.Describe(k)
		}
	}
	return objects, first
}

func (m module) kernel(name string) (*function, error) {
	f := m.kernels[name]
	if f == nil {
		return nil, fmt.Errorf("the assembly has the metadata of %.200s, and not its instructions", name)
	}
	return m.function(callee{f.Address, f.Buffered}), nil
}

func (m module) at(address uint64) *asm.Function {
	i, _ := slices.BinarySearchFunc(m.Functions, address, func(f *asm.Function, address uint64) int { return cmp.Compare(f.Address, address) })
	return m.Functions[i]
}

func (m module) function(c callee) *function {
	f := m.at(c.address)
	return &function{callee: c, name: f.Name, Body: f.Resolved(c.buffered), isKernel: f.Kernel}
}

func (m module) whole(f *function) *flow.Func {
	return f.newFunc(slices.Clone(m.at(f.address).Insts), new(amdgpu.Generation), nil)
}

func (m module) lines(lines.Scope) (*lines.Table, error) {
	table := lines.New(m.Rows)
	table.Checksums = m.Checksums
	return table, nil
}
