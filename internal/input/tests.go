package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/textenc"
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

// file also reports whether the file is a stored report, which it skips unless asked.
func (r *testReader) file(path string, takeStored bool) (notes junit.Notes, isStored bool) {
	f, name, err := Open(path, r.stdin)
	if gap, ok := errors.AsType[metrics.Gap](err); ok {
		return junit.Notes{Gaps: []metrics.Gap{gap}}, false
	}
	defer f.Close()
	buffered := bufio.NewReader(&textenc.Sticky{R: f})
	head, _ := buffered.Peek(512)
	isStored = bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \r\n"), []byte("{")) && bytes.Contains(head, []byte(`"spillstat/v`))
	switch {
	case isStored && !takeStored:
		return notes, true
	case !isStored && !bytes.HasPrefix(head, []byte("PK\x03\x04")) && !bytes.HasPrefix(head[min(257, len(head)):], []byte("ustar")):
		return r.Read(buffered, name, r.visit), false
	}

	packed := scan.Read(buffered, name)
	for i := range packed.Tests {
		r.Manifest.Apply(&packed.Tests[i])
		r.visit(&packed.Tests[i])
	}
	if len(packed.Tests) == 0 && len(packed.Gaps) == 1 && strings.HasPrefix(packed.Gaps[0].Cause, "no kernels found") {
		packed.Gaps[0] = metrics.Gap{Input: name, Cause: "no test report found"}
	}
	return junit.Notes{Tests: len(packed.Tests), Gaps: packed.Gaps, Warnings: packed.Warnings}, isStored
}

// folder gives what its files would, and passes over those that are no report. Stored
// reports count only if there is no other.
func (r *testReader) folder(dir string) (all junit.Notes) {
	var stored []string
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		info, statErr := os.Stat(path)
		if err != nil {
			all.Gaps = append(all.Gaps, metrics.Gap{Cause: err.Error()})
		} else if statErr == nil && info.Mode().IsRegular() {
			notes, isStored := r.file(path, false)
			if isStored {
				stored = append(stored, path)
			} else if notes.Tests > 0 || wasToBeAReport(path, info.Size(), notes.Gaps) {
				all.Add(notes)
			}
		}
		return nil
	})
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
func wasToBeAReport(path string, size int64, gaps []metrics.Gap) bool {
	return len(gaps) > 0 && (strings.HasPrefix(gaps[0].Cause, "cannot open") ||
		strings.Contains(strings.ToLower(filepath.Base(path)), ".xml") && (size == 0 || gaps[0].Line > 0))
}
