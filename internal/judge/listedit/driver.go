package listedit

import (
	"bytes"
	"cmp"
	"fmt"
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

	synced, err := ignorelist.Sync{Base: b.Entries(), Upstream: t.Entries(), Symmetric: true}.Into(o)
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
		merged, conflicts = withMarkers(synced, t)
		return merged, conflicts, nil
	}
	if len(synced.Conflicts) > 0 {
		return byLine, []string{name + ": merged by line only, since one side edited an entry that the other removed"}, byLineErr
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

// withMarkers puts both sides of each conflict in a plain list. A side is all its entries of that
// name, since a change of targets may have made several of one.
func withMarkers(s *ignorelist.Synced, theirs *ignorelist.List) (merged []byte, conflicts []string) {
	if len(s.Conflicts) == 0 {
		return s.List.Bytes(), nil
	}
	text, end := s.List.String(), "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n")+"\n")
	}

	ourEntries, theirEntries := ignorelist.ByName(s.List.Entries()), ignorelist.ByName(theirs.Entries())
	marked := map[string]bool{}
	for _, c := range s.Conflicts {
		e := &c.Fork
		if e.Name == "" {
			e = &c.Upstream
		}
		conflicts = append(conflicts, fmt.Sprintf("%s: %s has %s here and %s there", s.List.Name(), e.Readable(nil), termsOf(&c.Fork), termsOf(&c.Upstream)))
		name := e.NameKey()
		if marked[name] {
			continue
		}
		marked[name] = true

		block := "<<<<<<< ours\n"
		for _, ours := range ourEntries[name] {
			block += lines[ours.Line-1]
			lines[ours.Line-1] = ""
		}
		block += "=======\n"
		for _, entry := range theirEntries[name] {
			block += entry.String() + "\n"
		}
		block += ">>>>>>> theirs\n"
		if len(ourEntries[name]) == 0 {
			lines = append(lines, block)
		} else {
			lines[ourEntries[name][0].Line-1] = block
		}
	}
	return textenc.Sniff(s.List.Bytes()).Encode(strings.ReplaceAll(strings.Join(lines, ""), "\n", end)), conflicts
}

// termsOf words one side of a conflict.
func termsOf(e *ignorelist.Entry) string {
	if e.Name == "" {
		return "no entry"
	}
	return cmp.Or(Conditions(e), "no conditions")
}
