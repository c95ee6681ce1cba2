package report

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

// Provenance says what a build was made from. What is not known is empty.
type Provenance struct {
	Compilers []string          `json:"compilers"` // sorted, such as "clang 22.1.8"
	Labels    map[string]string `json:"labels"`
	// MixedLabels has the sorted values of each label that differs between the parts
	// of the build. Labels has them joined by ", ".
	MixedLabels map[string][]string `json:"mixed_labels,omitempty"`

	Source *Source `json:"source"`
	// OtherSources has the rest, if the parts were not all built from one source.
	OtherSources []Source `json:"other_sources,omitempty"`
	// Unsourced says that there is a Source, and also kernels from a part with none.
	Unsourced bool `json:"unsourced,omitempty"`
}

// A Source is the state of the git checkout that was built.
type Source struct {
	Commit     string      `json:"commit"`
	Dirty      bool        `json:"dirty"`             // tracked files outside submodules differ from Commit
	Changed    []string    `json:"changed,omitempty"` // those files, unless they are too many
	Submodules []Submodule `json:"submodules"`        // sorted by path
	Patches    []Patch     `json:"patches"`
}

// A Submodule is one pin of a [Source].
type Submodule struct {
	Path    string   `json:"path"`
	Commit  string   `json:"commit"`            // the one that is checked out
	Base    string   `json:"base,omitempty"`    // the pinned one, if Commit only adds carried patches to it
	Absent  bool     `json:"absent,omitempty"`  // it is not checked out, and Commit is the pinned one
	Dirty   bool     `json:"dirty,omitempty"`   // as for a Source
	Changed []string `json:"changed,omitempty"` // from the submodule's root
}

// A Patch is a change that a build carries on top of its commits.
type Patch struct {
	Name    string   `json:"name"`
	ID      string   `json:"id"`              // as from git patch-id --stable
	Edits   string   `json:"edits,omitempty"` // like ID, but blind to the lines of context
	Subject string   `json:"subject,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// Sources returns every source that a part of the build came from.
func (p *Provenance) Sources() []Source {
	if p.Source == nil {
		return slices.Clone(p.OtherSources)
	}
	return append([]Source{*p.Source}, p.OtherSources...)
}

// Add takes in the provenance of another part of the same build. The result keeps
// everything and depends on no order. Compilers and labels are expected to differ
// within a matrix; for sources that do, Add returns a warning.
func (p *Provenance) Add(other Provenance) (warnings []string) {
	p.Compilers = union(p.Compilers, other.Compilers)
	p.addLabels(other)
	if sources := append(p.Sources(), other.Sources()...); len(sources) > 0 {
		byKey := map[string]Source{}
		for _, s := range sources {
			byKey[s.key()] = s
		}
		keys := slices.Sorted(maps.Keys(byKey))
		p.Source, p.OtherSources = new(byKey[keys[0]]), nil
		for _, key := range keys[1:] {
			p.OtherSources = append(p.OtherSources, byKey[key])
		}
	}
	p.Unsourced = (p.Unsourced || other.Unsourced) && p.Source != nil
	if len(p.OtherSources) > 0 {
		return []string{"the parts of the report were built from different sources: their commits, submodules, patches or uncommitted changes differ"}
	}
	return nil
}

// union leaves a and b as they are.
func union(a, b []string) []string {
	if slices.Equal(a, b) && len(a) <= 1 { // as for each of a library's code objects
		return slices.Clip(a)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (p *Provenance) addLabels(other Provenance) {
	if len(other.Labels) == 0 {
		return
	}
	values := map[string][]string{}
	for _, part := range []Provenance{*p, other} {
		for key, value := range part.Labels {
			own := part.MixedLabels[key]
			if len(own) == 0 {
				own = []string{value}
			}
			values[key] = union(values[key], own)
		}
	}
	p.Labels, p.MixedLabels = map[string]string{}, nil
	for key, all := range values {
		p.Labels[key] = strings.Join(all, ", ")
		if len(all) == 1 {
			delete(values, key)
		}
	}
	if len(values) > 0 {
		p.MixedLabels = values
	}
}

// key is the same for equal sources only.
func (s Source) key() string {
	text, _ := json.Marshal(s) // it has no value that can fail
	return string(text)
}

// MarshalJSON writes no submodules or patches as [], since null means unknown.
func (s Source) MarshalJSON() ([]byte, error) {
	type plain Source
	s.Submodules, s.Patches = append([]Submodule{}, s.Submodules...), append([]Patch{}, s.Patches...)
	return jsondoc.Marshal(plain(s))
}

func (r *Report) lacksSource() bool { return len(r.Kernels) > 0 && r.Provenance.Source == nil }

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
