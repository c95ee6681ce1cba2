package buildlog

import (
	"math/bits"
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/read/buildlog/amdtext"
	"github.com/spillstat/spillstat/internal/read/buildlog/cuobjdump"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/internal/read/buildlog/ptxas"
)

// A row of the table describes one dialect.
type row struct {
	// cues are texts of six bytes or more. The reader is given each line that holds one, and
	// the lines after it that it asks for. With no cues, it starts by being given every line.
	cues      []string
	newReader func(*dialect.Findings) dialect.Reader
}

// dialects is the table. Where several dialects describe one kernel, the earlier row
// gives its figures, so those that say most come first.
var dialects = [...]row{
	{amdtext.AssemblyCues(), amdtext.NewAssembly},
	{amdtext.RecordCues, amdtext.NewRecords},
	{[]string{openMPCue}, newOpenMPReader},
	{[]string{ireeCue}, newIREEReader},
	{ptxas.Cues, ptxas.New},
	{cuobjdump.Cues, cuobjdump.New},
	{nil, newProgressReader},
	{signCues(), newSignReader},
	{compiler.LogCues, newBannerReader},
}

// readers gives the lines of one log to its dialects.
type readers struct {
	each     [len(dialects)]dialect.Reader
	findings [len(dialects)]dialect.Findings
	asking   rowSet // those that want the next line, whatever it holds
}

func newReaders() *readers {
	r := new(readers)
	for i, d := range dialects {
		r.each[i] = d.newReader(&r.findings[i])
		if d.cues == nil {
			r.asking |= 1 << i
		}
	}
	return r
}

func (r *readers) take(line dialect.Line, cued rowSet) {
	wanting := cued&^allocatorRow | r.asking
	r.asking = 0
	for ; wanting != 0; wanting &= wanting - 1 {
		i := bits.TrailingZeros32(uint32(wanting))
		if r.each[i].Take(line) {
			r.asking |= 1 << i
		}
	}
}

// kernels returns how many kernels there are so far.
func (r *readers) kernels() int {
	n := 0
	for i := range r.findings {
		n += len(r.findings[i].Kernels) + r.findings[i].Held
	}
	return n
}

// finish adds what the dialects say to what clang's remarks did. If those gave kernels, a clang
// that the log names is their compiler.
func (r *readers) finish(log *Log, gaps *dialect.Gaps) {
	hasClangs, hasNVIDIA := len(log.Forms) > 0, false
	for i := range r.findings {
		r.each[i].Finish()
		f := &r.findings[i]
		if len(f.Kernels) > 0 {
			log.Forms = append(log.Forms, f.Kernels)
			hasNVIDIA = hasNVIDIA || f.Kernels[0].IsNVIDIA()
		}
		gaps.Join(&f.Gaps)
		log.Warnings = append(log.Warnings, f.Warnings...)
		log.HasRemarks = log.HasRemarks || f.Seen
		log.Compiles = log.Compiles || f.Compiles
	}
	for i := range r.findings {
		f := &r.findings[i]
		log.Compilers = slices.Concat(log.Compilers, f.Compilers, f.Banners.Names(hasClangs, hasNVIDIA))
	}
	log.Compilers = compiler.Precise(log.Compilers)
}

// A bannerReader finds the names of compilers.
type bannerReader struct{ *dialect.Findings }

func newBannerReader(f *dialect.Findings) dialect.Reader { return bannerReader{f} }

func (r bannerReader) Take(line dialect.Line) bool {
	r.Banners.Add(logline.TrimPrefixes(line.Text))
	return false
}
