// Package history keeps the report of each commit in git notes, and finds it again.
//
// The notes lie under [Ref], so they travel by push and fetch and never touch the tree. The package
// itself neither pushes nor fetches.
package history

import (
	"cmp"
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

// A Key tells the parts of one commit apart.
type Key struct {
	Name string // the target, [NoTarget] or [OnlyTests]
	Job  string // tells builds for one target apart, such as two libraries; mostly empty
}

// Compare orders keys by their names, and then by their jobs.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Name, other.Name), cmp.Compare(k.Job, other.Job))
}

// A Part is what one commit has for one target and job.
type Part struct {
	Key
	Recorded time.Time
	Dirty    bool // it was built with uncommitted changes
	*report.Report

	replaces  time.Time // the parts with its key that were recorded until then no longer count
	contested bool      // another clone recorded a different build with its key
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
	job   string

	lastCommit string // of lastText, since a base is read to choose it and again to use it
	lastText   []byte
}

// Open lists the records of a clone. It need have none. [Store.Read] and [Store.Base] take only the
// parts of job, and [Store.Walk] gives those of all jobs.
func Open(repo git.Repo, job string) (*Store, error) {
	notes, err := repo.Notes(Ref)
	return &Store{repo: repo, notes: notes, job: job}, err
}

// Has reports whether the commit with the given whole id has a record.
func (s *Store) Has(commit string) bool { return len(s.notes.Files[commit]) > 0 }

// Read returns the record of a commit, which is empty if there is none. An error is a [metrics.Gap].
func (s *Store) Read(commit string) (Record, error) {
	text, err := s.text(commit)
	if err != nil {
		return nil, err
	}
	rec, err := Parse(text, commit)
	return slices.DeleteFunc(rec, func(p Part) bool { return p.Job != s.job }), err
}

func (s *Store) text(commit string) (text []byte, err error) {
	if commit == s.lastCommit {
		return s.lastText, nil
	}
	err = s.each([]string{commit}, func(_ int, note []byte) { text = note }) // nothing is read after it
	if err == nil {
		s.lastCommit, s.lastText = commit, text
	}
	return text, err
}

// each calls visit with the note of each commit that has one. The note is valid until the next call.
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
