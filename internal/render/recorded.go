package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/repo/history"
)

// Recorded says what was stored for a commit. replaced names the parts that it had before.
func Recorded(w io.Writer, commit string, parts history.Record, replaced []string) error {
	out := bufio.NewWriter(w)
	for _, p := range parts {
		text := phrase.Count(len(p.Kernels), "kernel")
		if p.Name != history.NoTarget && p.Name != history.OnlyTests {
			text += " for " + p.Name
		}
		if p.Job != "" {
			text += " in the job " + p.Job
		}
		if len(p.Tests) > 0 {
			text += " and " + phrase.Count(len(p.Tests), "test")
		}
		if slices.Contains(replaced, p.Name) {
			text += ", in place of the earlier record"
		}
		fmt.Fprintf(out, "%s: recorded %s\n", phrase.Commit(commit), Text(text))
	}
	return out.Flush()
}

// RecordedJSON is like Recorded.
func RecordedJSON(w io.Writer, commit string, parts history.Record, replaced, warnings []string) error {
	type partJSON struct {
		Part     string `json:"part"`
		Job      string `json:"job,omitempty"`
		Kernels  int    `json:"kernels"`
		Tests    int    `json:"tests"`
		Dirty    bool   `json:"dirty"`
		Replaced bool   `json:"replaced"`
	}
	doc := jsondoc.New(w)
	doc.Field("commit", commit)
	doc.Array("parts", len(parts), func(i int) any {
		p := parts[i]
		return partJSON{p.Name, p.Job, len(p.Kernels), len(p.Tests), p.Dirty, slices.Contains(replaced, p.Name)}
	})
	return doc.Close(nil, warnings)
}
