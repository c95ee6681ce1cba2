// Package scan reads any input that spillstat supports into a report.
//
// An input can be a build log, a stored report, JUnit, clang's assembly or
// optimization record, any AMD or NVIDIA binary, or a folder, zip or tar archive of those. It
// can be compressed with gzip or zstd, and text can be UTF-16. Its kind comes
// from its content, never its name.
//
// Nothing here returns an error. Whatever goes wrong is a gap in the report,
// beside the kernels that could be read, so a caller cannot take an unreadable
// or empty input for a clean one without ignoring [report.Report.Gaps].
package scan

import (
	"io"
	"sync/atomic"

	"github.com/spillstat/spillstat/report"
)

// File reads the file or folder at path.
func File(path string) *report.Report { return new(Scanner).File(path) }

// Read reads an input from r. The name is used in messages only.
func Read(r io.Reader, name string) *report.Report {
	return newPlace(name).stream(r).report(name)
}

// A Scanner reads files and folders, and tells other goroutines how far it is.
// The zero value is ready.
type Scanner struct {
	done, total atomic.Int64
}

// File reads the file or folder at path.
func (s *Scanner) File(path string) *report.Report { return s.path(newPlace(path)).report(path) }

// Progress returns how many bytes have been dealt with, of those met so far.
func (s *Scanner) Progress() (done, total int64) { return s.done.Load(), s.total.Load() }

// A place is where in an input something lies.
type place struct {
	name   string
	label  string // the last part of name, inside a container
	depth  int    // how many containers are around it
	size   int64  // roughly, if it is known
	device bool   // its container says that it is GPU code
	among  bool   // it is one file of a folder or an archive, and may well be irrelevant

	cores    cores
	unpacked *atomic.Int64 // bytes, of the whole file on disk
}

func newPlace(name string) place {
	return place{name: name, cores: newCores(), unpacked: new(atomic.Int64)}
}

// inside returns the place of a part of p.
func (p place) inside(label string) place {
	p.name += "(" + label + ")"
	p.label, p.depth, p.size = label, p.depth+1, 0
	return p
}
