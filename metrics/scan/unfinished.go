package scan

import (
	"debug/elf"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/read/ir"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// A build leaves earlier forms of its kernels: PTX, bitcode, and cubins that are not linked. Each is
// a gap unless the input also holds what was made from it, which the names of the kernels tell.

// An unfinished is code that has no figures yet.
type unfinished struct {
	gap metrics.Gap
	ir.Module
	open func() (io.ReadCloser, error) // of a part of a unit that has not been joined
}

func (p place) holdsOnly(code string, m ir.Module) result {
	gap := metrics.Gap{
		Input: p.Name, Cause: "holds only " + code + ", which has no register figures yet",
		Cure: "give the file that is linked from it, or build machine code for a target",
	}
	return result{unfinished: []unfinished{{gap: gap, Module: m}}}
}

func (p place) intermediate(item walk.Item) result {
	if item.Open == nil {
		return p.holdsOnly(item.Detail, ir.Read(item.Stream))
	}
	r := p.holdsOnly(item.Detail, ir.Module{NVIDIA: true}) // only NVIDIA's containers name their code
	r.unfinished[0].open = item.Open
	return r
}

// unit finishes a translation unit, where PTX or SPIR-V beside machine code is another form of
// the same kernels. Otherwise the first form that names them stands for all.
func (r result) unit() result {
	forms := r.unfinished
	r.unfinished = nil
	for _, form := range forms {
		if r.compiled || r.unfinished != nil && r.unfinished[0].Listed {
			break
		}
		form.read()
		if r.unfinished == nil || form.Listed {
			r.unfinished = []unfinished{form}
		}
	}
	return r
}

func (u *unfinished) read() {
	if u.open == nil {
		return
	}
	code, err := u.open()
	u.open = nil
	if err != nil {
		u.gap.Cause += ", and cannot be unpacked: " + err.Error()
		return
	}
	defer code.Close()
	if m := ir.Read(code); m.Listed {
		u.Module = m
	}
}

// linked makes the unfinished code of a linked file a gap: no other file can be made from it,
// and so stand in for it.
func (r result) linked() result {
	r.gaps = append(r.gaps, gapsOf(r.unfinished)...)
	r.unfinished = nil
	return r
}

func gapsOf(all []unfinished) (gaps []metrics.Gap) {
	for _, u := range all {
		gaps = append(gaps, u.gap)
	}
	return gaps
}

// eachKernel visits the kernels of all groups.
func (r *result) eachKernel(visit func(*metrics.Kernel)) {
	for _, g := range r.groups {
		for _, run := range g.runs {
			for i := range run {
				visit(&run[i])
			}
		}
	}
}

// settleUnfinished drops the code of a folder or an archive whose kernels have figures there. Code
// that does not name its kernels is taken for the source of any that are there for its vendor.
func (r *result) settleUnfinished() {
	if len(r.unfinished) == 0 || len(r.groups)+len(r.tests) == 0 {
		return
	}
	type key struct {
		name   string
		nvidia bool
	}
	has, hasNVIDIA := map[key]bool{}, false
	r.eachKernel(func(k *metrics.Kernel) {
		has[key{k.Name, k.IsNVIDIA()}] = true
		hasNVIDIA = hasNVIDIA || k.IsNVIDIA()
	})
	r.unfinished = slices.DeleteFunc(r.unfinished, func(u unfinished) bool {
		if !u.Listed {
			return hasNVIDIA || !u.NVIDIA && len(has) > 0
		}
		return !slices.ContainsFunc(u.Kernels, func(name string) bool { return !has[key{name, u.NVIDIA}] })
	})
}

// An unlinked is a cubin from -rdc, whose registers and stack leave out callees.
type unlinked struct {
	name     string
	kernels  []metrics.Kernel // the same as a run of some group
	hasCalls bool
}

// fromDriver lists the functions that are left undefined in a linked cubin too.
var fromDriver = []string{"vprintf", "malloc", "free", "__assertfail"}

// hasCalls reports whether a cubin names any function that a kernel could call.
func hasCalls(f *object.File) bool {
	symbols, err := f.Symbols()
	return err != nil || slices.ContainsFunc(symbols, func(s object.Symbol) bool {
		return s.Type == elf.STT_FUNC && (!s.Defined || !sass.IsKernel(s.Other)) && !slices.Contains(fromDriver, s.Name)
	})
}

// settleUnlinked lets the linked form of a kernel replace the unlinked one. The linker drops
// kernels that nothing launches, so one linked kernel shows that its whole cubin was linked.
func (r *result) settleUnlinked() {
	if len(r.unlinked) == 0 {
		return
	}
	type key struct{ name, target string }
	isUnlinked, linked := map[*metrics.Kernel]bool{}, map[key]bool{}
	for _, u := range r.unlinked {
		for i := range u.kernels {
			isUnlinked[&u.kernels[i]] = true
		}
	}
	r.eachKernel(func(k *metrics.Kernel) {
		if !isUnlinked[k] && k.Launch.WaveSize != 0 { // a log gives no launch
			linked[key{k.Name, k.Target}] = true
		}
	})
	wasLinked := func(k metrics.Kernel) bool { return linked[key{k.Name, k.Target}] }
	for _, u := range r.unlinked {
		if u.hasCalls && !slices.ContainsFunc(u.kernels, wasLinked) {
			r.gaps = append(r.gaps, metrics.Gap{
				Input: u.name, Cause: "the cubin is not linked yet (-rdc), so its registers, stack and spills leave out callees",
				Cure: "give the file that is linked from it, or a folder that holds both",
			})
		}
	}
	for _, g := range r.groups {
		for i, run := range g.runs {
			if len(run) > 0 && isUnlinked[&run[0]] {
				g.runs[i] = slices.DeleteFunc(run, wasLinked)
			}
		}
	}
}
