package render

import (
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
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
	AGPRMoves int `json:"agpr_moves,omitzero"`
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
	Sites     []siteJSON       `json:"sites"`
	Loops     []loopJSON       `json:"loops"`
	Callees   []calleeJSON     `json:"callees"`
	AGPRMoves int              `json:"agpr_moves,omitzero"`
	Allocator []allocationJSON `json:"allocator,omitempty"`
	Advice    []advice.Advice  `json:"advice"`
	Notes     []string         `json:"notes"`
}

// ExplainJSON writes each kernel as scan does, with more fields.
func ExplainJSON(w io.Writer, e *advice.Explanation) error {
	doc := jsondoc.New(w)
	var failure error
	doc.Array("kernels", len(e.Explained), func(i int) any {
		more, err := jsondoc.Marshal(newExplainedJSON(e, &e.Explained[i]))
		failure = errors.Join(failure, err)
		return JoinObjects(report.AppendKernel(nil, e.Explained[i].Kernel, e.Enums), more)
	})
	return errors.Join(failure, doc.Close(e.Printed().Gaps, e.Warnings))
}

func newExplainedJSON(e *advice.Explanation, x *advice.Explained) explainedJSON {
	frame := func(f traffic.Frame) frameJSON {
		return frameJSON{jsondoc.OrNull(f.Function), newPlaceJSON(f.CalledAt)}
	}
	return explainedJSON{
		Sites: mapped(x.Sites, func(s traffic.Site) siteJSON {
			return siteJSON{
				s.Function, newPlaceJSON(s.Place), s.Depth, countJSON(s.Count),
				jsondoc.OrNull(s.Cause.String()), s.Indexed, jsondoc.OrNull(brief(x.Text(s.Place))), mapped(s.Inlined, frame),
			}
		}),
		Loops: mapped(x.Loops, func(l traffic.Loop) loopJSON {
			return loopJSON{l.Function, newPlaceJSON(l.Place), l.Depth, countJSON(l.Count), l.AGPRMoves}
		}),
		Callees: mapped(x.Callees, func(c traffic.Callee) calleeJSON {
			return calleeJSON{c.Function, e.Enums.Full(c.Function), newPlaceJSON(c.CalledAt), c.Depth, c.Ops, c.LoopOps}
		}),
		AGPRMoves: x.AGPRMoves,
		Allocator: mapped(x.Allocations, func(a traffic.Allocation) allocationJSON {
			return allocationJSON{newPlaceJSON(a.Place), a.InLoop, a.Spills, a.Reloads}
		}),
		Advice: append([]advice.Advice{}, x.Advice...),
		Notes:  append([]string{}, notesOf(x)...),
	}
}
