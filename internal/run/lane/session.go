//go:build linux

package lane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/repo/provenance"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// The files that a session leaves in its folder.
const (
	JUnitFile  = "junit.xml"
	ReportFile = "report.json"
)

// A Session runs lanes one after another in a checkout, and keeps their folders for the next.
type Session struct {
	Host
	Source, Work string // absolute
	Clean        bool   // empty the lanes' folders first
	LockWait     time.Duration
	Echo         io.Writer // see Runner

	// These are told what happens, as it does.
	Say    func(news string)
	Probed func([]probe.Tool)
	Row    func(*junit.Test)

	Results []*Result
	Own     []junit.Test // the rows that belong to no lane
	Report  report.Report
}

// Run runs every lane, whatever became of those before it. What stops it is a red row too.
// An error means that it could not store the results.
func (s *Session) Run(ctx context.Context, lanes []config.Lane) error {
	lock, err := Claim(ctx, s.Work, s.LockWait, func() { s.Say("waiting for another run in " + s.Work) })
	if err != nil {
		s.stop("build-root", err)
		return nil
	}
	defer lock.Close()
	defer s.Release()
	if err := errors.Join(os.RemoveAll(filepath.Join(s.Work, JUnitFile)), os.RemoveAll(filepath.Join(s.Work, ReportFile))); err != nil {
		return err
	}
	if r := s.prepare(ctx, lock, lanes); r != nil {
		for i := 0; i < len(lanes) && ctx.Err() == nil; i++ {
			s.runOne(ctx, r, &lanes[i])
		}
	}
	if ctx.Err() != nil {
		s.stop("lanes", context.Cause(ctx))
		s.Report.Gaps = append(s.Report.Gaps, metrics.Gap{Cause: fmt.Sprint("the run is not whole: ", context.Cause(ctx))})
	} else if counts := s.Counts(); counts.Total() == counts[junit.Skipped] {
		s.Report.Gaps = append(s.Report.Gaps, metrics.Gap{Cause: "nothing was measured"})
	}
	// Outside a checkout there is no source to record.
	if p, err := (provenance.Request{Source: s.Source}).Read(); err == nil {
		provenance.Record(&s.Report, p)
	}
	return errors.Join(
		files.Write(filepath.Join(s.Work, JUnitFile), s.WriteJUnit),
		files.Write(filepath.Join(s.Work, ReportFile), s.Report.Sorted().Write),
	)
}

// prepare returns nil if no lane may run.
func (s *Session) prepare(ctx context.Context, lock *os.File, lanes []config.Lane) *Runner {
	r, err := s.Runner(os.Environ(), filepath.Join(s.Work, "toolchain"), lock)
	if err != nil {
		s.stop("toolchain", err)
		return nil
	}
	r.Source, r.Work, r.Logs, r.Echo = s.Source, filepath.Join(s.Work, "lanes"), filepath.Join(s.Work, "logs"), s.Echo
	if s.Toolchain != "" || slices.ContainsFunc(lanes, func(l config.Lane) bool { return l.Tools != nil }) {
		tools := s.Tools(ctx, r, lanes)
		s.Probed(tools)
		for _, tool := range tools {
			if problem := tool.Problem(); problem != "" {
				s.stop("toolchain", errors.New(problem))
			}
		}
	}
	if s.Own != nil {
		return nil
	}
	return r
}

func (s *Session) runOne(ctx context.Context, r *Runner, l *config.Lane) {
	if s.Clean {
		if err := checkout.RemoveAll(filepath.Join(r.Work, l.Name)); err != nil {
			s.stop("lane-"+l.Name, err)
			return
		}
	}
	s.Say(fmt.Sprintf("lane %s: the log is %s", l.Name, filepath.Join(r.Logs, l.Name+".log")))
	res := r.Run(ctx, l)
	if res.Trouble != None && l.GivesKernels() {
		res.Gaps = append(res.Gaps, metrics.Gap{Cause: "the lane " + l.Name + " did not give all its kernels"})
	}
	s.Results = append(s.Results, res)
	s.Report.Add(&res.Report)
	for i := range res.Tests {
		s.Row(&res.Tests[i])
	}
}

func (s *Session) stop(name string, why error) {
	t := Own("spillrun", name, why.Error(), junit.Harness)
	s.Own, s.Report.Tests = append(s.Own, t), append(s.Report.Tests, t)
	s.Row(&t)
}

// WriteJUnit writes every row as a test.
func (s *Session) WriteJUnit(w io.Writer) error { return junit.Write(w, s.Report.Tests) }

// Counts counts the rows.
func (s *Session) Counts() junit.Counts { return testsummary.Count(s.Report.Tests) }

// Verdict fails a session with a red row, and passes one that measured something.
func (s *Session) Verdict() rule.Status {
	counts := s.Counts()
	return rule.Conclude(counts.Red() > 0, counts[junit.Passed] == 0)
}

// marker shows that a folder is ours to delete in. It is also the folder's lock.
const marker = ".spillrun"

// Claim makes dir the folder of a run, and waits while another run has it. It refuses a
// folder that holds something else. The lock lasts until the file is closed in every process.
func Claim(ctx context.Context, dir string, wait time.Duration, waiting func()) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if mark, markErr := os.Stat(filepath.Join(dir, marker)); err == nil && (markErr != nil || mark.IsDir()) && len(entries) > 0 {
		err = fmt.Errorf("%s is not empty, and spillrun did not make it; give another folder with --work", dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, marker), os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("another run held %s for all of %s", dir, wait))
	defer cancel()
	for first := true; err == nil; first = false {
		var got bool
		if got, err = files.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB); got {
			if err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666); err == nil {
				return lock, nil
			}
		} else if err == nil {
			if first {
				waiting()
			}
			time.Sleep(100 * time.Millisecond)
			err = context.Cause(ctx)
		}
	}
	return nil, errors.Join(err, lock.Close())
}
