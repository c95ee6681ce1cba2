package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spillstat/spillstat/internal/textenc"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// Open opens an input as a stream, and returns its name for messages. An error is a
// [metrics.Gap].
func Open(path string, stdin io.Reader) (_ io.ReadCloser, name string, err error) {
	if path == Stdin {
		return io.NopCloser(stdin), stdinName, nil
	}
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, path, metrics.Gap{Input: path, Cause: "cannot open: " + pathErr.Err.Error()}
	}
	return f, path, nil
}

// Tests calls visit for the tests of each path. A plain report streams; a folder, an
// archive or a stored report is read as by scan.
func Tests(paths []string, stdin io.Reader, reader junit.Reader, visit func(*junit.Test)) (all junit.Notes) {
	for _, path := range paths {
		count := 0
		notes := readTests(path, stdin, reader, func(t *junit.Test) {
			count++
			visit(t)
		})
		if count == 0 && len(notes.Gaps) == 0 && len(paths) > 1 {
			notes.Warnings = append(notes.Warnings, path+": it holds no test")
		}
		all.Gaps, all.Warnings = append(all.Gaps, notes.Gaps...), append(all.Warnings, notes.Warnings...)
	}
	return all
}

func readTests(path string, stdin io.Reader, reader junit.Reader, visit func(*junit.Test)) junit.Notes {
	f, name, err := Open(path, stdin)
	if gap, ok := errors.AsType[metrics.Gap](err); ok {
		return junit.Notes{Gaps: []metrics.Gap{gap}}
	}
	defer f.Close()

	var r *report.Report
	buffered := bufio.NewReader(&textenc.Sticky{R: f})
	head, _ := buffered.Peek(512)
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != Stdin {
		r = scan.File(path)
	} else if isPacked(head) {
		r = scan.Read(buffered, name)
	} else {
		return reader.Read(buffered, name, visit)
	}
	for i := range r.Tests {
		reader.Manifest.Apply(&r.Tests[i])
		visit(&r.Tests[i])
	}
	if len(r.Tests) == 0 && len(r.Gaps) == 1 && strings.HasPrefix(r.Gaps[0].Cause, "no kernels found") {
		r.Gaps[0] = metrics.Gap{Input: name, Cause: "no test report found"}
	}
	return junit.Notes{Gaps: r.Gaps, Warnings: r.Warnings}
}

// isPacked recognises gzip, zstd, zip, tar and a stored report.
func isPacked(head []byte) bool {
	has := func(offset int, magic string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(magic))
	}
	return has(0, "\x1f\x8b") || has(0, "\x28\xb5\x2f\xfd") || has(0, "PK\x03\x04") || has(257, "ustar") ||
		bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \r\n"), []byte("{"))
}
