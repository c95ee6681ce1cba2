//go:build linux

package bisect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file gives one commit its verdict.

// A finding is the verdict on a commit. Unknown means that it is skipped.
type finding struct {
	status    rule.Status
	diff      *gate.Diff // nil if there was nothing to compare
	why       string     // it is skipped
	inDoubt   bool       // an earlier step may show in it, so no answer can rest on it
	byRecord  bool       // it was not built
	unmatched bool       // neither it nor the good commit has a kernel that the filter matches
}

func (s *search) title(id string) string {
	return phrase.Commit(id) + " " + s.summary(id).Subject
}

// loadBase gets the good commit's kernels, from its record if it has one.
func (s *search) loadBase(ctx context.Context) error {
	s.Say("the good end: " + s.title(s.Good))
	s.recordedBase = s.recorded(s.Good)
	if s.recordedBase == nil {
		return s.buildBase(ctx)
	}
	s.Recorded++
	s.findings[s.Good] = &finding{status: rule.Pass, byRecord: true}
	s.Say("  " + phrase.Count(len(s.recordedBase.Kernels), "kernel") + ", recorded")
	return nil
}

func (s *search) buildBase(ctx context.Context) error {
	b, err := s.builder.build(ctx, s.Good, fromClean)
	if err != nil {
		return err
	} else if b.failure != "" {
		return fmt.Errorf("the good commit %s does not build: %s", phrase.Commit(s.Good), b.failure)
	} else if gaps := gate.InputGaps(b.Report, s.Policy); len(gaps) > 0 {
		return metrics.Gap{Cause: fmt.Sprintf("the good commit %s cannot be judged: %v", phrase.Commit(s.Good), gaps[0]), Cure: gaps[0].Cure}
	}
	s.builtBase = b.Report
	delete(s.findings, s.Good)
	s.Say("  " + phrase.Count(len(b.Kernels), "kernel") + " in the build of the good commit")
	return nil
}

// recorded returns the kernels that history has for a commit, or nil. A record is passed over if it is
// damaged, lacks what is asked for, was made with uncommitted changes, or may be of another job.
func (s *search) recorded(id string) *report.Report {
	if s.store == nil || !s.store.Has(id) {
		return nil
	}
	record, err := s.store.Read(id)
	if err != nil {
		s.Warnings = append(s.Warnings, "a commit was built, since its record cannot be read: "+err.Error())
		return nil
	}
	r := record.Report(s.Targets)
	lacksTarget := slices.ContainsFunc(s.Targets, func(wanted string) bool {
		return !slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return target.Covers(wanted, k.Target) })
	})
	lacksCode := slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return k.Launch.WaveSize != 0 && k.Bytes()+k.Mix() == "" }) // as an older release stored it
	isDirty := slices.ContainsFunc(record, func(p history.Part) bool { return p.Dirty })
	if len(r.Kernels) == 0 || lacksTarget || lacksCode || isDirty || record.Conflict(id) != nil {
		return nil
	}
	return r
}

// judge returns the verdict on a commit, which it gives only once.
func (s *search) judge(ctx context.Context, id, progress string) (*finding, error) {
	if f := s.findings[id]; f != nil {
		return f, nil
	}
	s.Say(progress + ": " + s.title(id))
	if f := s.judgeRecord(id); f != nil {
		s.Recorded++
		return s.note(id, f, ", by its record"), nil
	}
	f, err := s.judgeBuild(ctx, id, incremental)
	if err != nil {
		return nil, err
	}
	return s.note(id, f, ""), nil
}

// rebuild builds a commit again, from clean.
func (s *search) rebuild(ctx context.Context, id string) (*finding, error) {
	s.Say("to confirm, without the files of earlier steps: " + s.title(id))
	f, err := s.judgeBuild(ctx, id, fromClean)
	if err != nil {
		return nil, err
	}
	return s.note(id, f, ""), nil
}

func (s *search) note(id string, f *finding, how string) *finding {
	s.findings[id] = f
	s.Say("  " + map[rule.Status]string{rule.Pass: "good", rule.Fail: "bad", rule.Unknown: "skipped: " + f.why}[f.status] + how)
	return f
}

// judgeRecord returns nil if history cannot decide.
func (s *search) judgeRecord(id string) *finding {
	head, base := s.recorded(id), cmp.Or(s.recordedBase, s.builtBase)
	if head == nil || !sameTargets(base, head) || s.recordedBase == nil && !sameCompilers(base, head) {
		return nil
	}
	if f := s.compare(base, head); f.status != rule.Unknown {
		f.byRecord = true
		return f
	}
	return nil
}

func (s *search) judgeBuild(ctx context.Context, id string, how care) (*finding, error) {
	b, err := s.builder.build(ctx, id, how)
	if err != nil {
		return nil, err
	} else if b.failure != "" {
		return &finding{status: rule.Unknown, why: b.failure}, nil
	}
	// A record from another compiler would blame the commit for what the compiler does.
	if s.builtBase == nil && len(b.Kernels) > 0 && (!sameTargets(s.recordedBase, b.Report) || !sameCompilers(s.recordedBase, b.Report)) {
		s.Say("  the good commit was recorded with other targets or another compiler, so it is built too")
		if err := s.buildBase(ctx); err != nil {
			return nil, err
		}
	}
	f := s.compare(cmp.Or(s.builtBase, s.recordedBase), b.Report)
	if f.status != rule.Unknown {
		f.inDoubt = !b.clean
		return f, nil
	}
	if b.clean && s.builtBase == nil && len(gate.InputGaps(b.Report, s.Policy)) == 0 {
		s.Say("  the good commit's record may be of another build, so it is built too")
		if err := s.buildBase(ctx); err != nil {
			return nil, err
		}
		return s.compare(s.builtBase, b.Report), nil
	}
	if b.clean {
		return f, nil
	}
	s.Say("  building again from clean, since " + f.why)
	if f, err = s.judgeBuild(ctx, id, fromClean); err == nil && f.status != rule.Unknown {
		s.builder.least = fromClean // incremental builds do not give all kernels, as with a log
	}
	return f, err
}

// compare is spillstat diff, except that a commit may lack the kernels that the filter matches.
func (s *search) compare(base, head *report.Report) *finding {
	whole := *head
	whole.Gaps = gate.InputGaps(head, s.Policy)
	filter := s.Policy.Filter
	res, kept := filter.Narrow(s.Compare, base, &whole)
	f := &finding{diff: gate.JudgeDiff(res, s.Policy, s.Triggers)}
	f.unmatched = kept == 0 && filter.Keeps != nil && !slices.ContainsFunc(base.Kernels, func(k metrics.Kernel) bool { return filter.Keeps(&k) })
	f.status = f.diff.Verdict
	if f.status == rule.Unknown && len(f.diff.Gaps) > 0 {
		f.why = strings.ReplaceAll(f.diff.Gaps[0].Error(), s.builder.folder()+"/", "")
	}
	return f
}

func sameTargets(a, b *report.Report) bool {
	return slices.Equal(history.PartsOf(a), history.PartsOf(b))
}

// sameCompilers gives the benefit of the doubt to a report that names none, as most logs do.
func sameCompilers(a, b *report.Report) bool {
	x, y := a.Provenance.Compilers, b.Provenance.Compilers
	return len(x) == 0 || len(y) == 0 || slices.Equal(x, y)
}
