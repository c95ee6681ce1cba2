// Package dialect holds what the readers of a build log's dialects share. A dialect is
// one tool's way of printing figures. Package buildlog has the table of them.
package dialect

import (
	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/metrics"
)

// A Line is a line of a log, without colours and trailing blanks. It still has the prefixes
// of CI systems and build tools.
type Line struct {
	Text    []byte // valid only during the call
	Number  int
	Unended bool // the log ends in it with no line end, so it may be cut
}

// A Reader reads one dialect in one log, and adds to the [Findings] that it was made with.
type Reader interface {
	// Take is given lines in order, and must pass over those of other programs. It
	// returns true to be given the next line too, even if that has none of its cues.
	Take(Line) (more bool)
	// Finish is called once, after the last line.
	Finish()
}

// Findings are what one dialect says in one log.
type Findings struct {
	Kernels   []metrics.Kernel
	Gaps      Gaps
	Warnings  []string
	Compilers []string     // that certainly made the kernels
	Banners   compiler.Log // of compilers that may have
	// Held counts what the reader keeps beside Kernels, so that the limit on kernels bounds it too.
	Held int
	// Seen says that some line plainly gives figures, even if no kernel could be made of it.
	Seen bool
	// Compiles says that a gap is plainly a compiler's or a build tool's.
	Compiles bool
}

// Finish serves a reader that embeds its findings, and has nothing to do at the end.
func (*Findings) Finish() {}
