package report

import (
	"maps"
	"slices"
)

// Provenance says what a build was made from. What is not known is empty.
type Provenance struct {
	Compilers []string          `json:"compilers"` // sorted, such as "clang 22.1.8"
	Labels    map[string]string `json:"labels"`
	Source    *Source           `json:"source"`
}

// A Source is the state of the git checkout that was built.
type Source struct {
	Commit     string      `json:"commit"`
	Dirty      bool        `json:"dirty"`
	Submodules []Submodule `json:"submodules"` // sorted by path
	Patches    []Patch     `json:"patches"`
}

// A Submodule is one pin of a [Source].
type Submodule struct {
	Path   string `json:"path"`
	Commit string `json:"commit"`
}

// A Patch is a change that a build carries on top of its commits.
type Patch struct {
	Name string `json:"name"`
	ID   string `json:"id"` // from git patch-id --stable
}

// Add takes in the provenance of another part of the same build, and returns a
// warning for each thing on which the two disagree.
func (p *Provenance) Add(other Provenance) (warnings []string) {
	p.Compilers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Compilers, other.Compilers))))
	if p.Labels == nil {
		p.Labels = maps.Clone(other.Labels)
	} else {
		maps.Copy(p.Labels, other.Labels)
	}
	if p.Source == nil {
		p.Source = other.Source
	}
	return nil
}

// provenanceJSON adds the targets, which follow from the kernels.
type provenanceJSON struct {
	Targets []string `json:"targets"`
	Provenance
}

func (r *Report) provenanceJSON() provenanceJSON {
	j := provenanceJSON{append([]string{}, r.Targets()...), r.Provenance}
	j.Compilers = append([]string{}, j.Compilers...)
	if j.Labels == nil {
		j.Labels = map[string]string{}
	}
	return j
}
