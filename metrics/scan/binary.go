package scan

import (
	"io"

	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

const relocatable = "some cubins are not linked yet (-rdc), so their registers and stack leave out callees"

func (p place) codeObject(data *io.SectionReader) result {
	object, err := amdgpu.ReadCodeObject(data, data.Size())
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the code object defines none", "")
	r.add(p.decoded(code.Measure(data, object.Kernels, p.decode)))
	r.add(found(fromBinary, object.Kernels))
	r.builtBy(object.Compilers)
	r.compiled = true
	return r
}

func (p place) cubin(data *io.SectionReader) result {
	cubin, err := nvidia.ReadCubin(data, data.Size())
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the cubin defines none", "")
	r.add(p.decoded(code.Measure(data, cubin.Kernels, p.decode)))
	if cubin.HasLines && len(r.gaps) == 0 {
		r.add(p.decoded(code.Locate(data, cubin.Kernels)))
	}
	r.add(found(fromBinary, cubin.Kernels))
	r.builtBy(cubin.Compilers)
	r.compiled = true
	if cubin.Relocatable && len(cubin.Kernels) > 0 {
		r.warnings = append(r.warnings, relocatable)
	}
	return r
}

// decoded turns an error from decoding into a gap. It is none if no figure was asked for, nor
// if the figures merely stay unknown.
func (p place) decoded(err error) result {
	if !code.IsDamage(err) {
		return result{}
	}
	return p.failed(err)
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

// unit finishes a translation unit, where PTX or SPIR-V beside machine code is another form of
// the same kernels.
func (r result) unit() result {
	if r.compiled {
		r.unfinished = nil
	}
	r.unfinished = r.unfinished[:min(len(r.unfinished), 1)]
	return r
}

// linked makes the unfinished code of a linked file a gap: no other file can be made from it,
// and so stand in for it.
func (r result) linked() result {
	r.gaps, r.unfinished = append(r.gaps, r.unfinished...), nil
	return r
}
