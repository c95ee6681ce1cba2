package advice

// This file says of each harm that spills nothing what happened, where, and the usual cause.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// OfHarm returns the advice for a harm, whose kind is the harm's name. The head's profile may be nil.
func OfHarm(c harm.Comparison, h harm.Harm, head *traffic.Profile) Advice {
	var region traffic.Region
	if head != nil && h.Region >= 0 && len(head.Regions) == len(c.Head.Regions) {
		region = head.Regions[h.Region]
	}
	subject, line := "It", at(region.First[h.Is])
	if h.Region >= 0 && c.Head.Regions[h.Region].IsLoop {
		subject = "The loop" + at(region.Place)
		if region.Line == 0 {
			subject = "A loop"
		}
		if region.First[h.Is] == region.Place {
			line = ""
		}
	}
	a := Advice{Kind: Kind(h.Name)}
	switch h.Name {
	case harm.Matrix:
		a.Fact = fmt.Sprintf("%s has lost matrix instructions: the kernel had %d and has %s.", subject, h.Before, cmp.Or(countOrNothing(h.After), "none"))
		a.Action = "Did a guard on the target, a type or a shape stop matching, so that the fallback is compiled?"
	case harm.Serialized:
		a.Fact = fmt.Sprintf("%s now waits for each wgmma%s before it starts the next.", subject, line)
		a.Action = "Is there a new call, such as assert or printf, or a use of the accumulators while they are under way? ptxas -v gives its reason."
	case harm.FP64:
		a.Fact = fmt.Sprintf("%s now computes in double precision%s: the kernel has %s, and had %s.", subject, line, phrase.Count(h.After, "such instruction"), cmp.Or(countOrNothing(h.Before), "none"))
		a.Action = "Did a literal lose its f, as in 0.5 for 0.5f, or is a function on doubles called, such as pow for powf?"
	case harm.Narrow:
		was, is := verbs(h.Was.Work)
		a.Fact = fmt.Sprintf("%s %s %d bytes of %s memory at a time and now %s %d%s.", subject, was, h.Was.Width, h.Was.Space, is, h.Is.Width, strings.Replace(line, " at", ", at", 1))
		a.Action = "Was an alignment, a vector type or a __restrict__ lost?"
	case harm.Generic:
		a.Fact = fmt.Sprintf("%s reached %s memory directly, and now goes through a generic pointer%s.", subject, h.Was.Space, line)
		a.Action = "May the pointer now point to more than one space, is it loaded from memory, or is it passed to a function that is not inlined?"
	case harm.Copies:
		a.Fact = fmt.Sprintf("%s spends %d of its %d instructions on %s, and spent %d.", subject, h.After, h.Of, CopyNames[h.Is.Work], h.Before)
		a.Action = "Has the kernel's state outgrown its registers? spillstat explain says what holds them."
	}
	return a
}

// CopyNames says what each kind of copy is.
var CopyNames = map[mix.Work]string{
	mix.AGPRCopy: "moves to and from AGPRs", mix.LaneCopy: "spills of scalar registers to lanes", mix.SharedCopy: "spills to shared memory",
}

func countOrNothing(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func verbs(work mix.Work) (past, present string) {
	if work == mix.Store {
		return "stored", "stores"
	}
	return "loaded", "loads"
}
