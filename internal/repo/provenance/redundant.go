package provenance

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/report"
)

// A Redundant is a carried patch whose change a pinned commit has already.
type Redundant struct {
	Patch     string
	Submodule string // "" for the superproject
	Commit    string // that made the change
}

func (r *Result) findRedundant(clones []clone, s report.Source) {
	if len(s.Patches) == 0 {
		return
	}
	for _, c := range clones {
		for _, pin := range c.pinsOf(s) {
			for _, p := range s.Patches {
				var t trace
				if err := t.follow(c.Repo, &change{Patch: p}, pin.Commit, nil); err != nil {
					r.Warnings = append(r.Warnings, fmt.Sprintf("cannot tell whether patch %s is redundant: %v", p.Name, err))
				} else if len(t.carriers) > 0 {
					if found := (Redundant{p.Name, pin.Path, t.carriers[0].Commit}); !slices.Contains(r.Redundant, found) {
						r.Redundant = append(r.Redundant, found)
					}
				}
			}
		}
	}
}
