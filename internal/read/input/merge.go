package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// Merge adds the test reports of each path to m, and a case for each gap. It finds the same
// reports as [Tests] does. If expect is not 0, there must be that many, each with a test.
func Merge(m *junit.Merge, paths []string, stdin io.Reader, expect int) (all junit.Notes) {
	addGap := func(gap metrics.Gap) {
		m.AddGap(gap)
		all.Gaps = append(all.Gaps, gap)
	}
	add := func(r io.Reader, name string) junit.Notes {
		notes := m.Add(r, name)
		if empty := notes.Tests == 0 && len(notes.Gaps) == 0; empty && expect > 0 {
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

	reports := 0
	for _, path := range paths {
		notes := f.input(path)
		all.Add(notes)
		for _, gap := range f.unread {
			addGap(gap)
		}
		reports += f.reports
	}
	if reports < expect {
		addGap(metrics.Gap{Cause: fmt.Sprintf("got %s, and --expect asks for %d", phrase.Count(reports, "report"), expect), Cure: "a shard never reported: see its job"})
	}
	return all
}
