// Package amdgpu reads the kernels of AMD code objects, from their metadata:
//
//	.name:             axpy
//	.vgpr_count:       48
//	.agpr_count:       40
//	.vgpr_spill_count: 0
//
// Where that disagrees with a kernel's descriptor, by which the hardware allocates, the
// descriptor counts. The count of vector registers includes AGPRs, and there is no occupancy,
// so the reader completes each kernel with [metrics.Kernel.Derive]. Package scan finds
// code objects inside bundles, libraries and archives.
package amdgpu

import (
	"debug/elf"
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/metrics"
)

// Code is what a code object says.
type Code struct {
	Kernels   []metrics.Kernel // without device functions
	Compilers []string         // that made it, such as "clang 22.1.8"
}

// ReadCodeObject returns the kernels of a code object of version 3 or later. It
// reads no instructions. A code object can have no kernels.
func ReadCodeObject(r io.ReaderAt, size int64) (*Code, error) {
	f, err := object.Open(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	defer f.Rest()
	return FromObject(f)
}

// FromObject is [ReadCodeObject] for spillstat's own packages, which go on to read the instructions.
func FromObject(f *object.File) (*Code, error) {
	if f.Machine != elf.EM_AMDGPU {
		return nil, errors.New("the ELF file is not an AMD code object")
	}
	origin := amdmeta.Origin{Target: target.ByMach(byte(f.Flags))} // the metadata of version 3 names none
	comment, err := f.Table(f.File.Section(".comment"))
	if err != nil {
		return nil, err
	}
	origin.Identify(comment)

	described, err := readDescriptors(f)
	if err != nil {
		return nil, err
	}

	code, found := &Code{Compilers: origin.Compilers}, false
	err = f.EachMetadata(func(note []byte) (err error) {
		found = true
		code.Kernels, err = appendKernels(code.Kernels, note, origin, described)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, errors.New("the code object has no metadata note: it is stripped, or older than version 3")
	}
	return code, nil
}
