package scan

import (
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/read/container"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

var errNotGPUCode = errors.New("this should be GPU code, and is damaged or in an unknown format")

const relocatable = "some cubins are not linked yet (-rdc), so their registers and stack leave out callees"

// binary reads whatever data holds, by offset where its format allows.
func (p place) binary(data *io.SectionReader) result {
	if p.depth > maxDepth {
		return p.failed(errTooDeep)
	}
	var head [512]byte
	n, err := data.ReadAt(head[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return p.failed(err)
	}
	switch k := filekind.Of(head[:n]); {
	case k == filekind.CodeObject:
		return p.codeObject(data)
	case k == filekind.Cubin:
		return p.cubin(data)
	case k == filekind.Bundles:
		return p.artifact(container.Bundles, data)
	case k == filekind.Offload:
		return p.artifact(container.OffloadBinaries, data)
	case k == filekind.Fatbins:
		return p.artifact(container.Fatbins, data)
	case !k.NeedsRandomAccess():
		p.size = data.Size()
		return p.stream(data)
	case p.device:
		return p.failed(errNotGPUCode)
	case k == filekind.HostELF:
		return p.artifact(container.ELF, data).linked(!filekind.IsELFObject(head[:n]))
	case k == filekind.PE:
		return p.artifact(container.PE, data).linked(filekind.IsLinkedPE(head[:n]))
	case k == filekind.Archive:
		return p.artifact(container.Archive, data)
	}
	return p.zip(data)
}

func (p place) codeObject(data *io.SectionReader) result {
	code, err := amdgpu.ReadCodeObject(data, data.Size())
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the code object defines none", "")
	r.add(found(fromBinary, code.Kernels))
	r.builtBy(code.Compilers)
	r.compiled = true
	return r
}

func (p place) cubin(data *io.SectionReader) result {
	cubin, err := nvidia.ReadCubin(data, data.Size())
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the cubin defines none", "")
	r.add(found(fromBinary, cubin.Kernels))
	r.builtBy(cubin.Compilers)
	if r.compiled = true; cubin.Relocatable && len(cubin.Kernels) > 0 {
		r.warnings = []string{relocatable}
	}
	return r
}

// artifact reads the parts of a binary container. Those before a fault still count.
func (p place) artifact(list container.Lister, data *io.SectionReader) result {
	ps := parts{cores: p.cores}
	err := list(data, func(part container.Part) error {
		if part.Size > maxHeldSize {
			return p.inside(part.Label).tooLargeToHold()
		}
		if err := p.claim(part.Size); err != nil {
			return err
		}
		ps.start(func() result { return p.part(part) })
		return nil
	})
	r := joined(ps.wait())
	switch {
	case errors.Is(err, container.ErrNoSections):
		return p.unread("it is an ELF file with no table of sections")
	case err != nil:
		r.add(p.failed(err))
	}
	r.asOneArtifact()
	if r.empty = p.nothing("the file holds no GPU code", giveAnInput).empty; r.compiled {
		r.empty = p.nothing("its GPU code defines none", "").empty
	}
	return r
}

func (p place) part(part container.Part) result {
	if part.Kind == container.Unfinished {
		return p.holdsOnly(part.Label)
	}
	p = p.inside(part.Label)
	p.device, p.among = part.Kind != container.Member, part.Kind == container.Member
	data := part.Data
	if part.Unpack != nil {
		var err error
		if data, err = p.unpack(part); err != nil {
			return p.failed(err)
		}
	}
	if part.Kind != container.Unit {
		return p.binary(data)
	}
	r := p.artifact(part.List, data)
	if r.compiled { // PTX or SPIR-V beside machine code is another form of the same kernels
		r.unfinished = nil
	}
	r.unfinished = r.unfinished[:min(len(r.unfinished), 1)]
	return r
}

func (p place) unpack(part container.Part) (*io.SectionReader, error) {
	plain, err := part.Unpack()
	if err != nil {
		return nil, fmt.Errorf("cannot unpack: %w", err)
	}
	defer plain.Close()
	data, err := p.hold(io.LimitReader(plain, int64(part.Size)+1))
	if err == nil && uint64(data.Size()) != part.Size {
		err = errors.New("cannot unpack: its size is not the one in the header")
	}
	return data, err
}
