package input

import (
	"cmp"
	"io"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// Tests calls visit for the tests of each path. Reports stream, one at a time.
func Tests(paths []string, stdin io.Reader, reader junit.Reader, visit func(*junit.Test)) (all junit.Notes) {
	f := testFinder{stdin: stdin, rowPrefix: cmp.Or(reader.RowPrefix, junit.DefaultRowPrefix), several: len(paths) > 1}
	reader.OnCase = f.remember
	f.read = func(r io.Reader, name string) junit.Notes { return reader.Read(r, name, visit) }
	f.stored = func(tests []junit.Test, _ string) {
		for i := range tests {
			reader.Manifest.Apply(&tests[i])
			visit(&tests[i])
		}
	}
	for _, path := range paths {
		notes := f.input(path)
		notes.Gaps = append(notes.Gaps, f.unread...)
		all.Add(notes)
	}
	return all
}

// A testFinder finds the test reports of an input: the file itself, or those of a folder or an
// archive that hold results or were meant to.
type testFinder struct {
	stdin     io.Reader
	rowPrefix string
	read      func(r io.Reader, name string) junit.Notes
	stored    func(tests []junit.Test, name string)
	several   bool // other reports are expected, so one with no test is an empty shard

	// These are of the latest input.
	notes   junit.Notes   // what read returned, and warnings
	unread  []metrics.Gap // the other gaps
	reports int           // how many were read, or could not be
	aside   []storedTests
	among   bool // the file that is being read is one of a folder or an archive
	seen    filekind.ReadTests
	foreign []filekind.UnreadRun
}

type storedTests struct {
	name string
	*report.Report
}

func (f *testFinder) input(path string) junit.Notes {
	f.notes, f.unread, f.reports, f.aside = junit.Notes{}, nil, 0, nil
	f.seen, f.foreign = filekind.ReadTests{}, nil
	walker := walk.Each(f.item)
	walker.SkipBinaries = true
	if path == Stdin {
		path = stdinName
		walker.Stream(f.stdin, path)
	} else {
		walker.Path(path)
	}
	f.settleStored()
	for i := range f.foreign {
		if !f.seen.Cover(&f.foreign[i]) {
			f.failed(f.foreign[i].Gap)
		}
	}
	if f.reports == 0 {
		f.unread = append(f.unread, metrics.Gap{Input: path, Cause: "no test report found", Empty: true})
	}
	return f.notes
}

func (f *testFinder) item(item walk.Item) {
	switch item.Kind {
	case walk.Failed:
		f.failed(item.Gap(item.Err))
	case walk.File:
		f.among = item.Among
		f.file(item)
	}
}

func (f *testFinder) failed(gap metrics.Gap) {
	f.unread = append(f.unread, gap)
	f.reports++
}

func (f *testFinder) report(r io.Reader, name string) {
	notes := f.read(r, name)
	if notes.Tests == 0 && len(notes.Gaps) == 0 && (f.among || f.several) {
		f.unread = append(f.unread, filekind.EmptyShard(name))
	}
	f.notes.Add(notes)
	f.reports++
}

// remember keeps a test's name for as long as a file beside it may turn out to be of the same run.
func (f *testFinder) remember(class, name string, red bool) {
	if f.among {
		f.seen.Add(class, name, red)
	}
}

func (f *testFinder) file(item walk.Item) {
	start, _ := item.Stream.Peek(textenc.HeadSize)
	head := textenc.DecodeBytes(start)
	json := filekind.OfJSON(head)
	isStored := json == filekind.Report || item.Among && filekind.WasToBeAReport(item.FileName(), head)
	switch foreign := filekind.ForeignTests(item.FileName(), head); {
	case foreign != nil:
		f.foreign = append(f.foreign, foreign.Skim(textenc.Decode(item.Stream), item.Name))
	case isStored || json == filekind.MaybeReport || json == filekind.Result && !item.Among:
		stored := scan.Read(item.Stream, item.Name)
		// Among others, a whole report of kernels alone is an unrelated file.
		if len(stored.Tests) > 0 || !item.Among || isStored && len(stored.Gaps) > 0 {
			f.aside = append(f.aside, storedTests{item.Name, stored})
		}
	case !item.Among || filekind.StartsTests(item.FileName(), head, f.rowPrefix):
		f.report(item.Stream, item.Name)
	default:
		f.search(item, filekind.SpoiltShard(item.FileName(), head))
	}
}

// search reads a file that does not start like a report, and may have one further on. If it has none,
// spoilt is the cause of its gap, or empty.
func (f *testFinder) search(item walk.Item, spoilt string) {
	tap := filekind.TapTests(item.FileName(), f.rowPrefix, func(text io.Reader) { f.report(text, item.Name) })
	text := io.TeeReader(textenc.Decode(item.Stream), tap)
	var damage []metrics.Gap
	if filekind.PromiseOf(item.FileName()) == filekind.XML { // it may be cut before its first suite
		damage = junit.Read(text, item.Name, func(*junit.Test) {}).Gaps
	}
	_, err := io.Copy(io.Discard, text)
	tap.Finish(err)

	unpackable, isPacked := item.Unpackable()
	switch {
	case tap.Started():
	case err != nil:
		f.failed(item.Gap(err))
	case len(damage) > 0 && !damage[0].Empty:
		f.failed(damage[0])
	case spoilt != "":
		f.failed(metrics.Gap{Input: item.Name, Cause: spoilt, Cure: filekind.SpoiltCure})
	case isPacked:
		f.failed(unpackable)
	}
}

// settleStored takes in the stored reports, if the input holds no other tests. Otherwise each must be
// of an earlier run of those.
func (f *testFinder) settleStored() {
	hasOther := f.notes.Tests > 0
	for _, stored := range f.aside {
		if hasOther {
			if !f.seen.AreThoseOf(stored.Tests) {
				f.unread = append(f.unread, filekind.OtherRun(stored.name, "tests"))
			}
			continue
		}
		f.stored(stored.Tests, stored.name)
		f.notes.Add(junit.Notes{Tests: len(stored.Tests), Warnings: stored.Warnings})
		f.reports++
		for _, gap := range stored.Gaps {
			if gap.Empty {
				gap.Cause, gap.Cure = "no test report found", ""
			}
			f.unread = append(f.unread, gap)
		}
	}
}
