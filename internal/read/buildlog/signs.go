package buildlog

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
)

// A sign is a line by which a log admits that it is incomplete.
type sign struct {
	kind dialect.GapKind
	// The line holds cue. The pattern before must match the text in front of it, less the
	// prefixes of CI systems, and after the text behind it. An empty pattern always matches.
	before, cue, after string
}

// signs is the table. No row applies to code that a compiler quotes, and only a spill to the text of a warning.
var signs = [...]sign{
	// Compilers and linkers.
	{dialect.Failed, `(^|: |\])(fatal |catastrophic )?$`, "error:", `^$|^ +[^ ;]`}, // not a label in assembly
	{dialect.Failed, ``, ": error ", `^([A-Z]+|#)\d+(-D)?:`},                       // k.cpp(3): error C2065: ...
	{dialect.Failed, ``, ": fatal error ", `^[A-Z]+\d+:`},
	{dialect.Failed, ``, "internal compiler error:", ``},
	{dialect.Failed, ``, "LLVM ERROR:", ``},
	{dialect.Failed, `(^| )$`, "error   :", ``}, // ptxas, nvlink, nvcc and the JIT linker pad the word
	{dialect.Failed, `(^| )$`, "fatal   :", ``},
	{dialect.Failed, ``, " error generated", `\.$`},
	{dialect.Failed, `^$|[^0]$|\d0$`, " errors generated", `\.$`},
	{dialect.Failed, ``, ` detected in the compilation of "`, `\.$`},
	{dialect.Failed, `: [Cc]$`, "ommand line error D", `^\d{4}`},       // MSVC's driver
	{dialect.Failed, lineStart, "Compiler killed by signal ", `^\d+$`}, // sccache
	{dialect.Failed, lineStart, "Missing compiler exit status!", `^$`},

	// Cray's own compilers, as in "ftn-113 crayftn: ERROR MAIN, File = k.f90".
	{dialect.Failed, crayMessage, ": ERROR", `^($| )`},
	{dialect.Failed, crayMessage, ": INTERNAL", `^($| )`},
	{dialect.Failed, crayMessage, ": LIMIT", `^($| )`},

	// NVHPC, which was PGI. Its messages are informative, warnings, severe or fatal.
	{dialect.Failed, `\bNV$`, "C++-S-", `^\d`},
	{dialect.Failed, `\bNV$`, "C++-F-", `^\d`},
	{dialect.Failed, ``, "NVFORTRAN-", `^[SF]-\d`},
	{dialect.Failed, wordStart, "NVC-S-", `^\d`},
	{dialect.Failed, wordStart, "NVC-F-", `^\d`},
	{dialect.Failed, nvhpcDriver, "-Fatal-", ``},
	{dialect.Failed, nvhpcDriver, "-Error-", ``},
	{dialect.Failed, `\b(NV|PG)\S+/`, ": compilation ", `^(aborted|completed with severe errors)`},

	// Build tools.
	{dialect.Failed, `make|scons$`, ": *** ", ``},
	{dialect.Failed, lineStart, "FAILED:", `^$|^ +[^ ;]`},
	{dialect.Failed, ``, "ninja: build stopped", ``},
	{dialect.Failed, ``, "Build did NOT complete successfully", ``}, // Bazel
	{dialect.Failed, lineStart, "ERROR: ", `^\S*BUILD(\.bazel)?:\d+:\d+: |^build interrupted`},
	{dialect.Failed, lineStart, "Server terminated abruptly", ``},
	{dialect.Failed, `Target [@/]\S+$`, " failed to build", `^$`},
	{dialect.Failed, lineStart, "Build FAILED.", `^$`},         // MSBuild
	{dialect.Failed, ``, "===== Build: ", `, [1-9]\d* failed`}, // Visual Studio
	{dialect.Failed, ``, "===== Rebuild All: ", `, [1-9]\d* failed`},

	// What a shell, or nvcc, says of a program that a signal ended.
	{dialect.Failed, shellStart, "Killed", shellEnd},
	{dialect.Failed, shellStart, "Segmentation fault", shellEnd},
	{dialect.Failed, shellStart, "Bus error", shellEnd},
	{dialect.Failed, shellStart, "Illegal instruction", shellEnd},
	{dialect.Failed, shellStart, "Floating point exception", shellEnd},
	{dialect.Failed, shellStart, "Aborted", shellEnd},
	{dialect.Failed, lineStart, "zsh: killed", `^  `},
	{dialect.Failed, lineStart, "zsh: segmentation fault", `^ `},
	{dialect.Failed, `^$`, "Terminated", `^(: 15)?$`}, // scripts also end their own helpers, and then more follows

	// Jobs that were ended.
	{dialect.Failed, `\*\*\* (JOB|STEP) `, " CANCELLED AT ", ``}, // Slurm
	{dialect.Failed, ``, "srun: Job step aborted", ``},
	{dialect.Failed, ``, "PBS: job killed", ``},
	{dialect.Failed, ``, "##[error]", `^(Process completed with exit code|The operation was canceled|The runner has received a shutdown|The action .* timed out)`}, // GitHub
	{dialect.Failed, lineStart, "Error: ", `^(Process completed with exit code \d+|The operation was canceled|The action .* timed out.*)\.$`},                      // as its page shows them
	{dialect.Failed, ``, "The runner has received a shutdown signal", ``},
	{dialect.Failed, `[Tt]he job.*$`, " exceeded the maximum ", `^(execution time|time limit)`},              // GitHub, Travis
	{dialect.Failed, ``, "No output has been received in the last ", ``},                                     // Travis
	{dialect.Failed, ``, "ERROR: Job failed", ``},                                                            // GitLab
	{dialect.Failed, ``, "step_script could not run to completion", ``},                                      // GitLab
	{dialect.Failed, lineStart, "The command ", `^".*" (failed and )?exited with [1-9]\d*(\.$| during )`},    // Travis
	{dialect.Failed, lineStart, "Done. Your build exited with ", `^[1-9]`},                                   // Travis
	{dialect.Failed, `\b(Bash|PowerShell|Cmd\.exe)$`, " exited with code '", `^[1-9-]\d*'\.$`},               // Azure
	{dialect.Failed, lineStart, "Too long with no output", ``},                                               // CircleCI
	{dialect.Failed, lineStart, "Exited with code exit status ", `^[1-9]`},                                   // CircleCI
	{dialect.Failed, `ERROR: (failed to build: )?$`, "failed to solve: ", ``},                                // Docker
	{dialect.Failed, lineStart, "Finished: ", `^(ABORTED|FAILURE)$`},                                         // Jenkins
	{dialect.Failed, `(^|\s|# )$`, "Received cancellation signal, interrupting", `^$`},                       // Buildkite
	{dialect.Failed, ``, "Error: The command ", `^(was interrupted by a signal|exited with status -?[1-9])`}, // Buildkite

	// Spills that are told in a form that is not read.
	{dialect.ForeignSpill, `SIMD\d+ allocated \d+$`, " regs and spilled around ", `^\d`}, // Intel's graphics compiler
	{dialect.ForeignSpill, `launch_bounds\(.*\)\].$`, " and spills registers", ``},       // cuda-oxide

	// Output that was dropped.
	{dialect.Clipped, ``, "Job's log exceeded limit of", `\.$`},                                // GitLab
	{dialect.Clipped, ``, "[output clipped, log limit", ` reached\]$`},                         // Docker
	{dialect.Clipped, ``, "exceeds maximum size of --experimental_ui_max_stdouterr_bytes", ``}, // Bazel
	{dialect.Clipped, ``, "The job exceeded the maximum log length", ``},                       // Travis
}

const (
	lineStart   = `(^|[:)\]|>] )$` // or the end of a prefix that is not known
	wordStart   = `(^|\s)$`
	nvhpcDriver = `\b(nvc|nvc\+\+|nvfortran|pgcc|pgc\+\+|pgfortran|pgf90)$`
	crayMessage = `\b(ftn|CC|cc)-\d+ [\w+]+$`
	// A script's shell adds its line and the process number before, and the command after.
	shellStart = lineStart + `|: +\d+ $`
	shellEnd   = `^(: \d+)?( +\(core dumped\))?($|  )|^(: \d+)? +\(core dumped\) `
)

func signCues() []string {
	var cues []string
	for _, s := range signs {
		cues = append(cues, s.cue)
	}
	return cues
}

type signPatterns struct{ before, after *regexp.Regexp }

// patterns are compiled only once a line has a cue, which few logs do.
var patterns = sync.OnceValue(func() []signPatterns {
	var all []signPatterns
	for _, s := range signs {
		all = append(all, signPatterns{regexp.MustCompile(s.before), regexp.MustCompile(s.after)})
	}
	return all
})

// quotedLocation matches how NVHPC starts a message. Its quotes do not make that source text.
var quotedLocation = regexp.MustCompile(`^"[^"]+", line \d+`)

// namesCode matches a sign that is about a source file or an object, or comes from NVIDIA's tools.
var namesCode = regexp.MustCompile(`\w\.(c|cc|cpp|cxx|cu|cuh|h|hip|hpp|[fF]90)(:\d+:\d+|\(\d+[,\d]*\)): |(FAILED: |\*\*\* \[).*\.(o|obj)\b|(ptxas|nvlink|nvcc) (error|fatal)|\b(ftn|CC)-\d+ |sccache: |line error D`)

// A signReader makes a gap of each line that has a sign.
type signReader struct{ *dialect.Findings }

func newSignReader(f *dialect.Findings) dialect.Reader { return signReader{f} }

func (r signReader) Take(line dialect.Line) bool {
	for i, s := range signs {
		before, after, found := bytes.Cut(line.Text, []byte(s.cue))
		if !found {
			continue
		}
		before = logline.TrimPrefixes(before)
		if at := quotedLocation.FindIndex(before); at != nil {
			before = before[at[1]:]
		}
		isSpill := s.kind == dialect.ForeignSpill
		if logline.IsSourceText(before) || logline.IsQuoted(before) && !isSpill {
			continue
		}
		if p := patterns()[i]; p.before.Match(before) && p.after.Match(after) {
			r.Gaps.Quote(s.kind, line.Number, line.Text)
			r.Seen = r.Seen || isSpill
			r.Compiles = r.Compiles || namesCode.Match(line.Text)
			break
		}
	}
	return false
}
