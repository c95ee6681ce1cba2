package scan

import (
	"bytes"
	"debug/elf"
	"errors"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/ir"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// Among other files, one that gave no evidence is passed over, unless its name says that it
// should have given some.

var errLostReport = errors.New("the file is empty or cut short, and may have been a stored report")

// leftover returns what a file without evidence, among others, means for their result. The
// file starts with start, which reads as the text head.
func (p place) leftover(start, head []byte) result {
	if gap, ok := p.Unpackable(); ok {
		return p.failed(gap)
	}
	promise := filekind.PromiseOf(p.FileName())
	isCode := promise == filekind.HostCode || promise == filekind.GPUCode
	switch {
	case isCode && bytes.HasPrefix([]byte(elf.ELFMAG), bytes.TrimRight(head, "\x00")):
		return p.failed(metrics.Gap{
			Input: p.Name, Cause: "the file is empty, and named like an object or a library, so kernels may be missing",
			Cure: "a killed compiler or a full disk leaves such a file; delete it and build again",
		})
	case promise == filekind.GPUCode:
		return p.failed(walk.ErrNotGPUCode)
	case isCode:
		return p.unknownObject(start, head)
	case promise == filekind.Image && (textenc.IsBinary(head) || bytes.HasPrefix(head, []byte("#!"))):
		return p.failed(metrics.Gap{
			Input: p.Name, Cause: "the file is named like an installer or an image, which spillstat cannot open",
			Cure: "unpack it first; if it holds no GPU code, move it out of the input",
		})
	case filekind.WasToBeAReport(p.FileName(), head) && filekind.IsBlank(head):
		return p.lostReport(errLostReport)
	case filekind.WasToBeAReport(p.FileName(), head):
		return p.failed(errLostReport)
	case filekind.IsBlank(head) && (p.ending() == ".log" || p.ending() == ".out"):
		return p.lostLog("it is empty")
	}
	if cause := filekind.SpoiltShard(p.FileName(), head); cause != "" {
		return result{spoilt: []metrics.Gap{{Input: p.Name, Cause: cause, Cure: filekind.SpoiltCure}}}
	}
	return result{}
}

// unknownObject is for a file that is named like an object or a library, in no format that is read.
func (p place) unknownObject(start, head []byte) result {
	switch {
	case filekind.IsLinkerScript(head), filekind.IsForeignCode(start), filekind.IsNamesake(p.FileName(), head):
		return result{}
	case filekind.IsMSVCIntermediate(start):
		return p.holdsOnly("MSVC's intermediate code (/GL)", ir.Module{})
	}
	return p.failed(metrics.Gap{
		Input: p.Name, Cause: "the file is named like an object or a library, and is damaged or in an unknown format",
		Cure: "build or fetch it again; if it holds no code, move it out of the input",
	})
}
