//go:build linux && (amd64 || arm64)

package faults

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// endless is a text that repeats for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(len(p)/len(e), 1))), nil
}

func nestedGzip(t *testing.T, depth int) string {
	t.Helper()
	text := "a log"
	for range depth {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		text = packed.String()
	}
	return text
}

func TestInputPastALimit(t *testing.T) {
	const manifest = "[[case]]\nsource = 'k.cl'\nkernel = 'k'\n"
	ten := "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	for _, c := range []struct {
		name, line string
		start      string  // of standard input
		rest       endless // after it
		want       string
	}{
		{"line of a log", "spillstat check -", "", "a", "limit of 16 MiB"},
		{"line of assembly", "spillstat scan -", testenv.Sample(t, "amd/small.s"), "a", "limit of 16 MiB"},
		{"compression", "spillstat check -", nestedGzip(t, 17), "", "limit of 16"},
		{"zstd window", "spillstat check -", "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a", "", "limit of 128 MiB"},
		{"value of a report", "spillstat check -", `{"schema":"spillstat/v1","kernels":[{"name":"`, "a", "limit of 64 MiB"},
		{"XML depth", "spillstat junit merge -", "<testsuites>", "<testsuite>", "limit of 256"},
		{"relevance manifest", "spillstat junit merge first.xml --relevance huge", "", "", "limit of 1 GiB"},
		{"skip rules", "spillstat junit rows --junit first.xml --rules huge", "", "", "limit of 1 MiB"},
		{"list", "spillstat check build.log --ignore huge", "", "", "limit of 64 MiB"},
		{"list to merge", "spillstat ignore merge-driver base.txt list.txt huge", "", "", "limit of 64 MiB"},
		{"state of a sync", "spillstat ignore sync list.txt --upstream theirs.txt", "", "", "limit of 64 MiB"},
		{"header", "spillstat check build.log --enums huge", "", "", "limit of 16 MiB"},
		{"configuration", "spillstat check build.log --config huge", "", "", "limit of 1 MiB"},
		{"manifest", "spillrun kernels huge", "", "", "limit of 1 MiB"},
		{"cases", "spillrun kernels cases.toml", "", "", "limit of 10000 cases"},
		{"source", "spillrun kernels source.toml", "", "", "limit of 1 GiB"},
		{"buffer", "spillrun kernels buffer.toml", "", "", "to 68719476736"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, inputs)
			f.must(errors.Join(
				os.WriteFile(f.path("huge"), nil, 0o644), os.Truncate(f.path("huge"), 8<<30), os.Truncate(f.path("list.txt.upstream"), 8<<30), // holes, which take no room
				os.WriteFile(f.path("cases.toml"), []byte(manifest+strings.ReplaceAll("sweep = { a = X, b = X, c = X, d = X, e = X }", "X", ten)), 0o644),
				os.WriteFile(f.path("source.toml"), []byte("[[case]]\nsource = 'huge'\nbackend = 'opencl'\nkernel = 'k'"), 0o644),
				os.WriteFile(f.path("buffer.toml"), []byte(manifest+"args = [{ type = 'u8', count = 68719476737 }]"), 0o644),
			))
			f.stdin = strings.NewReader(c.start)
			if c.rest != "" {
				f.stdin = io.MultiReader(f.stdin, c.rest)
			}
			if status, stderr := f.run(littleMemory, c.line); status != 2 || !strings.Contains(stderr, c.want) {
				t.Errorf("exit status %d, want 2 and %q: %.300s", status, c.want, stderr)
			}
		})
	}
}
