package walk

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func gzipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return out.String()
}

// tarred takes names and contents in turn.
func tarred(files ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	_ = w.Close()
	return out.String()
}

func TestEachVisitsItemsInOrder(t *testing.T) {
	archive := gzipped(tarred("a.txt.gz", gzipped("text"), "k.o", testenv.Sample(t, "nvidia/small.o"), "k.bc", "BC\xc0\xde", "cut.gz", "\x1f\x8b"))
	for skipBinaries, want := range map[bool][]Kind{false: {File, Cubin, Unfinished, Failed}, true: {File, Failed}} {
		var got []Kind
		w := Each(func(item Item) {
			if item.Detail != "PTX" {
				got = append(got, item.Kind)
			}
		})
		w.SkipBinaries = skipBinaries
		w.Stream(strings.NewReader(archive), "in")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("skipping binaries %t (-want +got):\n%s", skipBinaries, diff)
		}
	}
}

func TestJoinFindsSiblingsInAStream(t *testing.T) {
	got := map[string]string{}
	w := Walker[string]{
		Read: func(item Item) string { return item.FileName() },
		Join: func(_ Place, _ Shape, parts []*Part[string]) string {
			for _, part := range parts {
				got[part.Place.Dir()] += part.Result + " "
			}
			return ""
		},
	}
	w.Stream(strings.NewReader(tarred("a/k.json", "{}", "b/k.json", "{}", "a/k.txt", "")), "in")
	if diff := cmp.Diff(map[string]string{"a/": "k.json k.txt ", "b/": "k.json "}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStreamThatUnpacksWithoutEndIsRefused(t *testing.T) {
	p := newPlace("in", true)
	p.budget.earn(1 << 30)
	p.budget.unpacked.Store(maxUnpackedSize - 1<<20)
	var err error
	Each(func(item Item) { _, err = io.Copy(io.Discard, item.Stream) }).stream(p, strings.NewReader(gzipped(strings.Repeat("\n", 2<<20))))
	if !errors.Is(err, errTooMuchData) {
		t.Errorf("got %v", err)
	}
}
