// Package scan reads any input that spillstat supports into a report.
//
// An input can be a build log, a stored report, JUnit, clang's assembly or
// optimization record, any AMD or NVIDIA binary, a cache of Triton or CuPy,
// or a folder, archive or package of those. It
// can be compressed, and text can be UTF-16. Its kind comes from its content. Its name
// only says whether a file without evidence, among others, should have held some.
//
// Nothing here returns an error. Whatever goes wrong is a gap in the report,
// beside the kernels that could be read, so a caller cannot take an unreadable
// or empty input for a clean one without ignoring [report.Report.Gaps].
package scan

import (
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// File reads the file or folder at path.
func File(path string) *report.Report { return new(Scanner).File(path) }

// Read reads an input from r. The name is used in messages only.
func Read(r io.Reader, name string) *report.Report { return new(Scanner).Read(r, name) }

// A Scanner reads files and folders, and tells other goroutines how far it is.
// The zero value is ready.
type Scanner struct {
	Decode  metrics.Decoding // how much to read of the instructions in binaries and assembly
	Origins bool             // give each kernel the [metrics.Origin] that it was read from

	progress walk.Progress
	kept     walk.Keeper
}

// Close frees the binaries that origins lead back to. It is needed only with Origins.
func (s *Scanner) Close() { s.kept.Close() }

// File reads the file or folder at path.
func (s *Scanner) File(path string) *report.Report {
	return s.finish(s.walker(&s.progress).Path(path), path)
}

// Read reads an input from r. It does not count towards the progress.
func (s *Scanner) Read(r io.Reader, name string) *report.Report {
	return s.finish(s.walker(nil).Stream(r, name), name)
}

// Progress returns how many bytes have been dealt with, of those met so far.
func (s *Scanner) Progress() (done, total int64) { return s.progress.Bytes() }

func (s *Scanner) walker(progress *walk.Progress) walk.Walker[result] {
	return walk.Walker[result]{Read: s.readItem, Join: s.joinNamed, Progress: progress, Keeper: &s.kept}
}

// A place is where in an input something lies. Its methods read what is there.
type place struct {
	walk.Place
	*Scanner
}

func (s *Scanner) readItem(item walk.Item) result {
	p := place{item.Place, s}
	switch item.Kind {
	case walk.CodeObject, walk.Cubin:
		return p.outOfItsEntry(p.object(item))
	case walk.Unfinished:
		return p.intermediate(item)
	case walk.PassedOver:
		return p.passedOver(item.Detail)
	case walk.Failed:
		return p.failed(item.Err)
	}
	return p.file(item.Stream)
}

func join(at walk.Place, shape walk.Shape, parts []*walk.Part[result]) result {
	p := place{Place: at}
	switch shape {
	case walk.Folder:
		return p.withCaches(withoutProbes(parts), "folder")
	case walk.Archive:
		return p.withCaches(withoutProbes(parts), "archive")
	case walk.Linked:
		return p.artifact(parts).linked()
	case walk.Unit:
		return p.artifact(parts).unit()
	}
	return p.artifact(parts)
}

func withoutProbes(parts []*walk.Part[result]) []*walk.Part[result] {
	return slices.DeleteFunc(parts, func(part *walk.Part[result]) bool { return filekind.IsProbe(part.Place.Dir() + part.Place.FileName()) })
}
