package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
)

func validationVerdict(r *patchverdict.Report) string {
	var parts []string
	for _, severity := range []patchverdict.Severity{patchverdict.Blocker, patchverdict.ShouldFix, patchverdict.Note} {
		n := len(slices.DeleteFunc(slices.Clone(r.Findings), func(f patchverdict.Finding) bool { return f.Severity != severity }))
		if n > 0 {
			parts = append(parts, phrase.Count(n, strings.Replace(string(severity), "should-fix", "{thing|things} to fix", 1)))
		}
	}
	text := strings.Join(parts, ", ")
	if parts == nil {
		text = "no finding"
	}
	switch {
	case r.Interrupted != nil:
		text += "; interrupted by " + *r.Interrupted
	case r.ExitCode == 2:
		text += passedAndMissing(r)
	}
	return text
}

// stageWords says, for each stage, what it shows if it passes and what is missing if it does not.
var stageWords = map[string]struct{ passed, missing string }{
	patchverdict.Merge:       {"the merge", "a patch that applies"},
	patchverdict.GPUClaim:    {"", "an idle GPU"},
	patchverdict.Runtime:     {"the build", "a build on a host with a GPU runtime"},
	patchverdict.TestPolicy:  {"", "a run of the base's tests on the patch"},
	patchverdict.Baseline:    {"", "a whole run of the base"},
	patchverdict.Correctness: {"the tests", "a run in which the tests pass"},
	patchverdict.Grid:        {"the extra cases", "a run in which the extra cases pass"},
	patchverdict.Receipt:     {"the launch of kernels", "a kernel seen to launch on a GPU"},
	patchverdict.Spills:      {"the check of spills", "a comparison of spills"},
	patchverdict.Perf:        {"the timings", "a second timing of the slower cases"},
}

// passedAndMissing tells the reader of an inconclusive run how far it got.
func passedAndMissing(r *patchverdict.Report) string {
	var passed, missing []string
	for _, name := range patchverdict.Order {
		s, words := r.Stages[name], stageWords[name]
		if name == patchverdict.Correctness && s.Run != nil {
			words.passed = phrase.Count(s.Stats.Executed, "test")
		}
		if s.Status == patchverdict.Pass && words.passed != "" {
			passed = append(passed, words.passed)
		} else if s.Status != patchverdict.Pass && s.Required {
			missing = append(missing, words.missing)
		}
	}
	if r.Stages[patchverdict.Merge].Status != patchverdict.Pass {
		missing = missing[:1] // nothing else could be tried
	}
	return "; passed: " + cmp.Or(strings.Join(passed, ", "), "nothing") + "; missing: " + cmp.Or(strings.Join(missing, ", "), "a GPU runtime")
}

// Validation writes the stages, the coverage, the findings, and last the verdict.
func Validation(w io.Writer, r *patchverdict.Report, style Style) error {
	out := bufio.NewWriter(w)
	for _, name := range patchverdict.Order {
		s := r.Stages[name]
		colour := map[patchverdict.Status]string{patchverdict.Pass: green, patchverdict.Fail: red, patchverdict.Skip: yellow}[s.Status]
		fmt.Fprintf(out, "%s  %-22s  %s\n", style.paint(colour, string(s.Status)), name, Text(brief(s.Note)))
	}
	if len(r.Coverage) > 0 {
		fmt.Fprintln(out)
	}
	for _, arch := range slices.Sorted(maps.Keys(r.Coverage)) {
		fmt.Fprintf(out, "%-8s  %-12s  %s\n", Text(arch), r.Coverage[arch], Text(r.CoverageBasis[arch]))
	}
	if len(r.Findings) > 0 {
		fmt.Fprintln(out)
	}
	for _, f := range r.Findings[:min(len(r.Findings), mostRed)] {
		colour := map[patchverdict.Severity]string{patchverdict.Blocker: red, patchverdict.ShouldFix: yellow}[f.Severity]
		fmt.Fprintf(out, "%s  %s\n", style.paint(colour, string(f.Severity)), Text(brief(f.Detail)))
	}
	andMore(out, "and %d more\n", len(r.Findings)-mostRed)
	fmt.Fprintf(out, "\n%s %s\n", style.paint([]string{green, red, yellow}[r.ExitCode], r.Verdict+":"), validationVerdict(r))
	return out.Flush()
}

// ValidationMarkdown writes a validation as a comment for a pull request.
func ValidationMarkdown(w io.Writer, r *patchverdict.Report) error {
	arches := slices.Sorted(maps.Keys(r.Coverage))
	return writeComment(w, func(c *comment) {
		c.opening(r.Verdict, validationVerdict(r), nil, nil)
		c.section("Findings", len(r.Findings), false, func(i int) {
			fmt.Fprintf(c, "- **%s**: %s\n", r.Findings[i].Severity, markdownText(brief(r.Findings[i].Detail)))
		})
		c.section("Architectures", len(arches), false, func(i int) { c.item(arches[i], r.Coverage[arches[i]]+"; "+r.CoverageBasis[arches[i]]) })
		fmt.Fprint(c, "\n| Stage | Status | Note |\n|---|---|---|\n")
		for _, name := range patchverdict.Order {
			fmt.Fprintf(c, "| `%s` | %s | %s |\n", name, r.Stages[name].Status, markdownText(brief(r.Stages[name].Note)))
		}
	})
}
