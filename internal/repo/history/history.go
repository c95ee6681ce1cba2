// Package history keeps the report of each commit in git notes, and finds it again.
//
// The notes lie under [Ref], so they travel by push and fetch and never touch the tree. The package
// itself neither pushes nor fetches.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Ref is where git keeps the notes.
const Ref = "refs/notes/spillstat"

// FetchCommand brings the notes into a clone that has recorded none of its own.
const FetchCommand = "git fetch origin " + Ref + ":" + Ref

// The parts that are named after no target.
const (
	NoTarget  = ""      // the kernels of a log that names none
	OnlyTests = "tests" // a report with no kernel
)

// A Part is what one commit has for one target. Recording that target again replaces it.
type Part struct {
	Name     string // the target, [NoTarget] or [OnlyTests]
	Recorded time.Time
	Dirty    bool // it was built with uncommitted changes
	*report.Report
}

// A Record is the parts of one commit, sorted by name.
type Record []Part

// Report joins the parts. With targets, it leaves out the parts of other targets.
func (rec Record) Report(targets []string) *report.Report {
	all := &report.Report{}
	for _, p := range rec {
		isWanted := slices.ContainsFunc(targets, func(wanted string) bool { return target.Covers(wanted, p.Name) })
		if len(targets) > 0 && !isWanted && p.Name != NoTarget && p.Name != OnlyTests {
			continue
		}
		all.Add(p.Report)
		if p.Dirty {
			all.Add(&report.Report{Warnings: []string{"the recorded report was built with uncommitted changes"}})
		}
	}
	return all
}

// A Store is the notes of a clone, as they were when it was opened.
type Store struct {
	repo  git.Repo
	notes *git.Notes
}

// Open lists the records of a clone. It need have none.
func Open(repo git.Repo) (*Store, error) {
	notes, err := repo.Notes(Ref)
	return &Store{repo, notes}, err
}

// Has reports whether the commit with the given whole id has a record.
func (s *Store) Has(commit string) bool { return len(s.notes.Files[commit]) > 0 }

// Read returns the record of a commit, which is empty if there is none. An error is a [metrics.Gap].
func (s *Store) Read(commit string) (Record, error) {
	text, err := s.text(commit)
	if err != nil {
		return nil, err
	}
	return Parse(text, commit)
}

func (s *Store) text(commit string) (text []byte, err error) {
	err = s.each([]string{commit}, func(_ int, note []byte) { text = slices.Clone(note) })
	return text, err
}

// each calls visit with the note of each commit that has one. The note is valid during the call.
func (s *Store) each(commits []string, visit func(i int, note []byte)) error {
	var blobs []string
	var owners []int
	for i, commit := range commits {
		for _, file := range s.notes.Files[commit] {
			blobs = append(blobs, file.Blob)
			owners = append(owners, i)
		}
	}
	var earlier []byte // the commit's other files
	err := s.repo.EachBlob(blobs, func(at int, note []byte) {
		if earlier != nil {
			note, earlier = append(earlier, note...), nil
		}
		if at+1 < len(owners) && owners[at+1] == owners[at] {
			earlier = append(slices.Clone(note), '\n')
			return
		}
		visit(owners[at], note)
	})
	if err != nil {
		return metrics.Gap{Cause: "cannot read the recorded reports: " + err.Error(), Cure: "in a partial clone, run git fetch --refetch --no-filter origin " + Ref}
	}
	return nil
}

// Add stores a build as parts of a commit's record, beside those of other targets. It returns the
// new parts, and the names of those that replaced an earlier one.
func Add(repo git.Repo, commit string, build *report.Report, dirty bool) (parts Record, replaced []string, err error) {
	parts = split(build.Sorted(), dirty)
	// A write fails if another got there first, so start again from what that one wrote. If the ref
	// stays where it was, another may only be holding its lock.
	const mostStalls = 5
	tip := ""
	for stalls := 0; stalls < mostStalls; stalls++ {
		s, openErr := Open(repo)
		old, readErr := s.text(commit)
		if err := cmp.Or(openErr, readErr); err != nil {
			return nil, nil, err
		}
		var note []byte
		if note, replaced, err = merge(old, parts, time.Now()); err != nil {
			return nil, nil, err
		}
		if err = repo.PutNote(s.notes, commit, note); err == nil {
			return parts, replaced, nil
		}
		if s.notes.Tip != tip {
			tip, stalls = s.notes.Tip, 0
		}
		time.Sleep(time.Duration(stalls*stalls) * 50 * time.Millisecond)
	}
	return nil, nil, fmt.Errorf("cannot write %s: %w", Ref, err)
}

// split gives each target a part. The first also gets the tests and timings.
func split(build *report.Report, dirty bool) (parts Record) {
	kernels := map[string][]metrics.Kernel{}
	for _, k := range build.Kernels {
		kernels[k.Target] = append(kernels[k.Target], k)
	}
	if len(kernels) == 0 {
		kernels[OnlyTests] = nil
	}
	for name, own := range kernels {
		parts = append(parts, Part{Name: name, Dirty: dirty, Report: &report.Report{Provenance: build.Provenance, Kernels: own}})
	}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Name, b.Name) })
	parts[0].Tests, parts[0].Timings = build.Tests, build.Timings
	return parts
}

// Short abbreviates a commit's id.
func Short(id string) string { return id[:min(len(id), 12)] }
