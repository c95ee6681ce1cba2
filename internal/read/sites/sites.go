// Package sites reads an input once more, to find where some of its kernels touch scratch. A
// command reads the figures of all kernels first, and then pays only for those that it shows.
package sites

import (
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/nvidia"
	"github.com/spillstat/spillstat/metrics/remark"
)

// A Match is what one file says of a wanted kernel.
type Match struct {
	kernel *metrics.Kernel // nil if only the place of the function is known
	*traffic.Profile
	fromAssembly bool
	gap          *metrics.Gap // its code or line table is damaged
}

// Walker returns a walker that finds the given kernels in binaries, assembly and logs. It passes
// over whatever it cannot read, since the first reading has reported that.
func Walker(kernels []*metrics.Kernel) walk.Walker[[]Match] {
	w := wanted{}
	for _, k := range kernels {
		w[k.Name] = append(w[k.Name], k)
	}
	return walk.Walker[[]Match]{Read: w.read, Join: func(_ walk.Place, _ walk.Shape, parts []*walk.Part[[]Match]) (all []Match) {
		for _, part := range parts {
			all = append(all, part.Result...)
		}
		return all
	}}
}

// wanted holds kernels by name.
type wanted map[string][]*metrics.Kernel

// like returns the wanted kernels that k can be: several builds can have a kernel of one name.
func (w wanted) like(k *metrics.Kernel) []*metrics.Kernel {
	telling := []metrics.Metric{metrics.VGPRCount, metrics.VGPRSpill, metrics.Scratch, metrics.ScratchOps, metrics.LoopScratchOps, metrics.CodeSize}
	return slices.DeleteFunc(slices.Clone(w[k.Name]), func(other *metrics.Kernel) bool {
		return other.Target != "" && k.Target != "" && !target.Fits(other.Target, k.Target) || slices.ContainsFunc(telling, func(m metrics.Metric) bool {
			a, aKnown := k.Get(m)
			b, bKnown := other.Get(m)
			return aKnown && bKnown && a != b
		})
	})
}

func (w wanted) read(item walk.Item) []Match {
	switch item.Kind {
	case walk.CodeObject:
		if object, err := amdgpu.ReadCodeObject(item.Code, item.Code.Size()); err == nil {
			return w.binary(item, object.Kernels)
		}
	case walk.Cubin:
		if cubin, err := nvidia.ReadCubin(item.Code, item.Code.Size()); err == nil {
			return w.binary(item, cubin.Kernels)
		}
	case walk.File:
		start, _ := item.Stream.Peek(textenc.HeadSize)
		head := textenc.DecodeBytes(start)
		if filekind.IsAssembly(head) {
			return w.assembly(item.Place, textenc.Decode(item.Stream))
		} else if !filekind.IsBinary(head) {
			return w.log(textenc.Decode(item.Stream))
		}
	}
	return nil
}

func (w wanted) binary(item walk.Item, kernels []metrics.Kernel) (matches []Match) {
	kernels = slices.DeleteFunc(kernels, func(k metrics.Kernel) bool { return len(w.like(&k)) == 0 })
	if len(kernels) == 0 {
		return nil
	}
	_ = code.Measure(item.Code, kernels, metrics.DecodeFigures) // to tell namesakes apart; a profile meets any error again
	object, err := code.Open(item.Code, kernels[0].Target)
	if err != nil {
		return nil
	}
	object.Limit(kernels)
	for i := range kernels {
		matches = append(matches, w.profile(item.Place, object, &kernels[i], false)...)
	}
	return matches
}

func (w wanted) assembly(at walk.Place, text io.Reader) (matches []Match) {
	var instructions asm.Reader
	modules := remark.Read(io.TeeReader(text, &instructions), at.Name)
	for i, object := range code.OfAssembly(&instructions, modules.Kernels) {
		matches = append(matches, w.profile(at, object, &modules.Kernels[i], true)...)
	}
	return matches
}

func (w wanted) profile(at walk.Place, object *code.Object, k *metrics.Kernel, fromAssembly bool) (matches []Match) {
	kernels := w.like(k)
	if len(kernels) == 0 {
		return nil
	}
	match := Match{fromAssembly: fromAssembly}
	var err error
	match.Profile, err = object.Profile(k)
	if code.IsDamage(err) {
		match.gap = new(at.Gap(err))
	}
	for _, match.kernel = range kernels {
		matches = append(matches, match)
	}
	return matches
}
