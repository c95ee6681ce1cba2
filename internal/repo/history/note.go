package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A note has one line for each part: [report.Report.Line], with the fields of a header in front. So
// the notes of two clones merge by taking the lines of both, as git notes merge -s cat_sort_uniq
// does; of two lines for one part, the later holds, unless they may be of two jobs. By the tabs in a
// line, a reader of many notes can skip the kernels that it has seen.

// version is that of the lines that this release writes.
const version = 1

type header struct {
	Version  int       `json:"history"`
	Part     string    `json:"part"`
	Job      string    `json:"job,omitempty"`
	Recorded time.Time `json:"recorded"`
	Dirty    bool      `json:"dirty,omitempty"`
	Replaces time.Time `json:"replaces,omitzero"`
}

// A line is a part, not yet decoded.
type line struct {
	header
	number int
	text   []byte
}

// part returns the line's part, given its report.
func (l line) part(r *report.Report) Part {
	return Part{Key: Key{l.Part, l.Job}, Recorded: l.Recorded, Dirty: l.Dirty, Report: r}
}

func readReport(text []byte) (*report.Report, error) { return report.Read(bytes.NewReader(text), "") }

// succeedsAll reports whether p may take the place of all the lines. A damaged line is no loss.
func (p Part) succeedsAll(lines []line, decode func(text []byte) (*report.Report, error)) bool {
	return !slices.ContainsFunc(lines, func(l line) bool {
		r, err := decode(l.text)
		return err == nil && !p.succeeds(l.part(r))
	})
}

func encode(p Part) ([]byte, error) {
	head, headErr := jsondoc.Marshal(header{version, p.Name, p.Job, p.Recorded.UTC(), p.Dirty, p.replaces.UTC()})
	body, bodyErr := p.Line()
	if err := cmp.Or(headErr, bodyErr); err != nil {
		return nil, err
	}
	return slices.Concat(head[:len(head)-1], []byte(","), body[1:]), nil // one object
}

// opening returns a line's text up to its first kernel, with the given kernels and nothing after them.
func opening(text []byte, kernels [][]byte) []byte {
	head, _, _ := bytes.Cut(text, []byte("\t"))
	return slices.Concat(head, []byte("\t"), bytes.Join(kernels, []byte(",\t")), []byte("]}"))
}

// linesByPart returns the lines of each part, first the one that holds, and those that this release
// cannot read. It drops a line that was replaced, which a merge of notes can bring back.
func linesByPart(note []byte) (lines map[Key][]line, foreign []line) {
	lines = map[Key][]line{}
	number := 0
	for text := range bytes.Lines(note) {
		number++
		l := line{number: number, text: bytes.TrimSpace(text)}
		if len(l.text) == 0 {
			continue
		}
		if err := json.Unmarshal(opening(l.text, nil), &l.header); err != nil || l.Version != version {
			_ = json.Unmarshal(l.text, &l.header) // a later version may be laid out in another way
			foreign = append(foreign, l)
			continue
		}
		key := Key{l.Part, l.Job}
		lines[key] = append(lines[key], l)
	}
	for key, all := range lines {
		slices.SortFunc(all, func(a, b line) int { return cmp.Or(b.Recorded.Compare(a.Recorded), bytes.Compare(b.text, a.text)) })
		replaced := all[0].Replaces
		rivals := slices.DeleteFunc(all[1:], func(l line) bool { return !replaced.IsZero() && !l.Recorded.After(replaced) })
		lines[key] = all[:1+len(rivals)]
	}
	return lines, foreign
}

// Parse reads the note of a commit. An error is a [metrics.Gap].
func Parse(note []byte, commit string) (Record, error) {
	return parse(note, commit, readReport)
}

func parse(note []byte, commit string, decode func(text []byte) (*report.Report, error)) (rec Record, _ error) {
	gap := metrics.Gap{Input: "the note of " + phrase.Commit(commit), Cure: "run git notes --ref spillstat remove " + phrase.Commit(commit) + ", and record the commit again"}
	lines, foreign := linesByPart(note)
	if len(foreign) > 0 {
		gap.Line, gap.Cause = foreign[0].number, "this is no recorded report"
		if foreign[0].Version > version {
			gap.Cause, gap.Cure = fmt.Sprintf("it has version %d, and this release reads %d", foreign[0].Version, version), "upgrade spillstat"
		}
		return nil, gap
	}
	for _, key := range slices.SortedFunc(maps.Keys(lines), Key.Compare) {
		l := lines[key][0]
		r, err := decode(l.text)
		if err != nil {
			cause, _ := errors.AsType[metrics.Gap](err)
			gap.Line, gap.Cause = l.number, cmp.Or(cause.Cause, err.Error())
			return nil, gap
		}
		p := l.part(r)
		p.contested = !p.succeedsAll(lines[key][1:], decode)
		rec = append(rec, p)
	}
	return rec, nil
}

// A kernelCache decodes the kernels and provenance of many lines, and each distinct kernel once.
type kernelCache map[string]*metrics.Kernel

// mostCached bounds the memory of a long history in which much changes.
const mostCached = 200_000

func (c kernelCache) decode(text []byte) (*report.Report, error) {
	pieces := bytes.Split(text, []byte("\t"))
	if len(pieces) < 2 || !bytes.HasSuffix(text, []byte("}")) || !bytes.HasPrefix(pieces[len(pieces)-1], []byte("]")) {
		return nil, errors.New("the report is cut short")
	}
	if len(c) > mostCached {
		clear(c)
	}
	pieces = pieces[1 : len(pieces)-1]
	kernels := make([]metrics.Kernel, len(pieces))
	var unseen [][]byte
	var places []int
	for i, piece := range pieces {
		piece = bytes.TrimSuffix(piece, []byte(","))
		if k := c[string(piece)]; k != nil {
			kernels[i] = *k
		} else {
			unseen = append(unseen, piece)
			places = append(places, i)
		}
	}
	r, err := report.Read(bytes.NewReader(opening(text, unseen)), "")
	if err != nil {
		return nil, err
	}
	if len(r.Kernels) != len(unseen) {
		return nil, errors.New("its kernels are not set apart by tabs")
	}
	for i, piece := range unseen {
		c[string(piece)] = &r.Kernels[i]
		kernels[places[i]] = r.Kernels[i]
	}
	r.Kernels = kernels
	return r, nil
}
