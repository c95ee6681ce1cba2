package buildlog

import (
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

// A bannerReader finds the names of compilers.
type bannerReader struct{ *dialect.Findings }

func newBannerReader(f *dialect.Findings) dialect.Reader { return bannerReader{f} }

func (r bannerReader) Take(line dialect.Line) bool {
	r.Banners.Add(logline.TrimPrefixes(line.Text))
	return false
}

func (bannerReader) Finish() {}
