package remark

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

var failures = []string{
	"k.hip:4:44: error: use of undeclared identifier 'x'",
	"k.hip:1:10: fatal error: 'gpu.h' file not found",
	`C:\src\k.hip(4,44): error: expected ';'`,
	`k.cpp(3): error C2065: 'x': undeclared identifier`,
	"error: <unknown>:0:0: in function k void (): local memory limit exceeded",
	"clang++: error: unable to execute command: Killed",
	"lld: error: undefined hidden symbol: f()",
	"LLVM ERROR: out of memory",
	"ptxas error   : Entry function 'k' uses too much shared data",
	"ptxas k.ptx, line 5; fatal   : Unsupported .version 9.9",
	"nvcc fatal   : Unsupported gpu architecture 'sm_11'",
	`1 error detected in the compilation of "b.cu".`,
	"1 error generated when compiling for gfx908.",
	"10 errors generated.",
	"make[2]: *** [CMakeFiles/k.dir/build.make:76: k.o] Error 1",
	"gmake: *** No rule to make target 'all'.  Stop.",
	"FAILED: CMakeFiles/k.dir/k.hip.o",
	"ninja: build stopped: subcommand failed.",
	"[output clipped, log limit 2MiB reached]",
	"Job's log exceeded limit of 4194304 bytes.",
}

func wantGap(t *testing.T, log Log, line int, text string) {
	t.Helper()
	if !slices.ContainsFunc(log.Gaps, func(g metrics.Gap) bool { return g.Line == line && strings.Contains(g.Cause, text) }) {
		t.Errorf("want a gap at line %d with %q, got %v", line, text, log.Gaps)
	}
}

func TestFailureIsAGapAndKeepsKernels(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	for _, failure := range failures {
		log := readString(plain + failure + "\n")
		wantGap(t, log, strings.Count(plain, "\n")+1, failure)
		if len(log.Kernels) != 6 {
			t.Errorf("%q: got %d kernels, want 6", failure, len(log.Kernels))
		}
	}
	wantGap(t, readString(testenv.Sample(t, "logs/failed.log")), 1, "undeclared")
}

func TestWrappedRemarksAreAGap(t *testing.T) {
	if log := readString(testenv.Sample(t, "logs/wrapped.log")); len(log.Gaps) == 0 || !strings.Contains(log.Gaps[0].Cure, "-fmessage-length=0") {
		t.Errorf("got gaps %v, want the cure for wrapped lines", log.Gaps)
	}
}

// Wherever a log is cut, either there is a gap or every kernel in it is whole.
func TestEveryTruncationIsSafe(t *testing.T) {
	for _, sample := range []string{"metrics.log", "logs/save-temps.log", "logs/link.log", "logs/clang15.log"} {
		text := testenv.Sample(t, sample)
		whole := describeAll(readString(text), false)
		for size := range min(len(text), 5000) {
			if sample == "logs/link.log" && logline.IsDigit(text[size]) {
				continue // with no marker, this looks like a file saved without its last line end
			}
			log := readString(text[:size])
			got := describeAll(log, false)
			if len(log.Gaps) == 0 && !slices.Equal(got, whole[:len(got)]) {
				t.Fatalf("%s cut to %d bytes has no gap, and reads as %q", sample, size, got)
			}
		}
	}
}

func TestFilteredLogIsAGap(t *testing.T) {
	without := func(text string) Log {
		return readString(eachLine(testenv.Sample(t, "metrics.log"), func(s string) string {
			if strings.Contains(s, text) {
				return ""
			}
			return s
		}))
	}
	wantGap(t, without("VGPRs Spill"), 2, `has no "VGPRs Spill" line`)
	wantGap(t, without("Function Name"), 5, "belongs to no kernel")
}

func TestManyGapsAreCounted(t *testing.T) {
	log := read(strings.NewReader(strings.Repeat(failures[0]+"\n", 1000)), "log", 100, 2)
	if len(log.Gaps) != dialect.GapsPerKind {
		t.Errorf("got %d gaps, want %d", len(log.Gaps), dialect.GapsPerKind)
	}
	wantGap(t, log, dialect.GapsPerKind, "identifier 'x' (and 997 more like it)")
}

func TestReadErrorIsAGap(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	log := *Read(io.MultiReader(strings.NewReader(plain), iotest.ErrReader(errors.New("disk on fire"))), "log")
	wantGap(t, log, strings.Count(plain, "\n")+1, "disk on fire")
}

// endless never ends, so reading it returns only if a limit is enforced.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLineLimit(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	if log := readWhole(t, strings.Repeat("x", maxLineSize)+"\n"+plain); len(log.Kernels) != 6 {
		t.Errorf("after a line at the limit: got %d kernels, want 6", len(log.Kernels))
	}
	log := *Read(io.MultiReader(strings.NewReader(plain), endless('x')), "log")
	wantGap(t, log, strings.Count(plain, "\n")+1, "limit of 16 MiB")
	if len(log.Kernels) != 6 {
		t.Errorf("before a line over the limit: got %d kernels, want 6", len(log.Kernels))
	}
}

func TestKernelLimit(t *testing.T) {
	var tok tokenizer
	asm := newAssembler("log", 2)
	asm.addBatch(tok.tokenize([]byte(testenv.Sample(t, "metrics.log"))))
	wantGap(t, asm.finish(), 24, "limit of 2 kernels")
}
