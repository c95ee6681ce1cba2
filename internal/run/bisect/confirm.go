//go:build linux

package bisect

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file makes sure of an answer.

// confirm reports whether an answer stands. It rests on the bad candidate, and on the good parents of
// the candidates.
func (s *search) confirm(ctx context.Context, candidates []string) (stands bool, err error) {
	out, err := s.graph.Run([]byte(strings.Join(candidates, "\n")+"\n"), "rev-list", "--no-walk", "--parents", "--stdin")
	if err != nil {
		return false, err
	}
	pillars := slices.DeleteFunc(strings.Fields(string(out)), func(id string) bool { return s.findings[id] == nil && id != s.Good })
	stands, err = s.confirmRecords(ctx, pillars)
	if !stands {
		return false, err
	}
	return s.confirmBuilds(ctx, pillars)
}

func (s *search) isByRecord(id string) bool { return s.findings[id] != nil && s.findings[id].byRecord }

// confirmRecords builds those of the commits that were judged by their records, if others of them were
// built. The records may be of other flags, and then what seems a step between two commits is only one
// between two ways to build. If a verdict changes, the search starts again with no history.
func (s *search) confirmRecords(ctx context.Context, ids []string) (stands bool, err error) {
	isBuilt := func(id string) bool { return !s.isByRecord(id) && (id == s.Good || s.findings[id].diff != nil) }
	if !slices.ContainsFunc(ids, isBuilt) {
		return true, nil
	}
	for _, id := range ids {
		if !s.isByRecord(id) {
			continue
		}
		s.Say("to confirm its record: " + s.title(id))
		before := s.findings[id]
		after, err := s.judgeBuild(ctx, id, fromClean)
		if err != nil {
			return false, err
		}
		if after.status == rule.Unknown {
			return false, metrics.Gap{
				Cause: "the search ends between a build and the record of " + s.title(id) + ", which may be of other flags and cannot be confirmed: " + after.why,
				Cure:  "have --build mend that commit, or record its neighbours too",
			}
		}
		s.note(id, after, "")
		if after.status != before.status {
			s.Warnings = append(s.Warnings, "the records were not used, since a build of "+s.title(id)+" does not agree with its record")
			return false, s.forgetHistory(ctx)
		}
	}
	return true, nil
}

// forgetHistory drops every verdict, since even those on builds may rest on the good commit's record.
func (s *search) forgetHistory(ctx context.Context) error {
	s.store, s.recordedBase, s.Recorded = nil, nil, 0
	clear(s.findings)
	if s.builtBase != nil {
		return nil
	}
	return s.buildBase(ctx)
}

// confirmBuilds builds again, without an earlier step's files, those of the commits that may have been
// judged with them. If a verdict then changes, all such verdicts are dropped.
func (s *search) confirmBuilds(ctx context.Context, ids []string) (stands bool, err error) {
	for _, id := range ids {
		before := s.findings[id]
		if before == nil || !before.inDoubt {
			continue
		}
		after, err := s.rebuild(ctx, id)
		if err != nil {
			return false, err
		}
		if after.status != before.status {
			s.Say("an earlier step's files changed a verdict, so the search goes on without them")
			s.builder.least = fromClean
			maps.DeleteFunc(s.findings, func(_ string, f *finding) bool { return f.inDoubt })
			return false, nil
		}
	}
	return true, nil
}
