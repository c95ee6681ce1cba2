package render

import (
	"io"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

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
	File   string          `json:"file,omitempty"`
	Advice []advice.Advice `json:"advice,omitempty"`
	Accept string          `json:"accept,omitempty"`
}

func (c *Card) json() cardJSON { return cardJSON{gate.FileOf(c.Kernel), c.Advice(), c.Accept().Line} }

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

// CheckJSON writes the whole result of a check.
func CheckJSON(w io.Writer, res *gate.Result) error {
	doc := jsondoc.New(w)
	doc.Field("verdict", res.Verdict.String())
	by := res.ByStatus
	doc.Field("summary", summaryJSON{res.Kernels, by[rule.Pass], by[rule.Fail], by[rule.Ignored], by[rule.Unknown], res.Spilling})
	cards := cardsByFinding(res)
	doc.Array("findings", len(res.Findings), func(i int) any { return newFindingJSON(&res.Findings[i], cards[&res.Findings[i]]) })
	doc.Array("stale", len(res.Stale), func(i int) any {
		u := res.Stale[i]
		return staleJSON{u.Name, u.List.Name(), u.Line, u.Staleness(), jsondoc.OrNull(u.RenamedTo)}
	})
	return doc.Close(res.Gaps, res.Warnings)
}

func newFindingJSON(f *gate.Finding, card *Card) findingJSON {
	k := f.Kernel
	j := findingJSON{
		Name: k.Name, Demangled: card.Enums.Full(k.Name), Target: jsondoc.OrNull(k.Target), Source: jsondoc.OrNull(card.source()), cardJSON: card.json(),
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
