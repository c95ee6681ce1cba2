package input

import (
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// A testReader reads the test reports of one input.
type testReader struct {
	junit.Reader
	visit  func(*junit.Test)
	notes  junit.Notes
	stored []*report.Report
}

// Tests calls visit for the tests of each path. Stored reports count only if their input holds
// no other tests.
func Tests(paths []string, stdin io.Reader, reader junit.Reader, visit func(*junit.Test)) (all junit.Notes) {
	for _, path := range paths {
		r := testReader{Reader: reader, visit: visit}
		walker := walk.Each(r.item)
		walker.SkipBinaries = true
		if path == Stdin {
			walker.Stream(stdin, stdinName)
		} else {
			walker.Path(path)
		}
		if r.notes.Tests == 0 {
			r.takeStored()
		}
		if r.notes.Tests == 0 && len(r.notes.Gaps) == 0 && len(paths) > 1 {
			r.notes.Warnings = append(r.notes.Warnings, path+": it holds no test")
		}
		all.Add(r.notes)
	}
	return all
}

func (r *testReader) item(item walk.Item) {
	switch item.Kind {
	case walk.Failed:
		r.notes.Gaps = append(r.notes.Gaps, item.Gap(item.Err))
	case walk.PassedOver:
		r.notes.Warnings = append(r.notes.Warnings, item.Name+": passed over, because "+item.Detail)
	case walk.File:
		r.file(item)
	}
}

func (r *testReader) file(item walk.Item) {
	head, _ := item.Stream.Peek(textenc.HeadSize)
	if text := textenc.DecodeBytes(head); filekind.IsJSON(text) && filekind.IsDocument(text) {
		if stored := scan.Read(item.Stream, item.Name); len(stored.Tests) > 0 || !item.Among {
			r.stored = append(r.stored, stored)
		}
		return
	}
	notes := r.Read(item.Stream, item.Name, r.visit)
	// Only its name can say that an empty or cut file was to be a report.
	wasToBeOne := len(notes.Gaps) > 0 && strings.Contains(strings.ToLower(item.FileName()), ".xml") && (len(head) == 0 || !notes.Gaps[0].Empty)
	if !item.Among || notes.Tests > 0 || wasToBeOne {
		r.notes.Add(notes)
	}
}

func (r *testReader) takeStored() {
	for _, stored := range r.stored {
		for i := range stored.Tests {
			r.Manifest.Apply(&stored.Tests[i])
			r.visit(&stored.Tests[i])
		}
		if len(stored.Gaps) == 1 && stored.Gaps[0].Empty {
			stored.Gaps[0] = metrics.Gap{Input: stored.Gaps[0].Input, Cause: "no test report found", Empty: true}
		}
		r.notes.Add(junit.Notes{Tests: len(stored.Tests), Gaps: stored.Gaps, Warnings: stored.Warnings})
	}
}
