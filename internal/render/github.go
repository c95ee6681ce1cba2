package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/finding"
)

// mostAnnotations is how many of each level GitHub shows for one step.
const mostAnnotations = 10

var (
	commandData     = strings.NewReplacer("%", "%25")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub writes workflow commands that annotate the worst notices.
func (j *Judged) GitHub(w io.Writer) error {
	lines := map[string][]string{}
	add := func(command, title, source, text string, more ...string) {
		properties := "title=" + commandProperty.Replace(Text(brief(title)))
		if file, line := splitSource(source); line > 0 && len(lines[command]) <= mostAnnotations {
			properties = fmt.Sprintf("file=%s,line=%d,%s", commandProperty.Replace(Text(j.locate(file))), line, properties)
		}
		data := commandData.Replace(Text(text))
		for _, line := range more {
			data += "%0A" + commandData.Replace(Text(line))
		}
		lines[command] = append(lines[command], fmt.Sprintf("::%s %s::%s\n", command, properties, data))
	}
	early := min(len(j.Gaps), mostAnnotations/3) // so that neither gaps nor failures crowd the other out
	for _, gap := range j.Gaps[:early] {
		add("error", "Missing evidence", "", gapText(gap))
	}
	annotated := map[*Card]bool{} // GitHub shows few, so a kernel gets one, for its worst rule
	for _, n := range j.notices(finding.Warning) {
		if n.card != nil && annotated[n.card] {
			continue
		}
		annotated[n.card] = true
		if command := n.severity(); len(lines[command]) < mostAnnotations {
			add(command, n.heading(), n.source, brief(n.title)+": "+brief(n.text), n.nextSteps()...)
		} else {
			lines[command] = append(lines[command], "") // it is only counted
		}
	}
	for _, gap := range j.Gaps[early:] {
		add("error", "Missing evidence", "", gapText(gap))
	}
	for _, warning := range j.Warnings {
		add("warning", "spillstat "+j.Command(), "", warning)
	}

	out := bufio.NewWriter(w)
	for _, command := range []string{"error", "warning"} {
		all := lines[command]
		if len(all) > mostAnnotations {
			const shown = mostAnnotations - 1
			all = append(all[:shown], fmt.Sprintf("::%s title=spillstat %s::and %d more; see the step's summary\n", command, j.Command(), len(all)-shown))
		}
		fmt.Fprint(out, strings.Join(all, ""))
	}
	return out.Flush()
}
