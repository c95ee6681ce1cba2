package render

import (
	"bufio"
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
	switch unshown := r.Unshown(); {
	case r.Interrupted != nil:
		text += "; interrupted by " + *r.Interrupted
	case r.ExitCode == 2 && len(unshown) > 0:
		text += "; not shown: " + strings.Join(unshown, ", ")
	case r.ExitCode == 2:
		text += "; no GPU runtime was identified"
	}
	return text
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
