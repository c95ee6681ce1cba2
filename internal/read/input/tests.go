package input

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// A testReader reads the test reports among a command's inputs.
type testReader struct {
	junit.Reader
	stdin io.Reader
	visit func(*junit.Test)
}

// Tests calls visit for the tests of each path. A report streams; an archive or a
// stored report is read as by scan.
func Tests(paths []string, stdin io.Reader, reader junit.Reader, visit func(*junit.Test)) (all junit.Notes) {
	r := testReader{reader, stdin, visit}
	for _, path := range paths {
		var notes junit.Notes
		if info, err := os.Stat(path); err == nil && info.IsDir() && path != Stdin {
			notes = r.folder(path)
		} else {
			notes, _ = r.file(path, true)
		}
		if notes.Tests == 0 && len(notes.Gaps) == 0 && len(paths) > 1 {
			notes.Warnings = append(notes.Warnings, path+": it holds no test")
		}
		all.Add(notes)
	}
	return all
}

// What became of a file.
type fate uint8

const (
	wasRead fate = iota
	unopened
	setAside // it is a stored report, and those were not asked for
)

func (r *testReader) file(path string, takeStored bool) (junit.Notes, fate) {
	f, name, err := Open(path, r.stdin)
	if gap, ok := errors.AsType[metrics.Gap](err); ok {
		return junit.Notes{Gaps: []metrics.Gap{gap}}, unopened
	}
	defer f.Close()
	buffered := bufio.NewReaderSize(&textenc.Sticky{R: f}, filekind.HeadSize)
	head, _ := buffered.Peek(filekind.HeadSize)
	kind, text := filekind.Of(head), textenc.DecodeBytes(head)
	switch isStored := filekind.IsJSON(text) && filekind.IsDocument(text); {
	case isStored && !takeStored:
		return junit.Notes{}, setAside
	case !isStored && kind != filekind.Zip && kind != filekind.Tar:
		return r.Read(buffered, name, r.visit), wasRead
	}

	packed := scan.Read(buffered, name)
	for i := range packed.Tests {
		r.Manifest.Apply(&packed.Tests[i])
		r.visit(&packed.Tests[i])
	}
	if len(packed.Gaps) == 1 && packed.Gaps[0].Empty {
		packed.Gaps[0] = metrics.Gap{Input: name, Cause: "no test report found", Empty: true}
	}
	return junit.Notes{Tests: len(packed.Tests), Gaps: packed.Gaps, Warnings: packed.Warnings}, wasRead
}

// folder gives what its files would, and passes over those that are no report. Stored
// reports count only if there is no other.
func (r *testReader) folder(dir string) junit.Notes {
	files, warnings := files.Under(dir)
	all := junit.Notes{Warnings: warnings}
	var stored []string
	for _, file := range files {
		if file.Err != nil {
			all.Gaps = append(all.Gaps, metrics.Gap{Cause: file.Err.Error()})
		} else if notes, fate := r.file(file.Path, false); fate == setAside {
			stored = append(stored, file.Path)
		} else if notes.Tests > 0 || fate == unopened || wasToBeAReport(file, notes.Gaps) {
			all.Add(notes)
		}
	}
	if all.Tests > 0 {
		return all
	}
	for _, path := range stored {
		if notes, _ := r.file(path, true); notes.Tests > 0 {
			all.Add(notes)
		}
	}
	return all
}

// wasToBeAReport looks at a file without tests. Only its name can say that an empty or
// cut file was to be a report.
func wasToBeAReport(file files.File, gaps []metrics.Gap) bool {
	return len(gaps) > 0 && strings.Contains(strings.ToLower(filepath.Base(file.Path)), ".xml") && (file.Size == 0 || !gaps[0].Empty)
}
