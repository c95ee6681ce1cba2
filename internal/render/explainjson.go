package render

import (
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/report"
)

type placeJSON struct {
	File *string `json:"file"`
	Line *int    `json:"line"`
}

func newPlaceJSON(at traffic.Place) placeJSON {
	return placeJSON{jsondoc.OrNull(at.File), jsondoc.OrNull(at.Line)}
}

type countJSON struct {
	Loads  int `json:"loads"`
	Stores int `json:"stores"`
}

type frameJSON struct {
	Function *string `json:"function"`
	placeJSON
}

type siteJSON struct {
	Function string `json:"function"`
	placeJSON
	Depth int `json:"loop_depth"`
	countJSON
	Cause   *string     `json:"cause"`
	Indexed bool        `json:"indexed"`
	Text    *string     `json:"text"`
	Inlined []frameJSON `json:"inlined"`
}

type loopJSON struct {
	Function string `json:"function"`
	placeJSON
	Depth int `json:"loop_depth"`
	countJSON
	AGPRMoves int            `json:"agpr_moves,omitzero"`
	Turns     *int           `json:"turns"`
	Mix       map[string]any `json:"mix"`
}

type copyJSON struct {
	placeJSON
	Depth int    `json:"loop_depth"`
	To    string `json:"to"`
	Moves int    `json:"moves"`
}

type holderJSON struct {
	placeJSON
	Registers int             `json:"registers"`
	Kind      traffic.Holding `json:"kind"`
}

type pressureJSON struct {
	Peak    int  `json:"peak"`
	IsLeast bool `json:"peak_is_least,omitzero"`
	Limit   *int `json:"limit"`
	placeJSON
	Depth   int          `json:"loop_depth"`
	Holders []holderJSON `json:"holders"`
}

func newPressureJSON(p *advice.Pressure) *pressureJSON {
	if p == nil {
		return nil
	}
	return &pressureJSON{
		p.Peak, p.IsLeast, jsondoc.OrNull(p.Limit), newPlaceJSON(p.Place), p.Depth,
		mapped(p.Holders, func(h traffic.Holder) holderJSON { return holderJSON{newPlaceJSON(h.Place), h.Registers, h.Kind} }),
	}
}

type calleeJSON struct {
	Function  string `json:"function"`
	Demangled string `json:"demangled"`
	placeJSON
	Depth   int `json:"loop_depth"`
	Ops     int `json:"scratch_ops"`
	LoopOps int `json:"loop_scratch_ops"`
}

type allocationJSON struct {
	placeJSON
	InLoop  bool `json:"in_loop"`
	Spills  int  `json:"spills"`
	Reloads int  `json:"reloads"`
}

type explainedJSON struct {
	Pressure  *pressureJSON    `json:"pressure"`
	Roles     []*pressureJSON  `json:"roles,omitempty"`
	Scalars   *pressureJSON    `json:"scalar_pressure,omitempty"`
	Mix       map[string]any   `json:"mix,omitempty"`
	Copies    []copyJSON       `json:"copies,omitempty"`
	Sites     []siteJSON       `json:"sites"`
	Loops     []loopJSON       `json:"loops"`
	Callees   []calleeJSON     `json:"callees"`
	AGPRMoves int              `json:"agpr_moves,omitzero"`
	Allocator []allocationJSON `json:"allocator,omitempty"`
	Advice    []advice.Advice  `json:"advice"`
	Notes     []string         `json:"notes"`
}

// ExplainJSON writes each listed kernel as scan does, with more fields.
func ExplainJSON(w io.Writer, e *finding.Explanation) error {
	doc := jsondoc.New(w)
	doc.Field("unlisted", e.Total-len(e.Listed))
	var failure error
	doc.Array("kernels", len(e.Listed), func(i int) any {
		x := e.Explained[e.Listed[i]]
		more, err := jsondoc.Marshal(newExplainedJSON(e, x))
		failure = errors.Join(failure, err)
		return JoinObjects(report.AppendKernel(nil, x.Kernel, e.Enums), more)
	})
	return errors.Join(failure, doc.Close(e.Gaps, e.Warnings))
}

func newExplainedJSON(e *finding.Explanation, x *finding.Explained) explainedJSON {
	frame := func(f traffic.Frame) frameJSON {
		return frameJSON{jsondoc.OrNull(f.Function), newPlaceJSON(f.CalledAt)}
	}
	agprMoves, _ := x.Moves(mix.AGPRCopy)
	j := explainedJSON{
		Scalars: newPressureJSON(x.ScalarPeak),
		Copies: mapped(x.Copies, func(c traffic.Copy) copyJSON {
			return copyJSON{newPlaceJSON(c.Place), c.Depth, copyTargets[c.Work], c.Moves}
		}),
		Sites: mapped(x.Sites, func(s traffic.Site) siteJSON {
			return siteJSON{
				s.Function, newPlaceJSON(s.Place), s.Depth, countJSON(s.Count),
				jsondoc.OrNull(s.Cause.String()), s.Indexed, jsondoc.OrNull(brief(x.Text(s.Place))), mapped(s.Inlined, frame),
			}
		}),
		Loops: mapped(x.Loops, func(l traffic.Loop) loopJSON {
			own := x.Profile.Mix.Regions[l.Region].Mix
			return loopJSON{l.Function, newPlaceJSON(l.Place), l.Depth, countJSON(l.Count), own.Count(mix.Is(mix.AGPRCopy)), jsondoc.OrNull(l.Turns), newMixJSON(own)}
		}),
		Callees: mapped(x.Callees, func(c traffic.Callee) calleeJSON {
			return calleeJSON{c.Function, e.Enums.Full(c.Function), newPlaceJSON(c.CalledAt), c.Depth, c.Ops, c.LoopOps}
		}),
		AGPRMoves: agprMoves,
		Allocator: mapped(x.Allocations, func(a traffic.Allocation) allocationJSON {
			return allocationJSON{newPlaceJSON(a.Place), a.InLoop, a.Spills, a.Reloads}
		}),
		Advice: append([]advice.Advice{}, x.Advice...),
		Notes:  append([]string{}, notesOf(x)...),
	}
	if x.Mix != nil {
		j.Mix = newMixJSON(x.Mix.Sum(0))
	}
	if len(x.Peaks) > 0 {
		j.Pressure = newPressureJSON(&x.Peaks[0])
	}
	if len(x.Peaks) > 1 {
		j.Roles = mapped(x.Peaks, func(p advice.Pressure) *pressureJSON { return newPressureJSON(&p) })
	}
	return j
}
