package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/report"
)

// A Move is a difference in what the two sides were made from.
type Move struct {
	What       string // such as "compiler", "commit", "submodule llvm" or "label job"
	Base, Head string // empty if that side has no such thing
}

// provenance compares only what both sides record.
func (c *comparison) provenance(base, head *report.Report) {
	b, h := &base.Provenance, &head.Provenance
	if compiler.Differ(b.Compilers, h.Compilers) {
		m := Move{"compiler", strings.Join(b.Compilers, ", "), strings.Join(h.Compilers, ", ")}
		c.Moves = append(c.Moves, m)
		c.Warnings = append(c.Warnings, fmt.Sprintf("the compilers differ (%s, then %s), so a change may be theirs and not the code's", m.Base, m.Head))
	}
	if before, after := base.Targets(), head.Targets(); before != nil && after != nil && !slices.Equal(before, after) {
		c.Moves = append(c.Moves, Move{"targets", strings.Join(before, ", "), strings.Join(after, ", ")})
	}
	if b.Source != nil && h.Source != nil {
		c.moveAll(sourceFacts(b.Sources()), sourceFacts(h.Sources()), "")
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

func sourceFacts(sources []report.Source) map[string]string {
	facts := map[string]string{}
	add := func(what, id string, dirty bool) {
		if dirty {
			id += " (dirty)"
		}
		if !slices.Contains(strings.Split(facts[what], ", "), id) {
			facts[what] = strings.TrimPrefix(facts[what]+", "+id, ", ")
		}
	}
	for _, s := range sources {
		add("commit", s.Commit, s.Dirty)
		for _, m := range s.Submodules {
			add("submodule "+m.Path, m.Commit, m.Dirty)
		}
		for _, p := range s.Patches {
			add("patch "+p.Name, p.ID, false)
		}
	}
	return facts
}
