package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

type kernelChangeJSON struct {
	Kind      diff.Kind       `json:"kind"`
	Name      string          `json:"name"`
	BaseName  *string         `json:"base_name"`
	Demangled string          `json:"demangled"`
	Target    *string         `json:"target"`
	Source    *string         `json:"source"`
	Variant   string          `json:"variant,omitempty"`
	Count     int             `json:"count"`
	Fails     bool            `json:"fails"`
	Effects   []effectJSON    `json:"effects"`
	Moved     []string        `json:"moved"`
	Code      bool            `json:"code_changed,omitzero"`
	Base      json.RawMessage `json:"base"`
	Head      json.RawMessage `json:"head"`
	Rule      *ruleJSON       `json:"rule"`
	cardJSON
}

type effectJSON struct {
	Harm   diff.Harm `json:"harm"`
	Metric string    `json:"metric"`
	Worse  bool      `json:"worse"`
}

type ruleJSON struct {
	Rule   string `json:"rule"`
	Status string `json:"status"`
}

type totalJSON struct {
	Kernels int   `json:"kernels"`
	Before  int64 `json:"before"`
	After   int64 `json:"after"`
	Helped  int   `json:"helped"`
	Hurt    int   `json:"hurt"`

	BeforeIsLeast bool `json:"before_is_least,omitzero"`
	AfterIsLeast  bool `json:"after_is_least,omitzero"`
}

type testChangeJSON struct {
	Kind  diff.TestKind `json:"kind"`
	Name  string        `json:"name"`
	Tier  junit.Tier    `json:"tier"`
	Fails bool          `json:"fails"`
	Base  *junit.Test   `json:"base"`
	Head  *junit.Test   `json:"head"`
}

type timingChangeJSON struct {
	Kind  diff.Kind     `json:"kind"`
	Name  string        `json:"name"`
	Ratio float64       `json:"ratio"`
	Fails bool          `json:"fails"`
	Base  report.Timing `json:"base"`
	Head  report.Timing `json:"head"`
}

type moveJSON struct {
	What string  `json:"what"`
	Base *string `json:"base"`
	Head *string `json:"head"`
}

// DiffJSON writes the whole of a diff.
func DiffJSON(w io.Writer, d *gate.Diff) error {
	doc := jsondoc.New(w)
	doc.Field("verdict", d.Verdict.String())
	doc.Field("summary", diffSummary(d))
	DiffChangesJSON(doc, d)
	doc.Array("tests", len(d.Tests), func(i int) any {
		c := &d.Tests[i]
		return testChangeJSON{c.Kind, c.Test().Title(), c.Tier(), d.TestFails(c), c.Base, c.Head}
	})
	doc.Array("timings", len(d.Timings), func(i int) any {
		c := &d.Timings[i]
		return timingChangeJSON{c.Kind, c.Head.Name, min(c.Ratio(), 1e300), d.TimingFails(c), c.Base, c.Head}
	})
	doc.Array("moves", len(d.Moves), func(i int) any {
		m := d.Moves[i]
		return moveJSON{m.What, jsondoc.OrNull(m.Base), jsondoc.OrNull(m.Head)}
	})
	return doc.Close(d.Gaps, d.Warnings)
}

// DiffChangesJSON adds the field "changes" to a document. It is empty if d is nil.
func DiffChangesJSON(doc *jsondoc.Writer, d *gate.Diff) {
	var cards []*Card
	if d != nil {
		cards = DiffCards(d)
	}
	doc.Array("changes", len(cards), func(i int) any { return newKernelChangeJSON(cards[i]) })
}

func diffSummary(d *gate.Diff) map[string]any {
	totals, tests := map[string]totalJSON{}, map[diff.TestKind]int{"unchanged": d.TestsUnchanged}
	for _, t := range d.Totals {
		totals[t.Metric.String()] = totalJSON{t.Kernels, t.Before, t.After, t.Helped, t.Hurt, t.BeforeIsLeast, t.AfterIsLeast}
	}
	for _, kind := range diff.TestKinds() {
		tests[kind] = len(testsOf(d, kind))
	}
	slower := slowerTimings(d)
	summary := map[string]any{
		"unchanged": d.Unchanged, "partial": d.Partial, "totals": totals, "tests": tests,
		"timings": map[diff.Kind]int{diff.Regressed: slower, diff.Improved: len(d.Timings) - slower, "unchanged": d.TimingsUnchanged},
	}
	for _, kind := range diff.Kinds() {
		summary[string(kind)] = d.Count(kind)
	}
	return summary
}

func newKernelChangeJSON(card *Card) kernelChangeJSON {
	d, c, k := card.diff, card.Change, card.Kernel
	j := kernelChangeJSON{
		Kind: c.Kind, Name: k.Name, Demangled: d.Enums.Full(k.Name), Target: jsondoc.OrNull(c.Target()), Source: jsondoc.OrNull(card.source()),
		Variant: k.Variant, Count: c.Count, Fails: d.Fails(c), Effects: []effectJSON{}, Moved: []string{}, Base: figuresJSON(c.Base), Head: figuresJSON(c.Head),
		Code: c.CodeChanged, cardJSON: card.json(),
	}
	if c.Base != nil {
		j.BaseName = &c.Base.Name
	}
	for _, e := range c.Effects {
		j.Effects = append(j.Effects, effectJSON{e.Harm, e.Metric.String(), e.Worse})
	}
	for _, m := range c.Moved {
		j.Moved = append(j.Moved, m.String())
	}
	if f := d.Broken[c.Head]; f != nil {
		j.Rule = &ruleJSON{f.Rule.String(), f.Status.String()}
	}
	return j
}

// figuresJSON keeps the order of the metric table, which a map would not.
func figuresJSON(k *metrics.Kernel) json.RawMessage {
	if k == nil {
		return nil
	}
	out := bytes.NewBufferString("{")
	for _, m := range metrics.All() {
		out.WriteString(`"` + m.String() + `":` + cmp.Or(csvFigure(k, m), "null") + ",")
	}
	out.WriteString(`"occupancy_estimated":`)
	if k.OccupancyEstimated {
		return append(out.Bytes(), "true}"...)
	}
	return append(out.Bytes(), "false}"...)
}
