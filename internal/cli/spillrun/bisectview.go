//go:build linux

package spillrun

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/run/bisect"
)

// writeBisect writes the commit or the candidates, the skips, and then the diff against the good commit.
func writeBisect(w io.Writer, res *bisect.Result, style render.Style) error {
	describe := func(c git.Summary) string {
		return render.Text(fmt.Sprintf("%s %s (%s, %s)", phrase.Commit(c.ID), c.Subject, c.Author, c.Date.Format(time.DateOnly)))
	}
	var text strings.Builder
	switch {
	case res.Commit != nil:
		fmt.Fprintln(&text, "The first bad commit is", describe(*res.Commit))
	case res.Candidates != nil:
		fmt.Fprintln(&text, "The first bad commit is one of these:")
	default:
		return nil
	}
	for _, c := range res.Candidates {
		fmt.Fprintln(&text, " ", describe(c))
	}
	fmt.Fprintf(&text, "%s, and %s taken from history\n", phrase.Count(res.Built, "build"), phrase.Count(res.Recorded, "commit"))
	for _, skip := range res.Skipped {
		fmt.Fprintf(&text, "skipped %s: %s\n", phrase.Commit(skip.ID), render.Text(skip.Why))
	}
	if _, err := fmt.Fprintln(w, text.String()); err != nil {
		return err
	}
	j := render.Judged{Result: finding.OfDiff(res.Diff, finding.Options{Advised: finding.MostShown})}
	return j.Changes(false).Text(w, style)
}

// writeBisectJSON writes the document of docs/schema/bisect.schema.json.
func writeBisectJSON(w io.Writer, res *bisect.Result) error {
	found := jsondoc.OrZero(res.Commit)
	reasons := map[string]string{}
	for _, skip := range res.Skipped {
		reasons[skip.ID] = skip.Why
	}
	doc := jsondoc.New(w)
	doc.Field("commit", jsondoc.OrNull(found.ID))
	doc.Field("subject", jsondoc.OrNull(found.Subject))
	doc.Field("author", jsondoc.OrNull(found.Author))
	doc.Array("candidates", len(res.Candidates), func(i int) any { return res.Candidates[i].ID })
	if res.Diff == nil {
		render.ChangesField(doc, nil, nil)
	} else {
		render.ChangesField(doc, finding.OfDiff(res.Diff, finding.Options{Advised: math.MaxInt}).Findings, res.Diff.Enums)
	}
	doc.Array("skipped", len(res.Skipped), func(i int) any { return res.Skipped[i].ID })
	doc.Field("skip_reasons", reasons)
	doc.Field("builds", res.Built)
	doc.Field("recorded", res.Recorded)
	return doc.Close(res.Gaps, res.Warnings)
}
