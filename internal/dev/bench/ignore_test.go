//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/logsim"
)

// The log's kernels are all instances of one template, the worst case: none can be
// ruled out without demangling it. Every tenth is listed, and so all that fail.
func BenchmarkIgnoreList(b *testing.B) {
	const entries = 10_000
	spillstat, log := buildSpillstat(b), filepath.Join(b.TempDir(), "build.log")
	kernels, _ := writeLog(b, log, 162e6, logKind{logsim.Ordinary, 1, nil})
	if kernels < 10*entries {
		b.Fatalf("only %d kernels", kernels)
	}
	for _, test := range []struct{ name, format string }{
		{"symbols", kernelName + "  vgpr_spill<=999  # why"},
		{"wildcards", `"attention_tile<%d, 2, *>"  vgpr_spill<=999  # why`},
		{"renamed", kernelName + "f"},
	} {
		b.Run(test.name, func(b *testing.B) {
			var text strings.Builder
			for i := range entries {
				fmt.Fprintf(&text, test.format+"\n", 10*i)
			}
			list, want := filepath.Join(b.TempDir(), "list.txt"), "100 kernels ignored"
			if test.name == "renamed" {
				want = "probably means this kernel"
			}
			if err := os.WriteFile(list, []byte(text.String()), 0o644); err != nil {
				b.Fatal(err)
			}
			race(b,
				entrant{"check", []string{spillstat, "check", log, "--ignore", list}, want},
				entrant{"top", []string{spillstat, "scan", log, "--top", "1"}, fmt.Sprint("1 of ", kernels)},
				entrant{"csv", []string{spillstat, "scan", log, "--format", "csv"}, "attention_tile<0,"},
			)
		})
	}
}
