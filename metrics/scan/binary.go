package scan

import (
	"debug/elf"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/metrics"

	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

// object reads a code object or a cubin.
func (p place) object(item walk.Item) result {
	f, err := object.Open(item.Code)
	if err != nil {
		return p.failed(err)
	}
	defer f.Rest()
	r, kernels, err := p.figures(f)
	if err != nil {
		return p.failed(err)
	}
	if err := code.Measure(f, kernels, p.Decode); err != nil {
		r.add(p.failed(err))
	}
	if p.Origins && len(kernels) > 0 {
		origin := p.leadToBinary(item, kernels, code.HasLines(f))
		for i := range kernels {
			kernels[i].Origin = origin
		}
	}
	r.compiled = true
	return r
}

// figures reads what an object states of its kernels. The result shares them.
func (p place) figures(f *object.File) (r result, kernels []metrics.Kernel, _ error) {
	var compilers []string
	if f.Machine == elf.EM_AMDGPU {
		read, err := amdgpu.FromObject(f)
		if err != nil {
			return r, nil, err
		}
		r, kernels, compilers = p.nothing("the code object defines none", ""), read.Kernels, read.Compilers
	} else {
		read, err := nvidia.FromObject(f)
		if err != nil {
			return r, nil, err
		}
		r, kernels, compilers = p.nothing("the cubin defines none", ""), read.Kernels, read.Compilers
		if read.Relocatable && len(kernels) > 0 {
			r.unlinked = []unlinked{{p.Name, kernels, hasCalls(f)}}
		}
	}
	r.add(found(fromBinary, kernels))
	r.builtBy(compilers)
	return r, kernels, nil
}

// artifact joins the parts of a binary container.
func (p place) artifact(parts []*walk.Part[result]) result {
	r := joined(parts)
	r.asOneArtifact()
	r.empty = p.nothing("the file holds no GPU code", giveAnInput).empty
	if r.compiled {
		r.empty = p.nothing("its GPU code defines none", "").empty
	}
	return r
}
