//go:build linux

package whatif

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// This file finds the kernel that a pattern means, and the command that compiles it.

// A match is a kernel that the pattern matches.
type match struct {
	kernel  metrics.Kernel
	command *compiledb.Command
	arch    string // its target, as the command spells it
}

// find looks in the objects that the build left. Only if they lack the kernel does it compile files: those
// with no object or a changed source, and first those whose text has the kernel's name.
func (s *session) find(ctx context.Context) (*match, error) {
	if len(s.Commands) == 0 {
		return nil, errors.New("no command of " + compiledb.FileName + " compiles HIP or CUDA with clang, hipcc or nvcc")
	}
	var matches []match
	var likely, others []*compiledb.Command
	var names []string
	built := parallel.Map(len(s.Commands), func(i int) *report.Report { return scan.File(s.Commands[i].Output()) })
	s.objects = map[*compiledb.Command]*report.Report{}
	for i, c := range s.Commands {
		matches = append(matches, s.matchesIn(built[i], c)...)
		for j := range built[i].Kernels {
			names = append(names, functionOf(&built[i].Kernels[j]))
		}
		switch {
		case len(built[i].Kernels) > 0 && !isNewer(c.Source, c.Output()):
			s.objects[c] = built[i]
		case s.mentionsKernel(c.Source):
			likely = append(likely, c)
		default:
			others = append(others, c)
		}
	}
	var failure error
	for _, commands := range [][]*compiledb.Command{likely, others} {
		if len(matches) == 0 && len(commands) > 0 {
			var err error
			matches, err = s.compileToFind(ctx, commands)
			failure = cmp.Or(failure, err)
		}
	}
	if len(matches) > 0 {
		return s.choose(matches), nil
	}
	where := "of the build"
	if s.Targets != nil {
		where = "for " + strings.Join(s.Targets, " or ")
	}
	return nil, cmp.Or(failure, fmt.Errorf("no kernel %s matches %s%s", where, s.Kernel, phrase.Hint(s.Kernel, slices.DeleteFunc(names, func(name string) bool { return name == s.Kernel }))))
}

func isNewer(source, output string) bool {
	a, _ := checkout.StampOf(source) // a file that is absent counts as old
	b, _ := checkout.StampOf(output)
	return b.Before(a)
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

func (s *session) mentionsKernel(source string) bool {
	text, _ := os.ReadFile(source) // its compiler will say why it cannot be read
	return bytes.Contains(text, []byte(identifier.FindString(demangle.Short(s.Kernel))))
}

func (s *session) wants(arch string) bool {
	return s.Targets == nil || slices.ContainsFunc(s.Targets, func(wanted string) bool { return target.Fits(wanted, arch) })
}

func (s *session) matchesIn(build *report.Report, c *compiledb.Command) (matches []match) {
	for _, k := range listing.Filter(slices.Clone(build.Kernels), []string{s.Kernel}, nil) {
		m := match{kernel: k, command: c, arch: k.Target}
		if named := c.Targets(); !slices.Contains(named, m.arch) {
			if i := slices.IndexFunc(named, func(name string) bool { return target.Fits(name, k.Target) }); i >= 0 {
				m.arch = named[i]
			}
		}
		if s.wants(m.arch) {
			matches = append(matches, m)
		}
	}
	return matches
}

// compileToFind compiles each command as it is, for each of its targets. The error is of the first that
// failed, in case there is no match.
func (s *session) compileToFind(ctx context.Context, commands []*compiledb.Command) (matches []match, failure error) {
	s.Say(fmt.Sprintf("no built object has the kernel, so looking for it by compiling %s", phrase.Count(len(commands), "file")))
	var jobs []job
	for _, c := range commands {
		targets := slices.DeleteFunc(c.Targets(), func(name string) bool { return !s.wants(name) })
		if len(c.Targets()) == 0 {
			targets = s.Targets
			if targets == nil {
				targets = []string{""}
			}
		}
		for _, arch := range targets {
			jobs = append(jobs, job{c, arch})
		}
	}
	each(jobs, func(j job) { s.baseline(ctx, j) })
	for _, j := range jobs {
		if c := s.baseline(ctx, j); c.failure != "" {
			failure = cmp.Or(failure, notCompiled(j.unit, c))
		} else {
			matches = append(matches, s.matchesIn(c.build, j.unit)...)
		}
	}
	return matches, failure
}

// choose takes the worst of the matches. A kernel that has the very name comes before those that only
// contain it.
func (s *session) choose(matches []match) *match {
	isExact := func(m match) bool {
		return functionOf(&m.kernel) == s.Kernel || backend.Matches([]metrics.Kernel{m.kernel}, s.Kernel) != nil
	}
	if slices.ContainsFunc(matches, isExact) {
		matches = slices.DeleteFunc(matches, func(m match) bool { return !isExact(m) })
	}
	weight := func(k *metrics.Kernel) (figures []int) {
		for _, m := range []metrics.Metric{rule.SpillMetric(k), metrics.Scratch, metrics.SGPRSpill, metrics.VGPRCount} {
			least, _ := k.Bounds(m)
			figures = append(figures, least)
		}
		return figures
	}
	worst := slices.MaxFunc(matches, func(a, b match) int { return slices.Compare(weight(&a.kernel), weight(&b.kernel)) })
	if slices.ContainsFunc(matches, func(m match) bool { return m.kernel.Name != worst.kernel.Name }) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%d kernels match, counting each target, and this is the worst; a longer name or --target chooses another", len(matches)))
	}
	return &worst
}
