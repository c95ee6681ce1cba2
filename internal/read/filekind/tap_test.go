package filekind

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// However the stream is cut into writes, the reader gets the report, on its own line number.
func TestTapLosesNoLine(t *testing.T) {
	const report = `<x:testsuite name="s"/>` + "\nafter\n"
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		lines := rng.IntN(1 << rng.IntN(17))
		var got []byte
		tap := TapTests("k.log", "ROW", func(r io.Reader) { got, _ = io.ReadAll(r) })
		for rest := strings.Repeat("k<test_t>: a line\n", lines) + report; rest != ""; {
			n := min(1+rng.IntN(1<<rng.IntN(20)), len(rest), max(len(rest)-len(report), 5))
			_, _ = io.WriteString(tap, rest[:n])
			rest = rest[n:]
		}
		tap.Finish(nil)
		if before, found := strings.CutSuffix(string(got), report); !found || strings.Count(before, "\n") != lines {
			t.Fatalf("after %d lines, got %d and %q", lines, strings.Count(before, "\n"), last(got, 60))
		}
	}
}

func TestOfJSON(t *testing.T) {
	for head, want := range map[string]JSON{
		`{"schema": "spillstat/v1", "provenance": {"labels": {"verdict": "list"}}, "kernels": [{"na`: Report,
		`{"gaps": [], "kernels": [{"na`:                   Report,
		`{"kernels": [{"na`:                               MaybeReport,
		`{"schema": "spillstat/v1", "list": "kernels"}`:   Result,
		`{"properties": {"schema": "spillstat/v1"}}`:      OtherJSON,
		"{\"preset\": \"release\"}\n[1/2] Building k.o\n": NoJSON,
	} {
		if got := OfJSON([]byte(head)); got != want {
			t.Errorf("%s: got %d, want %d", head, got, want)
		}
	}
}
