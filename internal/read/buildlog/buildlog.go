// Package buildlog reads all that a build log says beside clang's remarks: the figures that
// other tools print, and the signs that the build failed.
//
// Each tool's form is a dialect, and one row of the table in dialects.go. A log can hold any
// number of them, anywhere in it. Package remark cuts the log into lines, takes clang's, and
// hands the rest to a [Reader].
package buildlog

import (
	"math/bits"
	"slices"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// A Reader gives the lines of one log to the readers of its dialects.
type Reader struct {
	readers  [len(dialects)]dialect.Reader
	findings [len(dialects)]dialect.Findings
	asking   Set // the readers that want the next line, whatever it holds
}

// NewReader returns a reader for one log.
func NewReader() *Reader {
	r := new(Reader)
	for i, d := range dialects {
		r.readers[i] = d.newReader(&r.findings[i])
		if d.cues == nil {
			r.asking |= 1 << i
		}
	}
	return r
}

// Take takes the next line. The set is what [Cued] returns for it.
func (r *Reader) Take(line dialect.Line, cued Set) {
	wanting := cued | r.asking
	r.asking = 0
	for ; wanting != 0; wanting &= wanting - 1 {
		i := bits.TrailingZeros32(uint32(wanting))
		if r.readers[i].Take(line) {
			r.asking |= 1 << i
		}
	}
}

// Kernels returns how many kernels there are so far.
func (r *Reader) Kernels() int {
	n := 0
	for i := range r.findings {
		n += len(r.findings[i].Kernels) + r.findings[i].Held
	}
	return n
}

// A Result is what the dialects of a log say together.
type Result struct {
	Kernels   [][]metrics.Kernel // of each dialect that gave any
	Gaps      dialect.Gaps
	Warnings  []string
	Compilers []string
	Seen      bool // as in [dialect.Findings]
}

// Finish ends the log. hasRemarks says that clang's remarks gave kernels, which makes a
// clang that the log names their compiler.
func (r *Reader) Finish(hasRemarks bool) *Result {
	result, hasNVIDIA := new(Result), false
	for i := range r.findings {
		r.readers[i].Finish()
		f := &r.findings[i]
		if len(f.Kernels) > 0 {
			result.Kernels = append(result.Kernels, f.Kernels)
			hasNVIDIA = hasNVIDIA || f.Kernels[0].IsNVIDIA()
		}
		result.Gaps.Join(&f.Gaps)
		result.Warnings = append(result.Warnings, f.Warnings...)
		result.Seen = result.Seen || f.Seen || len(f.Kernels) > 0
	}
	for i := range r.findings {
		f := &r.findings[i]
		result.Compilers = slices.Concat(result.Compilers, f.Compilers, f.Banners.Names(hasRemarks, hasNVIDIA))
	}
	result.Compilers = compiler.Precise(result.Compilers)
	return result
}
