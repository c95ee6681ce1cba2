package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/report"
)

// A Move is a difference in what the two sides were made from.
type Move struct {
	What       string // such as "compiler", "commit", "submodule llvm" or "label job"
	Base, Head string // empty if that side has no such thing
}

// provenance compares only what both sides record.
func (c *comparison) provenance(base, head *report.Report) {
	move := func(what string, before, after []string) bool {
		moved := len(before) > 0 && len(after) > 0 && !slices.Equal(before, after)
		if moved {
			c.Moves = append(c.Moves, Move{what, strings.Join(before, ", "), strings.Join(after, ", ")})
		}
		return moved
	}
	b, h := &base.Provenance, &head.Provenance
	if move("compiler", b.Compilers, h.Compilers) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the compilers differ (%s, then %s), so a change may be theirs and not the code's", c.Moves[0].Base, c.Moves[0].Head))
	}
	move("targets", base.Targets(), head.Targets())
	if b.Source != nil && h.Source != nil {
		c.moveAll(sourceFacts(b.Source), sourceFacts(h.Source), "")
	}
	c.moveAll(b.Labels, h.Labels, "label ")
}

func (c *comparison) moveAll(base, head map[string]string, prefix string) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(base)), maps.Keys(head))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if base[name] != head[name] {
			c.Moves = append(c.Moves, Move{prefix + name, base[name], head[name]})
		}
	}
}

func sourceFacts(s *report.Source) map[string]string {
	facts := map[string]string{"commit": s.Commit}
	if s.Dirty {
		facts["commit"] += " (dirty)"
	}
	for _, m := range s.Submodules {
		facts["submodule "+m.Path] = m.Commit
	}
	for _, p := range s.Patches {
		facts["patch "+p.Name] = strings.TrimSpace(facts["patch "+p.Name] + " " + p.ID)
	}
	return facts
}
