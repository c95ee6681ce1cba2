package scan

import (
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/read/buildlog"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/ir"
	"github.com/spillstat/spillstat/metrics"
)

const noRemark = "compile with -Rpass-analysis=kernel-resource-usage (for nvcc, -Xptxas -v) and capture both stdout and stderr (2>&1); " +
	"an up-to-date build prints nothing, so rebuild from clean, or give the built library instead"

// log reads text for kernels in every dialect. Its head only words the message if there are none.
func (p place) log(text io.Reader, head []byte) result {
	if p.Among && (textenc.IsBinary(head) && !logName.MatchString(p.FileName()) || filekind.IsProgram(p.FileName())) {
		return p.noKernels(head)
	}
	var instructions asm.Reader
	if filekind.IsAssembly(head) {
		text = io.TeeReader(text, &instructions)
	}
	var ptx ir.Module
	tap := filekind.NewTap(func(text io.Reader) { ptx = ir.Read(text) }, func([]byte) bool { return true })
	isPTX := filekind.IsPTX(head)
	if isPTX {
		text = io.TeeReader(text, tap)
	}
	log := buildlog.Read(text, p.Name, p.Size)
	tap.Finish(nil)
	if isPTX && len(log.Forms) == 0 && !log.HasRemarks { // a log can start with a dump of PTX
		return p.holdsOnly("PTX", ptx)
	}
	p.leadToAllocations(log)
	// Among other files, text that only mentions an error need not be the log of this build.
	if len(log.Forms) == 0 && (len(log.Gaps) == 0 || p.Among && !log.HasRemarks) {
		r := p.noKernels(head).warned(log.Warnings)
		r.add(p.failedLog(log, head))
		r.unnamed = log.Unnamed
		return r
	}
	r := result{gaps: log.Gaps, warnings: log.Warnings, unnamed: log.Unnamed}
	for _, kernels := range log.Forms {
		from := sourceOf(&kernels[0])
		if from == fromAssembly {
			objects, err := code.MeasureAssembly(&instructions, kernels, p.Decode)
			if filekind.IsAssembly(head) { // notes have no instructions
				p.leadToAssembly(kernels, objects)
				if err != nil && len(log.Gaps) == 0 {
					r.gaps = p.failed(err).gaps
				}
			}
		}
		r.groups = append(r.groups, found(from, kernels).groups...)
	}
	if len(r.groups) > 0 {
		r.logEndings = []string{p.ending()}
	}
	r.builtBy(log.Compilers)
	return r
}

// sourceOf ranks the form of output that gave k.
func sourceOf(k *metrics.Kernel) source {
	_, hasSpills := k.Get(metrics.SpillBytes)
	switch {
	case !k.IsNVIDIA() && k.Target != "":
		return fromAssembly
	case k.IsNVIDIA() && (k.Target == "" || !hasSpills):
		return fromSummary
	}
	return fromLog
}

func (p place) noKernels(head []byte) result {
	switch {
	case len(head) == 0:
		return p.nothing("the log is empty", noRemark)
	case textenc.IsBinary(head):
		return p.nothing("this is no log, and no binary format that spillstat knows", giveAnInput)
	case filekind.IsAssembly(head):
		return p.nothing("the assembly defines none", "")
	case filekind.IsRecords(head):
		return p.nothing("no record is from the pass kernel-resource-usage", "")
	}
	return p.nothing("the log has no resource remarks", noRemark)
}
