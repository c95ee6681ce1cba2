package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/repo/provenance"
)

// Contains writes whether a build has a fix. The gaps say why that is unknown.
func Contains(w io.Writer, r *provenance.Result, style Style) error {
	var out strings.Builder
	out.WriteString(map[rule.Status]string{
		rule.Pass: style.paint(Good, "YES"), rule.Fail: style.paint(Bad, "NO"), rule.Unknown: style.paint(Doubt, "CANNOT TELL"),
	}[r.Verdict])
	if r.Commit != "" {
		fmt.Fprintf(&out, "  %.12s  %s", r.Commit, Text(r.Subject))
	}
	out.WriteString("\n")
	for _, f := range r.Findings {
		line := fmt.Sprintf("%s: %s", f.How, f.Reason)
		if len(r.Findings) > 1 {
			line = fmt.Sprintf("from %.12s, %s", f.Source, line)
		} else if f.How == provenance.Unknown {
			continue
		}
		fmt.Fprintf(&out, "  %s\n", Text(line))
	}
	for _, p := range r.Redundant {
		fmt.Fprintf(&out, "redundant: patch %s is in %s already, as %.12s\n", Text(p.Patch), Text(cmp.Or(p.Submodule, "the checkout")), p.Commit)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// ContainsJSON writes the same as a document.
func ContainsJSON(w io.Writer, r *provenance.Result) error {
	type finding struct {
		How       provenance.How `json:"how"`
		Source    string         `json:"source"`
		Submodule *string        `json:"submodule"`
		By        *string        `json:"by"`
		Reason    string         `json:"reason"`
	}
	type redundant struct {
		Patch     string  `json:"patch"`
		Submodule *string `json:"submodule"`
		Commit    string  `json:"commit"`
	}
	doc := jsondoc.New(w)
	doc.Field("verdict", map[rule.Status]string{rule.Pass: "yes", rule.Fail: "no", rule.Unknown: "unknown"}[r.Verdict])
	doc.Field("commit", jsondoc.OrNull(r.Commit))
	doc.Field("subject", jsondoc.OrNull(r.Subject))
	doc.Array("findings", len(r.Findings), func(i int) any {
		f := r.Findings[i]
		return finding{f.How, f.Source, jsondoc.OrNull(f.Submodule), jsondoc.OrNull(f.By), f.Reason}
	})
	doc.Array("redundant", len(r.Redundant), func(i int) any {
		p := r.Redundant[i]
		return redundant{p.Patch, jsondoc.OrNull(p.Submodule), p.Commit}
	})
	return doc.Close(r.Gaps, r.Warnings)
}
