//go:build linux

package whatif

// This file chooses the trials that are made without being asked for.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/run/whatif/srcedit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// A planner knows a kernel's code and its source. The zero value plans nothing.
type planner struct {
	kernel   *metrics.Kernel
	kind     compiledb.Kind
	profile  *traffic.Profile
	peaks    []advice.Pressure
	room     advice.Room
	isShort  bool // of registers, so that there is a room
	hasMacro bool // __launch_bounds__ is defined

	project srcedit.Project
	source  *srcedit.Kernel // nil if its definition cannot be edited
	nameOf  func(path string) string

	need              *advice.Pressure
	untried, launches []string
}

// study compiles the kernel with a line table, and finds it in the source.
func (s *session) study(ctx context.Context, k *metrics.Kernel) planner {
	p := planner{kernel: k, kind: s.Unit.Kind(), profile: &traffic.Profile{}}
	if c := s.start(ctx, s.main, compiledb.CodeWithLines); c.failure == "" {
		scanner := scan.Scanner{Decode: metrics.DecodeFigures, Origins: true}
		defer scanner.Close()
		if lined := named(scanner.File(c.output).Kernels, k.Name); lined != nil {
			profiles, _ := input.ProfilesAtOrigins([]*metrics.Kernel{lined}, traffic.Values) // without one, the figures choose
			if profiles[lined] != nil {
				p.profile = profiles[lined]
			}
		}
	}
	p.peaks = advice.PressuresOf(k, p.profile)
	p.room, p.isShort = advice.RoomFor(k, p.profile)
	if p.isShort && p.peaks != nil {
		p.need = &p.peaks[0]
	}
	read := s.read(ctx, s.main)
	if read.failure != "" {
		p.untried = []string{"any edit, since the file cannot be preprocessed: " + read.failure}
		return p
	}
	p.project, p.hasMacro = read.project(s.Root)
	p.nameOf = func(path string) string { return s.nameIn(p.project, read, path) }
	function := functionOf(k)
	function = function[strings.LastIndexByte(function, ':')+1:]
	var err error
	if p.source, err = p.project.Kernel(function, p.nameOf(p.profile.Start.File), p.profile.Start.Line); err == nil {
		p.launches = p.source.Launches(function)
	} else if p.isShort {
		p.skip("a launch bound", err)
	}
	return p
}

// nameIn returns the project's name for a file of the line table, or else the path as it is.
// With -ffile-prefix-map, only the end of the path is right.
func (s *session) nameIn(project srcedit.Project, read reading, path string) string {
	whole := path
	if !filepath.IsAbs(path) {
		whole = s.Unit.Dir + "/" + path
	}
	if whole = resolved(whole); read.has(whole) {
		if name, ok := under(s.Root, whole); ok {
			return name
		}
		return whole
	}
	parts := strings.Split(path, "/")
	for i := range parts {
		end := "/" + strings.Join(parts[i:], "/")
		found := slices.DeleteFunc(slices.Clone(project), func(f *srcedit.File) bool { return !strings.HasSuffix("/"+f.Name, end) })
		if len(found) == 1 {
			return found[0].Name
		}
	}
	return path
}

// skip notes an edit that cannot safely be made.
func (p *planner) skip(what string, why error) {
	if text := what + ", since " + why.Error(); !slices.Contains(p.untried, text) {
		p.untried = append(p.untried, text)
	}
}

// first returns the single edits that the kernel's peak and holders point to.
func (p *planner) first() (changes []Change) {
	switch {
	case p.kernel == nil:
		return nil
	case passes(p.kernel) && !p.isShort && p.kernel.IsNVIDIA() && p.kernel.Launch.MaxWorkgroup == 0:
		return lowerCaps(p.kind, p.kernel)
	case p.isShort && p.source != nil && p.kernel.SetsRegisters:
		changes = p.splits()
	case p.isShort && p.source != nil:
		changes = p.bounds()
	}
	for _, u := range p.blamedLoops() {
		changes = append(changes, unroll(u))
	}
	return changes
}

// second returns what is worth trying unless a trial has cured the kernel everywhere and harmed nothing:
// a still smaller bound, and several edits together. The trials are ranked, the best first.
func (p *planner) second(trials []*Trial) (changes []Change) {
	trials = slices.DeleteFunc(trials, func(t *Trial) bool { return t.edits == nil })
	if p.kernel == nil || passes(p.kernel) || len(trials) == 0 || trials[0].Outcome == Cures && trials[0].Left == nil && !trials[0].Harms() {
		return nil
	}
	changes = p.smallerBounds(trials)
	var bound, helpful, whole []Change
	for _, t := range trials {
		switch {
		case t.Unapplied != "":
		case t.loops == nil && bound == nil:
			bound = []Change{t.Change}
		case t.loops != nil && t.Outcome.IsGain():
			helpful = append(helpful, t.Change)
		case t.loops != nil && t.loops[0].count == srcedit.Whole: // an array leaves scratch only with the last of its loops
			whole = append(whole, t.Change)
		}
	}
	best := helpful[:min(len(helpful), 1)]
	for _, parts := range [][]Change{helpful, slices.Concat(helpful, whole), slices.Concat(bound, best), slices.Concat(bound, helpful, whole)} {
		if len(parts) > 1 {
			changes = append(changes, together(parts))
		}
	}
	return changes
}

// third gives some unrolling back to a loop, if the best cure is to roll it up.
func (p *planner) third(trials []*Trial) (changes []Change) {
	if len(trials) == 0 || trials[0].Outcome != Cures || len(trials[0].edits) != 1 || trials[0].loops == nil {
		return nil
	}
	for _, count := range []int{4, 2} {
		if u := trials[0].loops[0]; u.count == 1 && (u.Count <= 0 || count < u.Count) {
			changes = append(changes, unroll(unrolling{u.Loop, count}))
		}
	}
	return changes
}

func together(parts []Change) (all Change) {
	var names []string
	for _, c := range parts {
		if c.loops != nil && slices.ContainsFunc(all.loops, func(u unrolling) bool { return u.Loop == c.loops[0].Loop }) {
			continue
		}
		names = append(names, c.InSource)
		all.edits, all.loops = append(all.edits, c.edits...), append(all.loops, c.loops...)
		all.threads = max(all.threads, c.threads)
	}
	all.InSource = strings.Join(names, " + ")
	return all
}
