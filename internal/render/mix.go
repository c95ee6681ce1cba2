package render

// This file words a mix of instructions, and its change.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A workColumn is some kinds of work that are told as one, under their names in text and in JSON.
type workColumn struct {
	name, key string
	test      func(mix.Kind) bool
}

var workColumns = []workColumn{
	{"matrix", "matrix_ops", mix.Kind.IsMatrix},
	{"fp64", "fp64_ops", mix.Kind.IsFP64},
	{"divisions", "divisions", mix.Is(mix.Division)},
	{"barriers", "barriers", mix.Is(mix.Barrier)},
	{"full waits", "full_waits", mix.Is(mix.FullWait)},
	{"copies", "copy_ops", mix.Kind.IsCopy},
	{"unknown", "unknown_ops", mix.Is(mix.Unknown)},
}

var accessNames = map[mix.Work]string{mix.Load: "load", mix.Store: "store", mix.Atomic: "atomic", mix.AsyncCopy: "async copy"}

// A part is one thing that a mix has, and how much of it.
type part struct{ name, amount string }

// partsOf returns the work of a mix, and then its accesses, such as "global load 2×16B+1×4B".
func partsOf(m mix.Mix) (parts []part) {
	for _, c := range workColumns {
		if n := m.Count(c.test); n > 0 {
			parts = append(parts, part{c.name, fmt.Sprint(n)})
		}
	}
	for _, c := range m.Counts {
		if c.Space == mix.NoSpace {
			continue
		}
		p := part{c.Space.String() + " " + accessNames[c.Work], fmt.Sprint(c.N)}
		if c.Paired {
			p.amount += "×2"
		}
		if c.Width > 0 {
			p.amount += fmt.Sprintf("×%dB", c.Width)
		}
		if last := len(parts) - 1; last >= 0 && parts[last].name == p.name {
			parts[last].amount += "+" + p.amount
		} else {
			parts = append(parts, p)
		}
	}
	return parts
}

func mixText(m mix.Mix) string {
	return strings.Join(mapped(partsOf(m), func(p part) string { return p.name + " " + p.amount }), ", ")
}

var codeChanges = map[diff.CodeChange]string{
	diff.OtherOperands: "the same instructions, with other registers or constants",
	diff.OtherOrder:    "the same instructions, reordered",
	diff.OtherMix:      "another mix of instructions",
}

// mixEffects has, for each harm that spills nothing, its words as a harm and as a gain.
var mixEffects = map[diff.Harm][2]string{
	diff.LostMatrix: {"lost matrix instructions", "gained matrix instructions"},
	diff.Serialized: {"wgmma is serialized", "wgmma is no longer serialized"},
	diff.NewFP64:    {"new double precision", "less double precision"},
	diff.Narrowed:   {"narrower accesses", "wider accesses"},
	diff.NewGeneric: {"new generic accesses", "fewer generic accesses"},
	diff.MoreCopies: {"more copies in a loop", "fewer copies in a loop"},
}

// placeOfMove returns the line of a loop that moved, if the head's profile has it.
func placeOfMove(m harm.Move, head *traffic.Profile) traffic.Place {
	if head == nil || m.HeadRegion < 0 || m.HeadRegion >= len(head.Regions) {
		return traffic.Place{}
	}
	return head.Regions[m.HeadRegion].Place
}

// moveText tells of a region what differs, before and after. where is its line, or "".
func moveText(m harm.Move, where string) string {
	name := "outside loops"
	switch {
	case where != "":
		name = "loop at " + where
	case m.Before.IsLoop || m.After.IsLoop:
		name = fmt.Sprint("loop at depth ", max(m.After.Depth, m.Before.Depth))
	case max(m.BaseRegion, m.HeadRegion) > 0:
		name = "callee"
	}
	switch {
	case m.BaseRegion < 0:
		return "new " + name + ": " + joined(", ", phrase.Count(m.After.Instructions, "instruction"), mixText(m.After.Mix))
	case m.HeadRegion < 0:
		return "former " + name + ": " + joined(", ", phrase.Count(m.Before.Instructions, "instruction"), mixText(m.Before.Mix))
	}
	texts := []string{fmt.Sprint(m.Before.Instructions, arrow, m.After.Instructions, " instructions")}
	before, after := partsOf(m.Before.Mix), partsOf(m.After.Mix)
	amount := func(parts []part, name string) string {
		if i := slices.IndexFunc(parts, func(p part) bool { return p.name == name }); i >= 0 {
			return parts[i].amount
		}
		return "0"
	}
	for _, p := range slices.Concat(after, before) {
		was, is := amount(before, p.name), amount(after, p.name)
		if text := p.name + " " + was + arrow + is; was != is && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return name + ": " + strings.Join(texts, ", ")
}

type accessJSON struct {
	Op     string `json:"op"`
	Space  string `json:"space"`
	Width  *int   `json:"width"`
	Paired bool   `json:"paired,omitzero"`
	Count  int    `json:"count"`
}

func newMixJSON(m mix.Mix) map[string]any {
	accesses := []accessJSON{}
	for _, c := range m.Counts {
		if c.Space != mix.NoSpace {
			accesses = append(accesses, accessJSON{strings.ReplaceAll(accessNames[c.Work], " ", "_"), c.Space.String(), jsondoc.OrNull(int(c.Width)), c.Paired, c.N})
		}
	}
	fields := map[string]any{"instructions": m.Instructions, "generic_ops": m.Count(mix.Kind.IsGeneric), "accesses": accesses}
	for _, c := range workColumns {
		fields[c.key] = m.Count(c.test)
	}
	return fields
}

// A loopMoveJSON is a loop whose mix differs, or with a depth of 0 the code outside loops.
type loopMoveJSON struct {
	placeJSON
	Depth int            `json:"loop_depth"`
	Base  map[string]any `json:"base"`
	Head  map[string]any `json:"head"`
}

func newLoopMoveJSON(m harm.Move, head *traffic.Profile) loopMoveJSON {
	j := loopMoveJSON{placeJSON: newPlaceJSON(placeOfMove(m, head)), Depth: m.Before.Depth}
	if m.BaseRegion >= 0 {
		j.Base = newMixJSON(m.Before.Mix)
	}
	if m.HeadRegion >= 0 {
		j.Depth, j.Head = m.After.Depth, newMixJSON(m.After.Mix)
	}
	return j
}
