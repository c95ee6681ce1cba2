//go:build linux

package bisect

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file chooses which commit to judge next.

// narrow checks the bad end, and then judges commits until only skipped ones stand before a bad one.
// It returns those, oldest first, and last the bad one.
func (s *search) narrow(ctx context.Context) ([]string, error) {
	if err := s.checkBadEnd(ctx); err != nil {
		return nil, err
	}
	bad, skips := s.Bad, 0
	for {
		left, err := s.between(bad, "--bisect-all")
		if err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(id string) bool { return id == bad || s.findings[id] != nil && s.findings[id].status != rule.Fail })
		if len(left) == 0 {
			return s.between(bad, "--topo-order", "--reverse")
		}
		id := s.choose(left, skips)
		progress := fmt.Sprintf("%s left, about %s", phrase.Count(len(left), "commit"), phrase.Count(bits.Len(uint(len(left))), "step"))
		f, err := s.judgeOnBranch(ctx, id, progress)
		switch {
		case err != nil:
			return nil, err
		case f.status == rule.Unknown:
			skips++
		case f.status == rule.Fail:
			bad, skips = id, 0
		default:
			skips = 0
		}
	}
}

func (s *search) checkBadEnd(ctx context.Context) error {
	f, err := s.judge(ctx, s.Bad, "the bad end")
	if err == nil && f.status == rule.Pass && f.inDoubt {
		f, err = s.rebuild(ctx, s.Bad)
	}
	switch {
	case err != nil:
		return err
	case f.status == rule.Unknown:
		return fmt.Errorf("the bad commit %s cannot be judged: %s", phrase.Commit(s.Bad), f.why)
	case f.status == rule.Pass && f.unmatched:
		return fmt.Errorf("no kernel of either end matches %s", s.Policy.Filter.Text)
	case f.status == rule.Pass:
		s.Diff = f.diff
		return metrics.Gap{
			Cause: fmt.Sprintf("the bad commit %s is not bad: its diff against %s passes", phrase.Commit(s.Bad), phrase.Commit(s.Good)),
			Cure:  "give an older good commit, or the rules and --fail-on of the check that is red",
		}
	}
	return nil
}

// between lists the commits up to bad that no good commit has in its history.
func (s *search) between(bad string, options ...string) (ids []string, err error) {
	revisions := bad + "\n^" + s.Good + "\n"
	for id, f := range s.findings {
		if f.status == rule.Pass {
			revisions += "^" + id + "\n"
		}
	}
	out, err := s.graph.Run([]byte(revisions), slices.Concat([]string{"rev-list"}, options, []string{"--stdin"})...)
	for line := range strings.Lines(string(out)) {
		ids = append(ids, strings.Fields(line)[0]) // --bisect-all adds a distance
	}
	return ids, err
}

// choose takes from commits that are sorted by how well they halve the range. One that was judged or
// recorded costs no build. After skips it moves away from the middle, since the neighbours of a
// commit that does not build seldom do.
func (s *search) choose(commits []string, skips int) string {
	if i := slices.IndexFunc(commits, func(id string) bool { return s.findings[id] != nil || s.store != nil && s.store.Has(id) }); i >= 0 {
		return commits[i]
	}
	return commits[len(commits)*skips/(skips+3)]
}

// judgeOnBranch is like judge. But a branch that was started before the good commit may be bad only
// because it lacks that commit's gains. Such a branch is set aside, and its merge answers for it.
func (s *search) judgeOnBranch(ctx context.Context, id, progress string) (*finding, error) {
	out, err := s.graph.Run(nil, "merge-base", s.Good, id)
	fork := strings.TrimSpace(string(out))
	if fork == s.Good {
		return s.judge(ctx, id, progress)
	} else if err == nil { // or else it shares no history with the good commit
		f, err := s.judge(ctx, fork, "the start of a branch")
		if err != nil {
			return nil, err
		} else if f.status == rule.Pass {
			return s.judge(ctx, id, progress)
		}
	}
	const warning = "a merged branch was not searched, since its start does not pass against the good commit"
	if !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
	s.findings[id] = &finding{status: rule.Pass}
	return s.findings[id], context.Cause(ctx)
}
