package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// Shards says what is expected of the reports to merge.
type Shards struct {
	Expect int    // how many there must be, each with a test; 0 if that is not known
	Output string // where the merged report will go, which may be in a folder of them
}

// Merge adds the test reports of each path to m, and a case for each gap. It finds the same
// reports as [Tests] does. The error is for a report that the output would replace.
func (s Shards) Merge(m *junit.Merge, paths []string, stdin io.Reader) (all junit.Notes, err error) {
	addGap := func(gap metrics.Gap) {
		m.AddGap(gap)
		all.Gaps = append(all.Gaps, gap)
	}
	add := func(r io.Reader, name string) junit.Notes {
		notes := m.Add(r, name)
		if empty := notes.Tests == 0 && len(notes.Gaps) == 0; empty && s.Expect > 0 {
			addGap(metrics.Gap{Input: name, Cause: "this shard ran no test"})
		} else if empty {
			all.Warnings = append(all.Warnings, name+": it holds no test")
		}
		return notes
	}
	f := testFinder{stdin: stdin, rowPrefix: cmp.Or(m.Reader.RowPrefix, junit.DefaultRowPrefix), read: add}
	f.stored = func(tests []junit.Test, name string) {
		var report bytes.Buffer
		_ = junit.Write(&report, tests) // a buffer never fails
		add(&report, name)
	}
	if output, statErr := os.Stat(s.Output); statErr == nil {
		f.except = func(item walk.Item) bool {
			info, _ := os.Stat(item.Name)
			isOutput := os.SameFile(info, output)
			if head, _ := item.Stream.Peek(textenc.HeadSize); isOutput && len(head) > 0 && !wasMerged.Match(head) {
				err = fmt.Errorf("-o %s would replace an input", s.Output)
			}
			return isOutput
		}
	}

	reports := 0
	for _, path := range paths {
		notes := f.input(path)
		all.Add(notes)
		for _, gap := range f.unread {
			addGap(gap)
		}
		reports += f.reports
	}
	if reports < s.Expect {
		addGap(metrics.Gap{Cause: fmt.Sprintf("got %s, and --expect asks for %d", phrase.Count(reports, "report"), s.Expect), Cure: "a shard never reported: see its job"})
	}
	return all, err
}

// wasMerged recognises the start of an earlier merge's output, which is no shard.
var wasMerged = regexp.MustCompile(`name="spillstat(\.source)?"`)
