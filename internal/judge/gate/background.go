package gate

import (
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Background is what the outputs of a check or a diff need, besides the verdict, to tell an author
// what to do. None of it changes the verdict.
type Background struct {
	Given []rule.Rule // without the defaults
	Lists []*ignorelist.List
	Enums *demangle.Enums // for names

	// A command may set these after the verdict, when it knows which kernels it will show.
	Profiles map[*metrics.Kernel]*traffic.Profile
	Locate   func(source string) string // turns a compiler's path into one to show
}

// SourceOf returns a kernel's "file:line" as its input spells it, or else as a line table does.
func (b *Background) SourceOf(k *metrics.Kernel) string {
	if p := b.Profiles[k]; k.Source == "" && p != nil {
		return p.Start.String()
	}
	return k.Source
}

// FileOf returns the name of the file that holds a kernel, or "" if that is not known.
func FileOf(k *metrics.Kernel) string {
	if k.Origin == nil {
		return ""
	}
	return k.Origin.File
}
