package buildlog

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
	`"k.cpp", line 3: catastrophic error: cannot open source file "k.h"`,
	"k.cpp:9:1: internal compiler error: Killed (program cc1plus)",
	"error   : Undefined reference to 'f' in 'k.o'",
	"NVC++-S-0155-Procedures called in a compute region must have acc routine information (k.cpp: 9)",
	"NVFORTRAN-F-0004-Unable to open MODULE file grid.mod (k.f90: 2)",
	"NVFORTRAN/x86-64 Linux 25.1-0: compilation aborted",
	"nvc++-Fatal-/opt/nvhpc/bin/tools/cpp2 TERMINATED by signal 9",
	"ERROR: /src/gpu/BUILD.bazel:4:11: Compiling gpu/k.cu failed: (Exit 1)",
	"ERROR: Build did NOT complete successfully",
	"Target //gpu:k failed to build",
	"Build FAILED.",
	"cl : Command line error D8021 : invalid numeric argument '/Wall2'",
	"cl : command line error D8016: '/O2' and '/RTC1' command-line options are incompatible [k.vcxproj]",
	"sccache: Compiler killed by signal 9",
	"sccache: Missing compiler exit status!",
	"ftn-113 crayftn: ERROR MIX, File = k.f90, Line = 3, Column = 1",
	"ftn-2116 ftn: INTERNAL",
	"CC-20 crayc++: ERROR File = k.cpp, Line = 3",
	"# Received cancellation signal, interrupting",
	"🚨 Error: The command exited with status 137",
	"🚨 Error: The command was interrupted by a signal: signal: terminated",
	"========== Build: 1 succeeded, 1 failed, 0 up-to-date, 0 skipped ==========",
	"Killed",
	"Killed: 9",
	"Terminated",
	"Segmentation fault (core dumped)",
	"./build.sh: line 4:  1234 Killed                  nvcc -c k.cu",
	"./build.sh: line 4: 51234 Aborted                 (core dumped) nvcc -c k.cu",
	"./build.sh: line 4: 51234 Segmentation fault      (core dumped) nvcc -c k.cu",
	"slurmstepd-gpu7: error: *** STEP 81.0 ON gpu7 CANCELLED AT 2026-05-01T08:15:00 ***",
	"##[error]The operation was canceled.",
	"##[error]Process completed with exit code 137.",
	"Error: The operation was canceled.",
	"The job running on runner gpu-2 has exceeded the maximum execution time of 360 minutes.",
	"ERROR: Job failed: execution took longer than 1h0m0s seconds",
	"The job exceeded the maximum time limit for jobs, and has been terminated.",
	"No output has been received in the last 10m0s, this potentially indicates a stalled build.",
	"Finished: ABORTED",
	`The command "make -j8" exited with 2.`,
	`The command "./build.sh" failed and exited with 137 during .`,
	"Done. Your build exited with 1.",
	"srun: Job step aborted: Waiting up to 32 seconds for job step to finish.",
	"WARNING: step_script could not run to completion because the timeout was exceeded.",
	"##[error]Bash exited with code '2'.",
	"Too long with no output (exceeded 10m0s): context deadline exceeded",
	"Exited with code exit status 137",
	`ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 137`,
	"Server terminated abruptly (error code: 14, error message: 'Socket closed')",
	"zsh: killed     make -j8",
	"zsh: segmentation fault (core dumped)  hipcc k.hip",
	"The job exceeded the maximum log length, and has been terminated.",
	"stdout (bazel-out/_tmp/actions/stdout-3) 2000000 exceeds maximum size of --experimental_ui_max_stdouterr_bytes=1048576 bytes; skipping",
	"[output clipped, log limit 2MiB reached]",
	"Job's log exceeded limit of 4194304 bytes.",
}

func wantGap(t *testing.T, log result, line int, text string) {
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
	without := func(text string) result {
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
	log := readInChunks(strings.Repeat(failures[0]+"\n", 1000), 100, 2)
	if len(log.Gaps) != dialect.GapsPerKind {
		t.Errorf("got %d gaps, want %d", len(log.Gaps), dialect.GapsPerKind)
	}
	wantGap(t, log, dialect.GapsPerKind, "identifier 'x' (and 997 more like it)")
}

func TestReadErrorIsAGap(t *testing.T) {
	plain := testenv.Sample(t, "metrics.log")
	log := resultOf(Read(io.MultiReader(strings.NewReader(plain), iotest.ErrReader(errors.New("disk on fire"))), "log", 0))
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
	log := resultOf(Read(io.MultiReader(strings.NewReader(plain), endless('x')), "log", 0))
	wantGap(t, log, strings.Count(plain, "\n")+1, "limit of 16 MiB")
	if len(log.Kernels) != 6 {
		t.Errorf("before a line over the limit: got %d kernels, want 6", len(log.Kernels))
	}
}

func TestKernelLimit(t *testing.T) {
	var tok tokenizer
	asm := newAssembler("log", 2)
	asm.addBatch(tok.tokenize([]byte(testenv.Sample(t, "metrics.log"))))
	wantGap(t, resultOf(asm.finish()), 24, "limit of 2 kernels")
}

func TestSpillOfAnotherCompilerIsAGap(t *testing.T) {
	for _, warning := range []string{
		"warning: kernel _ZTS4blur  compiled SIMD32 allocated 128 regs and spilled around 10",
		"[pvc] k.cpp: warning: in kernel 'blur': compiled SIMD16 allocated 128 regs and spilled around 2",
		"warning: kernel `blur` compiled with `#[launch_bounds(256, 2)]` and spills registers",
	} {
		wantGap(t, readString("compiling\n"+warning+"\n"), 2, "a kernel spills")
		readWhole(t, "   12 | // "+warning+"\n")
	}
}
