package input

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"io"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// Merge adds the test reports of each path to m, and a case for each gap. It finds the same
// reports as [Tests] does. If expect is not 0, there must be that many, and none a copy of another.
func Merge(m *junit.Merge, paths []string, stdin io.Reader, expect int) (all junit.Notes) {
	addGap := func(gap metrics.Gap) {
		m.AddGap(gap)
		all.Gaps = append(all.Gaps, gap)
	}
	seed, originals := maphash.MakeSeed(), map[uint64]string{} // names, by the hash of their content
	add := func(r io.Reader, name string) junit.Notes {
		var content maphash.Hash
		content.SetSeed(seed)
		notes := m.Add(io.TeeReader(r, &content), name)
		if original, isCopy := originals[content.Sum64()]; isCopy && expect > 0 && notes.Tests > 0 {
			addGap(metrics.Gap{Input: name, Cause: "this shard is a copy of " + original, Cure: "give each shard once; one may have overwritten another"})
		}
		originals[content.Sum64()] = name
		return notes
	}
	f := testFinder{stdin: stdin, rowPrefix: cmp.Or(m.Reader.RowPrefix, junit.DefaultRowPrefix), read: add, several: true}
	m.Reader.OnCase = f.remember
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
