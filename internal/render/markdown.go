package render

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
)

// code returns s as a code span, inside which nothing is Markdown or HTML.
func code(s string) string {
	s = Text(s)
	fence := fenceFor(s, "`")
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// fenceFor lengthens a run of backticks until s does not hold it.
func fenceFor(s, fence string) string {
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;",
)

// listMarker is what would open a list, or draw a rule, at the start of a line.
var listMarker = regexp.MustCompile(`^ *(?:(\d+)([.)] )|([-+][- ]))`)

func markdownText(s string) string {
	return listMarker.ReplaceAllString(markdownEscaper.Replace(Text(s)), `$1\$2$3`)
}

// htmlText is for a summary element, inside which Markdown is not read.
func htmlText(s string) string {
	return strings.ReplaceAll(html.EscapeString(Text(brief(s))), "@", "@&#8203;")
}

// brief bounds a name or a message, so that no one of them fills a comment.
func brief(s string) string {
	const mostColumns = 400
	if len(s) <= mostColumns {
		return s
	}
	return cutMiddle(Text(s[:mostColumns]+s[max(len(s)-mostColumns, mostColumns):]), mostColumns)
}

// commentSize is the most characters in a comment on GitHub, less room for a heading that
// a workflow puts before it.
const commentSize = 65536 - 512

// A comment is Markdown for a pull request, whose lists show at most so many lines.
type comment struct {
	strings.Builder
	most int
	cut  int // lines
}

// writeComment calls fill with ever shorter lists until the result fits.
func writeComment(w io.Writer, fill func(*comment)) error {
	var c comment
	for most := 1024; most == 1024 || c.Len() > commentSize && most > 0; most = most * 3 / 4 {
		c = comment{most: most}
		fill(&c)
		if c.cut > 0 {
			fmt.Fprintf(&c, "\n_Cut to fit a comment: %s. The JSON and HTML outputs have everything._\n", phrase.Count(c.cut, "line"))
		}
	}
	_, err := io.WriteString(w, c.String())
	return err
}

// list writes the first of n items. A minor list gives up its lines sooner.
func (c *comment) list(n int, minor bool, item func(i int)) {
	shown := min(n, c.most)
	if minor {
		shown = min(n, c.most/4)
	}
	for i := 0; i < shown && c.Len() <= commentSize; i++ {
		item(i)
	}
	c.cut += n - shown
	andMore(c, "- and %d more\n", n-shown)
}

// section writes a list under a heading, folded if it is minor.
func (c *comment) section(heading string, n int, minor bool, item func(i int)) {
	switch {
	case n == 0:
	case minor:
		c.folded("<b>"+htmlText(heading)+"</b>", func() { c.list(n, true, item) })
	default:
		fmt.Fprintf(c, "\n**%s**\n\n", markdownText(heading))
		c.list(n, false, item)
	}
}

// folded takes its summary as HTML.
func (c *comment) folded(summary string, body func()) {
	fmt.Fprintf(c, "\n<details><summary>%s</summary>\n\n", summary)
	body()
	fmt.Fprint(c, "\n</details>\n\n")
}

func (c *comment) item(name, text string) {
	fmt.Fprintf(c, "- %s: %s\n", code(brief(name)), markdownText(brief(text)))
}

// opening writes the verdict, and what qualifies it.
func (c *comment) opening(word, rest string, gaps []metrics.Gap, warnings []string) {
	fmt.Fprintf(c, "### %s: %s\n", word, markdownText(brief(rest)))
	c.section("Missing evidence", len(gaps), false, func(i int) { fmt.Fprintf(c, "- %s\n", markdownText(brief(gapText(gaps[i])))) })
	c.section("Warnings", len(warnings), false, func(i int) { fmt.Fprintf(c, "- %s\n", markdownText(brief(warnings[i]))) })
}

func gapText(gap metrics.Gap) string {
	if gap.Cure == "" {
		return gap.Error()
	}
	return gap.Error() + " (" + gap.Cure + ")"
}
