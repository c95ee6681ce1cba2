package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Base is the recorded commit that a change is compared with.
type Base struct {
	git.Summary
	Record Record
	Ref    string
	Back   int // commits before the merge base

	// Aged says that more than docs changed between it and the merge base, so a spill that it has
	// may have been cured since. Later is then the first record after the merge base, if there is one.
	Aged  bool
	Later Record
}

// String says which commit it is, and how far back.
func (b *Base) String() string {
	place := "the merge base with " + b.Ref
	if b.Back > 0 {
		place = phrase.Count(b.Back, "commit") + " before " + place
	}
	return fmt.Sprintf("%s (%s), %s", phrase.Commit(b.ID), b.Subject, place)
}

// PartsOf returns the parts that a build's kernels would be recorded as.
func PartsOf(build *report.Report) []string {
	parts := build.Targets()
	if slices.ContainsFunc(build.Kernels, func(k metrics.Kernel) bool { return k.Target == NoTarget }) {
		parts = append(parts, NoTarget)
	}
	return parts
}

// mostRecords bounds the search for a target's last record. A target that is new has none, and must
// not cost a read of the whole history.
const mostRecords = 50

// Base returns the record of the commit at which HEAD and ref parted, or else of its nearest
// recorded ancestor. It passes over a record that lacks some of the targets if an older one has
// them, since a job of a matrix may be late. An error that has a cure is a [metrics.Gap].
func (s *Store) Base(ref string, targets []string) (*Base, error) {
	parted, tip, err := s.mergeBase(ref)
	if err != nil {
		return nil, err
	}
	ancestors, err := s.repo.Ancestors(parted)
	if err != nil {
		return nil, err
	}
	recorded := s.firstRecorded(ancestors)
	if len(recorded) == 0 {
		return nil, s.noRecord(fmt.Sprintf("neither %s, the merge base with %s, nor an ancestor of it has a recorded report", phrase.Commit(parted), ref), parted)
	}
	commit, err := s.mostComplete(recorded, targets)
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return nil, s.noRecordOfJob(recorded[0])
	}
	record, readErr := s.Read(commit)
	summary, summaryErr := s.repo.Summarize(commit)
	back, backErr := s.repo.Distance(commit, parted)
	if err := cmp.Or(readErr, summaryErr, backErr, record.Conflict(commit)); err != nil {
		return nil, err
	}
	base := &Base{Summary: summary, Record: record, Ref: ref, Back: back}
	if back == 0 {
		return base, nil
	}
	same, err := s.repo.DifferInDocsOnly(commit, parted)
	if err != nil || same {
		return base, err
	}
	base.Aged = true
	base.Later, err = s.recordAfter(parted, tip, targets)
	return base, err
}

// firstRecorded returns the first few of the commits that have a record.
func (s *Store) firstRecorded(commits []string) []string {
	recorded := slices.DeleteFunc(commits, func(commit string) bool { return !s.Has(commit) })
	return recorded[:min(len(recorded), mostRecords)]
}

// recordAfter returns the first record on the way from a commit to tip, or nil.
func (s *Store) recordAfter(commit, tip string, targets []string) (Record, error) {
	descendants, err := s.repo.Descendants(commit, tip)
	recorded := s.firstRecorded(descendants)
	if len(recorded) == 0 {
		return nil, err
	}
	first, err := s.mostComplete(recorded, targets)
	if first == "" {
		return nil, err
	}
	record, readErr := s.Read(first)
	if cmp.Or(readErr, record.Conflict(first)) != nil {
		record = nil // it confirms nothing, and a clean build does not need it
	}
	return record, err
}

// mergeBase also returns the commit that ref names.
func (s *Store) mergeBase(ref string) (parted, other string, err error) {
	head, ok := s.repo.Resolve("HEAD")
	if !ok {
		return "", "", metrics.Gap{Cause: "no commit is checked out"}
	}
	other, ok = s.repo.Resolve(ref)
	if !ok {
		branch := strings.TrimPrefix(ref, "origin/")
		return "", "", metrics.Gap{
			Cause: "this clone has no commit " + ref,
			Cure:  fmt.Sprintf("a CI checkout often lacks other branches; run git fetch origin +%s:refs/remotes/origin/%[1]s, and give origin/%[1]s", branch),
		}
	}
	parted, err = s.repo.MergeBase(other)
	if err == nil && (parted == head || parted == other) {
		return parted, other, nil
	}
	// Where a shallow clone lacks history of either side, a later merge base may lie in that.
	for _, tip := range []string{head, other} {
		if cut, _ := s.repo.IsCut(tip, strings.Fields(parted)...); cut {
			return "", "", metrics.Gap{Cause: "this clone is too shallow to tell where HEAD parted from " + ref, Cure: fetchCure(true)}
		}
	}
	if err != nil {
		return "", "", metrics.Gap{Cause: "HEAD and " + ref + " have no history in common"}
	}
	return parted, other, nil
}

// mostComplete returns the first of the commits that has the most of the targets. It is empty if
// none has a part of the job.
func (s *Store) mostComplete(commits, targets []string) (best string, _ error) {
	most := -1
	consider := func(commit string, note []byte) {
		if n := s.countTargets(note, targets); n > most {
			best, most = commit, n
		}
	}
	first, err := s.text(commits[0]) // which nearly always has them all
	if err != nil {
		return "", err
	}
	consider(commits[0], first)
	if most < len(targets) {
		err = s.each(commits[1:], func(i int, note []byte) { consider(commits[i+1], note) })
	}
	return best, err
}

// countTargets counts the targets that a note may have. One that cannot be read may have all.
// It returns -1 for a note of other jobs.
func (s *Store) countTargets(note []byte, targets []string) (n int) {
	lines, foreign := linesByPart(note)
	if len(foreign) > 0 {
		return len(targets)
	}
	maps.DeleteFunc(lines, func(key Key, _ []line) bool { return key.Job != s.job })
	if len(lines) == 0 {
		return -1
	}
	for _, wanted := range targets {
		for key := range lines {
			if key.Name != OnlyTests && (key.Name == NoTarget || wanted == NoTarget || target.Fits(wanted, key.Name)) {
				n++
				break
			}
		}
	}
	return n
}

// noRecordOfJob names the jobs that a commit does have.
func (s *Store) noRecordOfJob(commit string) error {
	note, err := s.text(commit)
	if err != nil {
		return err
	}
	spell := func(job string) string {
		if job == "" {
			return "no --job"
		}
		return "--job " + job
	}
	lines, _ := linesByPart(note)
	jobs := map[string]bool{}
	for key := range lines {
		jobs[spell(key.Job)] = true
	}
	return metrics.Gap{
		Cause: "no report is recorded with " + spell(s.job),
		Cure:  fmt.Sprintf("give the --job of history record; %s was recorded with %s", phrase.Commit(commit), strings.Join(slices.Sorted(maps.Keys(jobs)), ", and with ")),
	}
}

// noRecord says how to get the records of the history of tip.
func (s *Store) noRecord(cause, tip string) error {
	cut, _ := s.repo.IsCut(tip)
	if cut {
		cause += ", as far as this shallow clone shows"
	}
	return metrics.Gap{Cause: cause, Cure: fetchCure(cut) + "; spillstat history record stores a commit's report"}
}

func fetchCure(shallow bool) string {
	if shallow {
		return "run git fetch --unshallow origin && " + FetchCommand
	}
	return "run " + FetchCommand
}
