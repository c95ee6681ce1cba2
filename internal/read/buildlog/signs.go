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

// signs is the table. No row applies to code or text that a compiler's warning quotes.
var signs = [...]sign{
	// Compilers and linkers.
	{dialect.Failed, `(^|: |\])(fatal )?$`, "error:", `^( |$)`},
	{dialect.Failed, ``, ": error ", `^[A-Z]+\d+:`}, // k.cpp(3): error C2065: ...
	{dialect.Failed, ``, ": fatal error ", `^[A-Z]+\d+:`},
	{dialect.Failed, ``, "LLVM ERROR:", ``},
	{dialect.Failed, ` $`, "error   :", ``}, // ptxas, nvlink and nvcc pad the word
	{dialect.Failed, ` $`, "fatal   :", ``},
	{dialect.Failed, ``, " error generated", `\.$`},
	{dialect.Failed, `^$|[^0]$|\d0$`, " errors generated", `\.$`},
	{dialect.Failed, ``, ` detected in the compilation of "`, `\.$`},

	// Build tools.
	{dialect.Failed, `make|scons$`, ": *** ", ``},
	{dialect.Failed, `^$`, "FAILED:", `^( |$)`},
	{dialect.Failed, ``, "ninja: build stopped", ``},

	// Output that was dropped.
	{dialect.Clipped, ``, "Job's log exceeded limit of", `\.$`},        // GitLab
	{dialect.Clipped, ``, "[output clipped, log limit", ` reached\]$`}, // Docker
}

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
		if p := patterns()[i]; !logline.IsQuoted(before) && p.before.Match(before) && p.after.Match(after) {
			r.Gaps.Quote(s.kind, line.Number, line.Text)
			break
		}
	}
	return false
}

func (signReader) Finish() {}
