package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file writes a check or a diff as JSON.

type summaryJSON struct {
	Kernels  int `json:"kernels"`
	Passed   int `json:"passed"`
	Failed   int `json:"failed"`
	Ignored  int `json:"ignored"`
	Unknown  int `json:"unknown"`
	Spilling int `json:"spilling"`
}

type findingJSON struct {
	Name      string  `json:"name"`
	Demangled string  `json:"demangled"`
	Target    *string `json:"target"`
	Source    *string `json:"source"`
	Variant   string  `json:"variant,omitempty"`
	Rule      string  `json:"rule"`
	Value     *int    `json:"value"`
	AtLeast   *int    `json:"at_least"`
	AtMost    *int    `json:"at_most"`
	Limit     int     `json:"limit"`
	Status    string  `json:"status"`
	Ambiguous bool    `json:"ambiguous"`
	Count     int     `json:"count"`

	Basis    *string           `json:"basis"`
	Limiters []jsondoc.Limiter `json:"occupancy_limiters"`
	Entry    *entryUseJSON     `json:"entry"`
	Baseline *baselineJSON     `json:"baseline"`
	cardJSON
}

// A cardJSON is what a finding and a change say besides their figures.
type cardJSON struct {
	File     string          `json:"file,omitempty"`
	Advice   []advice.Advice `json:"advice,omitempty"`
	Accept   string          `json:"accept,omitempty"`
	Try      string          `json:"try,omitempty"`
	Pressure *pressureJSON   `json:"pressure,omitempty"`
}

func newCardJSON(f *finding.Finding) cardJSON {
	return cardJSON{gate.FileOf(f.Kernel), f.Advice, f.Accept.Line, f.Try, newPressureJSON(f.Pressure)}
}

// A baselineJSON is what the baseline has for a finding's kernel.
type baselineJSON struct {
	Name    string `json:"name"`
	Value   *int   `json:"value"`
	Excuses bool   `json:"excuses"`
}

type staleJSON struct {
	Name      string         `json:"name"`
	List      string         `json:"list"`
	Line      int            `json:"line"`
	Reason    gate.Staleness `json:"reason"`
	RenamedTo *string        `json:"renamed_to"`
}

// An entryUseJSON is the entry that excuses a finding, or comes close.
type entryUseJSON struct {
	List     string             `json:"list"`
	Line     int                `json:"line"`
	Obstacle *gate.ObstacleKind `json:"obstacle"`
}

// JSON writes the whole result.
func (j *Judged) JSON(w io.Writer) error {
	doc := jsondoc.New(w)
	doc.Field("verdict", j.Verdict.String())
	if j.Diff != nil {
		j.addDiffJSON(doc)
	} else {
		j.addCheckJSON(doc)
	}
	return doc.Close(j.Gaps, j.Warnings)
}

// byBreach returns the finding that holds each breach.
func (j *Judged) byBreach() map[*gate.Finding]*finding.Finding {
	holders := make(map[*gate.Finding]*finding.Finding, len(j.Findings))
	for _, f := range j.Findings {
		for _, b := range f.Breaches {
			holders[b] = f
		}
	}
	return holders
}

func (j *Judged) addCheckJSON(doc *jsondoc.Writer) {
	res, by := j.Check, j.Check.ByStatus
	doc.Field("summary", summaryJSON{res.Kernels, by[rule.Pass], by[rule.Fail], by[rule.Ignored], by[rule.Unknown], res.Spilling})
	holders := j.byBreach()
	doc.ParallelArray("findings", len(res.Findings), func(i int) any { return newFindingJSON(&res.Findings[i], holders[&res.Findings[i]], j.Enums) })
	doc.Array("stale", len(res.Stale), func(i int) any {
		u := res.Stale[i]
		return staleJSON{u.Name, u.List.Name(), u.Line, u.Staleness(), jsondoc.OrNull(u.RenamedTo)}
	})
}

func newFindingJSON(f *gate.Finding, holder *finding.Finding, enums *demangle.Enums) findingJSON {
	k := f.Kernel
	j := findingJSON{
		Name: k.Name, Demangled: holder.Signature(enums), Target: jsondoc.OrNull(k.Target), Source: jsondoc.OrNull(holder.Source), cardJSON: newCardJSON(holder),
		Variant: k.Variant, Rule: f.Rule.String(), Limit: f.Rule.Limit, Status: f.Status.String(), Ambiguous: f.Ambiguous(), Count: f.Count,
	}
	if least, most := f.Bounds(); least == most {
		j.Value = &least
	}
	least, most := f.Rule.Sum.Bounds(k)
	j.AtLeast = jsondoc.OrNull(least)
	if most != metrics.Unbounded {
		j.AtLeast, j.AtMost = &least, &most
	}
	if f.UpperBound() {
		j.Basis = new("upper_bound")
	} else if f.Estimated() {
		j.Basis = new("estimate")
	}
	j.Limiters = jsondoc.Limiters(k)
	if f.Before != nil {
		j.Baseline = &baselineJSON{Name: f.Before.Name, Excuses: f.InBaseline}
		if least, most := f.Rule.Bounds(f.Before); least == most {
			j.Baseline.Value = &least
		}
	}
	if u := f.ExcusedBy; u != nil {
		j.Entry = &entryUseJSON{u.List.Name(), u.Line, nil}
	} else if o := f.Obstacle; o != nil {
		j.Entry = &entryUseJSON{o.Use.List.Name(), o.Use.Line, &o.Kind}
	}
	return j
}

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
	How       diff.CodeChange `json:"code_change,omitempty"`
	Loops     []loopMoveJSON  `json:"loops,omitempty"`
	Base      json.RawMessage `json:"base"`
	Head      json.RawMessage `json:"head"`
	Rule      *ruleJSON       `json:"rule"`
	cardJSON
}

type effectJSON struct {
	Harm   diff.Harm `json:"harm"`
	Metric string    `json:"metric"`
	Worse  bool      `json:"worse"`

	Entry *entryUseJSON `json:"entry,omitempty"`
}

func newEffectJSON(e diff.Effect, pleas []gate.Plea) effectJSON {
	j := effectJSON{Harm: e.Harm, Metric: e.Metric.String(), Worse: e.Worse}
	for _, p := range pleas {
		if p.Effect != e {
			continue
		}
		j.Entry = &entryUseJSON{List: p.Use.List.Name(), Line: p.Use.Line}
		if p.Obstacle != nil {
			j.Entry.Obstacle = &p.Obstacle.Kind
		}
	}
	return j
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

func (j *Judged) addDiffJSON(doc *jsondoc.Writer) {
	d := j.Diff
	doc.Field("summary", diffSummaryJSON(d))
	ChangesField(doc, j.Findings, j.Enums)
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
}

// ChangesField adds the findings of a diff to a document, as "changes".
func ChangesField(doc *jsondoc.Writer, findings []*finding.Finding, enums *demangle.Enums) {
	doc.ParallelArray("changes", len(findings), func(i int) any { return newKernelChangeJSON(findings[i], enums) })
}

func diffSummaryJSON(d *gate.Diff) map[string]any {
	byKind := func(all []tally) map[string]any {
		counts := map[string]any{}
		for _, t := range all {
			counts[t.kind] = t.count
		}
		return counts
	}
	totals := map[string]totalJSON{}
	for _, t := range d.Totals {
		totals[t.Metric.String()] = totalJSON{t.Kernels, t.Before, t.After, t.Helped, t.Hurt, t.BeforeIsLeast, t.AfterIsLeast}
	}
	kernels, tests, timings := tallies(d)
	summary := byKind(kernels)
	maps.Copy(summary, map[string]any{"partial": d.Partial, "accepted": acceptedKernels(d), "mix_not_compared": d.Unmixed, "totals": totals, "tests": byKind(tests), "timings": byKind(timings)})
	if d.FromLogs {
		summary["from_logs"] = true
	}
	if d.Unshown != nil {
		summary["unshown"] = namesOf(d.Unshown)
	}
	return summary
}

func newKernelChangeJSON(f *finding.Finding, enums *demangle.Enums) kernelChangeJSON {
	c, k := f.Change, f.Kernel
	j := kernelChangeJSON{
		Kind: c.Kind, Name: k.Name, Demangled: f.Signature(enums), Target: jsondoc.OrNull(f.Target), Source: jsondoc.OrNull(f.Source),
		Variant: k.Variant, Count: c.Count, Fails: f.Level == finding.Error, Moved: mapped(c.Moved, metrics.Metric.String),
		Effects: mapped(c.Effects, func(e diff.Effect) effectJSON { return newEffectJSON(e, f.Pleas) }),
		Base:    FiguresJSON(c.Base), Head: FiguresJSON(c.Head), Code: c.CodeChanged, cardJSON: newCardJSON(f),
	}
	const mostLoops = 3
	j.How, j.Loops = c.How, mapped(f.Moves(mostLoops), func(m harm.Move) loopMoveJSON { return newLoopMoveJSON(m, f.Profile) })
	if c.Base != nil {
		j.BaseName = &c.Base.Name
	}
	if b := f.Breach(); b != nil {
		j.Rule = &ruleJSON{b.Rule.String(), b.Status.String()}
	}
	return j
}

// FiguresJSON returns an object with a kernel's figures, in the order of the table of metrics. It
// returns nil for no kernel.
func FiguresJSON(k *metrics.Kernel) json.RawMessage {
	if k == nil {
		return nil
	}
	out := []byte("{")
	for _, m := range metrics.All() {
		out = append(out, `"`+m.String()+`":`+cmp.Or(plainFigure(k, m), "null")+","...)
	}
	return append(out, `"occupancy_estimated":`+strconv.FormatBool(k.OccupancyEstimated)+"}"...)
}

// JoinObjects returns an object with the fields of two. Neither may be empty.
func JoinObjects(a, b []byte) json.RawMessage {
	return slices.Concat(bytes.TrimSuffix(a, []byte("}")), []byte(","), bytes.TrimPrefix(b, []byte("{")))
}
