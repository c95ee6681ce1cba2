package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/remark"
	"github.com/spillstat/spillstat/report"
)

const (
	giveAnInput = "give a build log, a binary with GPU code, or a build folder"
	noRemark    = "compile with -Rpass-analysis=kernel-resource-usage (for nvcc, -Xptxas -v) and capture stderr too (2>&1); " +
		"cached or up-to-date builds print nothing, so rebuild from clean, or give the built library instead"
)

func (p place) text(raw *bufio.Reader) result {
	start, _ := raw.Peek(textenc.HeadSize)
	if p.isBlankBinary(start) {
		return p.blankBinary()
	}
	if filekind.IsTestReport(start) { // XML has rules of its own for encodings
		return p.tests(raw)
	}
	source := &textenc.Sticky{R: textenc.Decode(raw)}
	text := bufio.NewReaderSize(source, textenc.HeadSize)
	head, _ := text.Peek(textenc.HeadSize)
	var r result
	switch {
	case filekind.IsJSON(head) && (!p.Among || filekind.IsReport(head)):
		r = p.stored(text)
	case filekind.IsAssembly(head):
		r = p.written(fromAssembly, amdgpu.ReadAssembly, text, "the assembly defines none")
	case filekind.IsRecords(head):
		r = p.written(fromLog, amdgpu.ReadRecords, text, "no record is from the pass kernel-resource-usage")
	case filekind.IsPTX(head):
		return p.holdsOnly("PTX")
	default:
		r = p.log(text, head)
	}
	// A file that breaks off may have had kernels further on.
	if source.Err != nil && !errors.Is(source.Err, io.EOF) && len(r.gaps) == 0 {
		r.add(p.failed(source.Err))
	}
	return r
}

func (p place) log(text io.Reader, head []byte) result {
	why, cure := "the log has no resource remarks", noRemark
	switch {
	case len(head) == 0:
		why = "the log is empty"
	case filekind.IsBinary(head):
		why, cure = "this is no log, and no binary format that spillstat knows", giveAnInput
		if p.Among {
			return p.nothing(why, cure).warned(p.unknownBinary())
		}
	case bytes.Contains(head, []byte("nvlink info")):
		why, cure = "the lines of nvlink give no spills", "add -Xptxas -v to the compile, or give the linked file"
	}
	log := remark.Read(sizedReader{text, p.Size}, p.Name)
	// Among other files, text that only mentions an error need not be the log of this build.
	if len(log.Kernels) == 0 && (len(log.Gaps) == 0 || p.Among && !log.HasRemarks) {
		return p.nothing(why, cure).warned(p.failedLog(log.Gaps))
	}
	r := found(fromLog, log.Kernels)
	r.builtBy(log.Compilers)
	r.gaps, r.warnings = log.Gaps, log.Warnings
	return r
}

type sizedReader struct {
	io.Reader
	size int64
}

func (s sizedReader) Size() int64 { return s.size }

func (p place) tests(raw io.Reader) result {
	r := p.nothing("this is a test report, and holds no test either", "")
	notes := junit.Read(raw, p.Name, func(t *junit.Test) { r.tests = append(r.tests, *t) })
	r.gaps, r.warnings = notes.Gaps, notes.Warnings
	return r
}

// written reads a file that clang wrote beside its output.
func (p place) written(from source, read func(io.Reader, string) (*amdgpu.Code, error), text io.Reader, whyEmpty string) result {
	code, err := read(text, p.Name)
	r := p.nothing(whyEmpty, "")
	r.add(found(from, code.Kernels))
	r.builtBy(code.Compilers)
	if err != nil {
		r.add(p.failed(err))
	}
	return r
}

func (p place) stored(text io.Reader) result {
	stored, err := report.Read(text, p.Name)
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the report lists none", giveAnInput)
	r.add(found(fromReport, stored.Kernels))
	for _, gap := range stored.Gaps {
		r.gaps = append(r.gaps, metrics.Gap{Input: p.Name, Cause: gap.Error(), Cure: gap.Cure})
	}
	r.tests, r.timings, r.provenance = stored.Tests, stored.Timings, stored.Provenance
	r.warnings, r.isStored = stored.Warnings, true
	return r
}
