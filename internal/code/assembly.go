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

// MeasureAssembly is like [Measure], for the kernels of one text in their order, and returns the
// module of each. Assembly gives no exact size, and no digest.
func MeasureAssembly(text *asm.Reader, kernels []metrics.Kernel) (objects []*Object, first error) {
	text.Flush()
	homes := map[string][]*Object{} // several modules can each have a kernel of one name
	for _, m := range text.Modules {
		source := module{m, map[string]*asm.Function{}}
		o := newObject(source)
		o.hasLines = true
		for _, f := range m.Functions {
			if f.Kernel {
				source.kernels[f.Name], homes[f.Name] = f, append(homes[f.Name], o)
			}
		}
	}
	for i := range kernels {
		k, o := &kernels[i], newObject(module{})
		if modules := homes[k.Name]; len(modules) > 0 {
			o, homes[k.Name] = modules[0], modules[1:]
		}
		objects = append(objects, o)
		setClean(k)
		if k.MayUseScratch() {
			first = cmp.Or(first, o.measure(k))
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

func (m module) function(c callee) *function {
	i, _ := slices.BinarySearchFunc(m.Functions, c.address, func(f *asm.Function, address uint64) int { return cmp.Compare(f.Address, address) })
	return &function{callee: c, name: m.Functions[i].Name, Body: m.Functions[i].Resolved(c.buffered)}
}

func (m module) lines(lines.Scope) (*lines.Table, error) {
	table := lines.New(m.Rows)
	table.Checksums = m.Checksums
	return table, nil
}
