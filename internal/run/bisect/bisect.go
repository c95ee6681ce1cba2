//go:build linux

// Package bisect finds the first commit whose kernels fail a diff against those of a good commit.
//
// It takes a commit's kernels from recorded history, or else builds the commit in one scratch
// checkout, which it keeps between steps. The user's repository is only read.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Request is a range of commits, and how to build and judge each.
type Request struct {
	Repo      *checkout.Repo
	Good, Bad string // whole ids

	Build   string        // a script, run in the checkout's counterpart of the working folder
	Inputs  []string      // what it makes, from that folder; [input.Stdin] is what it prints
	Timeout time.Duration // for each build
	Targets []string      // keep only the kernels of these, if any

	Compare   diff.Options
	Policy    gate.Policy
	Triggers  gate.Triggers
	Enums     *demangle.Enums // for names; may be nil
	NoHistory bool
	Job       string // whose records are used

	Logs string // empty for a new folder in the user's cache
	Say  func(news string)
	Echo io.Writer // if not nil, it gets what the builds print
}

// A Result is the first bad commit, or why there is none.
type Result struct {
	Commit *git.Summary // nil if it was not found
	// Candidates holds the commits that may be the first bad one, oldest first, if skips leave several.
	Candidates []git.Summary
	Diff       *gate.Diff // of Commit, or else of the last candidate, against the good commit; may be nil
	Skipped    []Skip

	Built, Recorded int // how many builds ran, and how many commits were judged by their record
	Gaps            []metrics.Gap
	Warnings        []string
}

// A Skip is a commit that could not be judged.
type Skip struct {
	git.Summary
	Why string
}

type search struct {
	Request
	Result
	graph   git.Repo // the scratch repository, which has none of the user's refs/bisect
	builder *builder
	store   *history.Store // or nil

	recordedBase, builtBase *report.Report // the good commit's kernels; either may be nil
	findings                map[string]*finding
}

// Run searches. What keeps it from an answer is a gap of the result.
func Run(ctx context.Context, req Request) *Result {
	s := &search{Request: req, findings: map[string]*finding{}}
	scratch, err := checkout.NewScratch("bisect")
	if err == nil {
		err = s.run(ctx, scratch)
		if cleanErr := scratch.Remove(); cleanErr != nil {
			s.Warnings = append(s.Warnings, "the next run will remove what is left: "+cleanErr.Error())
		}
	}
	if ctx.Err() != nil {
		s.Commit, s.Candidates, s.Diff, err = nil, nil, nil, context.Cause(ctx)
	}
	if gap, ok := errors.AsType[metrics.Gap](err); ok {
		s.Gaps = append(s.Gaps, gap)
	} else if err != nil {
		s.Gaps = append(s.Gaps, metrics.Gap{Cause: err.Error()})
	}
	return &s.Result
}

func (s *search) run(ctx context.Context, scratch *checkout.Scratch) error {
	if err := s.checkRange(ctx); err != nil {
		return err
	}
	if err := s.prepare(ctx, scratch); err != nil {
		return err
	}
	defer s.listSkips()
	if err := s.loadBase(ctx); err != nil {
		return err
	}
	for {
		candidates, err := s.narrow(ctx)
		if err != nil {
			return err
		}
		if stands, err := s.confirm(ctx, candidates); err != nil {
			return err
		} else if stands {
			return s.conclude(candidates)
		}
	}
}

func (s *search) checkRange(ctx context.Context) error {
	repo := s.Repo.Supervised(ctx)
	isCut, err := repo.IsCut(s.Bad, s.Good)
	if err != nil {
		return err
	} else if isCut {
		return metrics.Gap{Cause: "this clone is shallow, and lacks commits between the two", Cure: "git fetch --unshallow"}
	}
	isBefore, err := repo.IsAncestor(s.Good, s.Bad)
	if err == nil && (!isBefore || s.Good == s.Bad) {
		return metrics.Gap{
			Cause: fmt.Sprintf("the good commit %s is not an ancestor of the bad one, %s", phrase.Commit(s.Good), phrase.Commit(s.Bad)),
			Cure:  "give the older commit first; for two branches, git merge-base names the commit at which they parted",
		}
	}
	return err
}

func (s *search) prepare(ctx context.Context, scratch *checkout.Scratch) error {
	tree, err := s.Repo.CheckOut(ctx, scratch, "tree", s.Good)
	if err != nil {
		return fmt.Errorf("the good commit cannot be checked out: %w", err)
	}
	s.graph = tree.Supervised(ctx)
	s.builder = &builder{Request: &s.Request, tree: tree, lock: scratch.Lock}
	if !s.NoHistory {
		s.store, err = history.Open(s.Repo.Supervised(ctx), s.Job)
	}
	return err
}

// summary describes a commit. If git cannot, the id alone still names it.
func (s *search) summary(id string) git.Summary {
	summary, _ := s.graph.Summarize(id)
	return summary
}

func (s *search) listSkips() {
	for id, f := range s.findings {
		if f.status == rule.Unknown {
			s.Skipped = append(s.Skipped, Skip{s.summary(id), f.why})
		}
	}
	slices.SortFunc(s.Skipped, func(a, b Skip) int { return cmp.Or(a.Date.Compare(b.Date), strings.Compare(a.ID, b.ID)) })
	s.Built = s.builder.builds
}

// conclude takes the commits that may be the first bad one, of which the last is known to be bad.
func (s *search) conclude(candidates []string) error {
	last := candidates[len(candidates)-1]
	s.Diff = s.findings[last].diff
	s.Diff.BaseName, s.Diff.HeadName, s.Diff.Enums = phrase.Commit(s.Good), phrase.Commit(last), s.Enums
	s.Warnings = append(s.Warnings, s.Diff.Warnings...)
	if len(candidates) == 1 {
		s.Commit = new(s.summary(last))
		return nil
	}
	for _, id := range candidates {
		s.Candidates = append(s.Candidates, s.summary(id))
	}
	return metrics.Gap{
		Cause: fmt.Sprintf("the first bad commit is one of %d, since %s", len(candidates), phrase.Count(len(candidates)-1, "{commit was|commits were} skipped")),
		Cure:  "have --build mend what keeps them from building, and bisect again",
	}
}
