//go:build linux

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const kernelName = "_ZL14attention_tileILi%dELi2EL11tensor_type8ELb0EEvPKcS2_S2_S2_PKiPfP6float2ffffjfiiiiiiil"

// A logKind is a way to print the blocks of a build.
type logKind struct {
	layout    logsim.Layout
	compilers int
	decorate  func(number int, line string) string
}

func timestamped(number int, line string) string {
	return fmt.Sprintf("2026-01-21T09:%02d:%02d.%07dZ %s", number/6000%60, number/100%60, number*7919%10_000_000, line)
}

func coloured(_ int, line string) string {
	location, message, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "remark: ")
	if !ok {
		return line
	}
	return "\x1b[1m" + location + "\x1b[0m\x1b[0;1;34mremark: \x1b[0m\x1b[1m" + message + "\x1b[0m\n"
}

// writeLog writes a log of at least size bytes, and counts its kernels and the
// lines that name any. Names and paths are as long as ggml's. Every name is
// different, and one kernel in a thousand breaks the default rule.
func writeLog(b *testing.B, path string, size int, kind logKind) (kernels, nameLines int) {
	b.Helper()
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(f)
	rng := rand.New(rand.NewPCG(1, 1))
	for written, lines := 0, 0; written < size; {
		compilers := make([][]string, kind.compilers)
		for c := range compilers {
			source := fmt.Sprintf("../engine/src/gpu/kernels/attention%d.cuh:%d", c, 10+rng.IntN(900))
			compilers[c] = []string{"[ 42%] Building HIP object src/gpu/CMakeFiles/engine.dir/attention.cu.o\n"}
			for range 25 {
				name := fmt.Sprintf(kernelName, kernels)
				k := logsim.Kernel(rng, name, source, kernels%1000 == 0)
				compilers[c] = append(compilers[c], logsim.Writes(&k, kind.layout)...)
				kernels++
			}
		}
		for line := range strings.Lines(logsim.Interleave(rng, compilers, 200)) {
			if lines++; kind.decorate != nil {
				line = kind.decorate(lines, line)
			}
			if strings.Contains(line, "Function Name") {
				nameLines++
			}
			n, _ := w.WriteString(line) // Flush reports errors
			written += n
		}
	}
	_, _ = w.WriteString("[100%] Built target engine\n")
	if err := errors.Join(w.Flush(), f.Sync(), f.Close()); err != nil {
		b.Fatal(err)
	}
	return kernels, nameLines
}

func BenchmarkCheckLog(b *testing.B) {
	spillstat, grep := buildSpillstat(b), testenv.Program(b, "grep")
	for _, test := range []struct {
		name string
		size int
		kind logKind
	}{
		{"serial/100MB", 100e6, logKind{logsim.Ordinary, 1, nil}},
		{"serial/1GB", 1e9, logKind{logsim.Ordinary, 1, nil}},
		{"parallel/100MB", 100e6, logKind{logsim.SaveTemps, 8, nil}},
		{"parallel/1GB", 1e9, logKind{logsim.SaveTemps, 8, nil}},
		{"timestamps/100MB", 100e6, logKind{logsim.Ordinary, 1, timestamped}},
		{"colours/100MB", 100e6, logKind{logsim.Ordinary, 1, coloured}},
	} {
		b.Run(test.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "build.log")
			kernels, nameLines := writeLog(b, path, test.size, test.kind)
			race(b,
				entrant{"check", []string{spillstat, "check", path}, fmt.Sprintf("FAIL: %d of %d kernels", (kernels+999)/1000, kernels)},
				entrant{"grep", []string{grep, "-c", "Function Name", path}, fmt.Sprintln(nameLines)},
			)
		})
	}
}
