// Package policy loads what a check holds a build to: its rules, ignore lists and baseline.
// The commands fill in [Settings] from their flags.
package policy

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/report"
)

// Settings are a policy whose files have not been read yet. Start from [Defaults].
type Settings struct {
	gate.Policy // its rules, Filter, Targets, MinKernels and FailOnStale count

	Dir          string   // from which relative paths count; empty for the working folder
	Ignore       []string // the paths of lists
	List         ignorelist.Options
	Headers      []string         // with enums for the lists' names; if any, they replace List.Enums
	BaselinePath string           // or empty
	Missing      float64          // the share of the baseline's kernels that a whole build may lack
	Launches     listing.Launches // for a lane, which applies them to its build and its baseline
}

// Defaults returns the settings of a check that is given none.
func Defaults() Settings { return Settings{Missing: diff.Defaults().Missing} }

// Load reads the files that s names. Judges know no file formats, so the caller supplies read
// for the baseline. It is not called if there is none.
func (s Settings) Load(read func(path string) *report.Report) (gate.Policy, error) {
	p := gate.Policy{Rules: slices.Clone(s.Rules), Filter: s.Filter, Targets: s.Targets, MinKernels: s.MinKernels, FailOnStale: s.FailOnStale, Now: time.Now()}
	if s.Headers != nil {
		s.List.Enums = new(demangle.Enums)
	}
	for _, path := range s.Headers {
		if err := ReadHeader(s.List.Enums, s.locate(path)); err != nil {
			return p, err
		}
	}
	for _, path := range s.Ignore {
		list, err := listedit.Open(s.locate(path), s.List)
		if err != nil {
			return p, err
		}
		p.Lists = append(p.Lists, list)
	}
	if s.BaselinePath == "" {
		return p, nil
	}
	stored := read(s.locate(s.BaselinePath))
	if len(stored.Kernels) == 0 && len(stored.Gaps) > 0 {
		return p, fmt.Errorf("cannot use the baseline: %w; spillstat scan INPUT -o FILE.json stores one", stored.Gaps[0])
	}
	p.Baseline = &gate.Baseline{Report: stored, Name: s.BaselinePath, Missing: s.Missing}
	if commit, _, ok := git.InGit(s.BaselinePath); ok {
		p.Baseline.Entries = EntriesAt(commit, p.Lists, s.List)
	}
	return p, nil
}

func (s Settings) locate(path string) string {
	if s.Dir == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// ReadHeader adds the enums of a C or C++ header to enums.
func ReadHeader(enums *demangle.Enums, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the header: %w", err)
	}
	defer f.Close()
	return enums.ReadHeader(f, path)
}

// EntriesAt returns the entries that lists had at a commit of the clone around them. It leaves out a
// list of which git cannot tell that.
func EntriesAt(commit string, lists []*ignorelist.List, o ignorelist.Options) map[*ignorelist.List]map[string]bool {
	all := map[*ignorelist.List]map[string]bool{}
	for _, list := range lists {
		repo, name := git.Repo{Dir: filepath.Dir(list.Name())}, "./"+filepath.Base(list.Name())
		data, err := repo.File(commit, name)
		if err != nil {
			_, err = repo.File("HEAD", name) // if it is there, the whole list is later
		}
		if err != nil {
			continue
		}
		earlier, err := o.Parse(bytes.NewReader(data), list.Name())
		if err != nil {
			continue
		}
		all[list] = map[string]bool{}
		for _, e := range earlier.Entries() {
			all[list][gate.Terms(&e)] = true
		}
	}
	return all
}
