package advice

// This file is about spills that touch no scratch: to AGPRs, to lanes and to shared memory.

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// heaviest returns the loop with the greatest share of some copies, and a phrase for that. It returns
// a share of 0 if no loop has any.
func (f facts) heaviest(work mix.Work) (share float64, text string) {
	for _, loop := range f.Loops {
		whole := f.Profile.Mix.Whole(loop.Region)
		moves := whole.Count(mix.Is(work))
		if own := float64(moves) / float64(max(whole.Instructions, 1)); own > share {
			share, text = own, fmt.Sprintf("%d of the %d instructions of %s", moves, whole.Instructions, loopAt(loop.Place))
		}
	}
	return share, text
}

func loopAt(place traffic.Place) string {
	if place.Line == 0 {
		return "a loop"
	}
	return "the loop" + at(place)
}

// noticeable is the share of a loop from which copies get advice, though nothing else is wrong.
const noticeable = 0.05

func onlyAGPRs(f facts) Advice {
	_, scratch := f.Bounds(metrics.Scratch)
	spilled := f.least(metrics.VGPRSpill)
	if spilled == 0 || scratch > 0 {
		return Advice{}
	}
	a := Advice{
		Kind: OnlyAGPRs, Fact: fmt.Sprintf("It spills %s and has no scratch, so all go to AGPRs.", phrase.Count(spilled, "VGPR")),
		Action: "Each use of one costs a move, and no memory traffic. To accept that and still fail spills to memory, give its entry the ceiling scratch<=0.",
	}
	if share, text := f.heaviest(mix.AGPRCopy); share > 0 {
		a.Fact += fmt.Sprintf(" Moves to and from them are %s.", text)
	} else if f.Decoded {
		a.Fact += " No loop has a move to or from them."
	}
	return a
}

func copies(f facts) Advice {
	if share, text := f.heaviest(mix.SharedCopy); share > 0 {
		return Advice{
			Kind: Copies, Fact: fmt.Sprintf("It spills to shared memory, with %s.", text),
			Action: "That is quicker than scratch, and still takes time and shared memory. It ends when the values fit in registers.",
		}
	}
	if share, text := f.heaviest(mix.AGPRCopy); share >= noticeable && onlyAGPRs(f).Kind == "" {
		a := Advice{Kind: Copies, Fact: fmt.Sprintf("Moves to and from AGPRs are %s.", text), Action: "They end when its values fit in the VGPRs."}
		if f.Profile.Mix.Sum(0).Count(mix.Kind.IsMatrix) > 0 {
			a.Action = "Only matrix instructions compute on AGPRs. Keep the other values within the VGPRs, and work on accumulators after the loop."
		} else if f.lacksRegisters() { // they are some of its spills, which have their advice
			return Advice{}
		}
		return a
	}
	return Advice{}
}

func scalars(f facts) Advice {
	spilled := f.least(metrics.SGPRSpill)
	share, text := f.heaviest(mix.LaneCopy)
	if spilled == 0 || !f.Decoded {
		return Advice{}
	}
	a := Advice{Kind: ScalarSpills, Fact: fmt.Sprintf("It spills %s to lanes of vector registers", phrase.Count(spilled, "SGPR"))}
	if share == 0 {
		a.Fact, a.Action = a.Fact+", outside every loop.", "That costs little."
		return a
	}
	a.Fact += fmt.Sprintf(", with %s.", text)
	a.Action = "Keep fewer values that are the same in every lane, such as arguments, strides and conditions: " +
		"make some of them template arguments, read them from memory where they are used, or unroll less."
	if f.Scalars != nil {
		if constants := f.Scalars.Held(traffic.Constant); 2*constants > f.Scalars.Peak {
			a.Fact += fmt.Sprintf(" Of the %d scalar values at its peak, %d are constants.", f.Scalars.Peak, constants)
			a.Action = cureConstants
			return a
		}
		if i := slices.IndexFunc(f.Scalars.Holders, func(h traffic.Holder) bool { return h.Line != 0 }); i >= 0 {
			h := f.Scalars.Holders[i]
			a.Fact += fmt.Sprintf(" Of the %d scalar values at its peak, %d come from %s.", f.Scalars.Peak, h.Registers, h.Base())
		}
	}
	return a
}
