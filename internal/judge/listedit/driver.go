package listedit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/repo/git"
)

// MergeFiles merges three versions of a list for git: entries as a sync does, and
// the rest, such as a script's code, by line. It returns the merged file and what
// conflicts in it, which is between conflict markers.
func MergeFiles(base, ours, theirs []byte, name string, options ignorelist.Options) (merged []byte, conflicts []string, err error) {
	parse := func(data []byte) (*ignorelist.List, error) { return options.Parse(bytes.NewReader(data), name) }
	byLine, clean, byLineErr := git.MergeText(base, ours, theirs)
	b, baseErr := parse(base)
	o, oursErr := parse(ours)
	t, theirsErr := parse(theirs)
	if err := cmp.Or(baseErr, oursErr, theirsErr); err != nil {
		return byLine, []string{"merged by line only, so check the result: " + err.Error()}, byLineErr
	} else if o.IsScript() != t.IsScript() {
		return byLine, []string{name + ": merged by line only, since just one side is a script"}, byLineErr
	}

	synced, err := ignorelist.Sync{Base: b.Entries(), Upstream: t.Entries()}.Into(o)
	if err != nil {
		return nil, nil, err
	}
	if synced.List, err = synced.List.WithCommentsOf(t, b); err != nil {
		return nil, nil, err
	}
	if len(t.Warnings()) > len(b.Warnings()) {
		return byLine, append(gate.ListWarnings(t), name+": merged by line only, because the other side lacks a comma"), byLineErr
	}
	// Where a merge by line comes to the same entries, it has their comments too.
	if list, err := parse(byLine); clean && err == nil && len(synced.Conflicts) == 0 && slices.Equal(sortedLines(list), sortedLines(synced.List)) {
		return byLine, nil, nil
	}
	if !o.IsScript() {
		merged, conflicts = withMarkers(synced)
		return merged, conflicts, nil
	}

	if b, err = b.WithSetOf(synced.List); err != nil {
		return nil, nil, err
	}
	if t, err = t.WithSetOf(synced.List); err != nil {
		return nil, nil, err
	}
	if merged, clean, err = git.MergeText(b.Bytes(), synced.List.Bytes(), t.Bytes()); !clean {
		conflicts = []string{name + ": the script's code conflicts"}
	}
	return merged, conflicts, err
}

func sortedLines(l *ignorelist.List) (lines []string) {
	for _, e := range l.Entries() {
		lines = append(lines, e.Key()+Conditions(&e))
	}
	slices.Sort(lines)
	return lines
}

// withMarkers puts both sides of each conflict in a plain list.
func withMarkers(s *ignorelist.Synced) (merged []byte, conflicts []string) {
	if len(s.Conflicts) == 0 {
		return s.List.Bytes(), nil
	}
	lines := strings.SplitAfter(s.List.String(), "\n")
	lineOf := map[string]int{}
	for _, e := range slices.Backward(s.List.Entries()) {
		lineOf[e.Key()] = min(e.Line, len(lines)) - 1
	}
	for _, c := range s.Conflicts {
		line, end := &lines[lineOf[c.Fork.Key()]], "\n"
		if strings.HasSuffix(*line, "\r\n") {
			end = "\r\n"
		}
		*line = strings.Join([]string{"<<<<<<< ours", strings.TrimRight(*line, "\r\n"), "=======", c.Upstream.String(), ">>>>>>> theirs", ""}, end)
		conflicts = append(conflicts, s.List.Name()+": "+c.Fork.Readable(nil)+" has "+cmp.Or(Conditions(&c.Fork), "no conditions")+
			" here and "+cmp.Or(Conditions(&c.Upstream), "no conditions")+" there")
	}
	return textenc.Sniff(s.List.Bytes()).Encode(strings.Join(lines, "")), conflicts
}
