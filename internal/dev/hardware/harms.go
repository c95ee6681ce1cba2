//go:build linux

package main

// This file times a pair of kernels for each harm of a diff that spills nothing.

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/run/backend"
)

//go:embed harms.hip
var harmSource string

// A harmPair is a kernel of harms.hip, built without its harm and with it.
type harmPair struct {
	harm    diff.Harm
	targets string // a pattern for those that have what it needs
}

var harmPairs = []harmPair{
	{diff.LostMatrix, `^(gfx(908|90a|94|95|11|120)|sm_(75|[89]|1\d\d))`},
	{diff.Serialized, `^sm_90`},
	{diff.NewFP64, ``},
	{diff.Narrowed, ``},
	{diff.NewGeneric, ``},
	{diff.MoreCopies, `^gfx`},
}

// harmPairsFor returns the pairs that can be built for a target.
func harmPairsFor(target string) []harmPair {
	return slices.DeleteFunc(slices.Clone(harmPairs), func(p harmPair) bool { return !regexp.MustCompile(p.targets).MatchString(target) })
}

// files names the two builds.
func (p harmPair) files() (sound, harmed string) {
	return string(p.harm) + "-sound", string(p.harm) + "-harmed"
}

// compile leaves both builds in the question's folder.
func (p harmPair) compile(q question, target string) error {
	if p.harm == diff.Serialized {
		target = "sm_90a"
	}
	sound, harmed := p.files()
	for file, define := range map[string]string{sound: "-DSOUND", harmed: "-DHARMED"} {
		source := backend.Source{Text: harmSource, Options: []string{"-DHARM_" + string(p.harm), define}}
		code, err := backend.Compile(q.Backend, q.Libraries, source, target, "harm")
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := os.WriteFile(filepath.Join(q.Dir, file), code.Image, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// harms requires that diff name each harm, and tells what it costs. Any cost passes, since that
// depends on the GPU.
func (s *session) harms() (seen string, _ error) {
	for _, p := range harmPairsFor(s.driver.Device.Target) {
		sound, harmed := p.files()
		if said, err := s.command(cli.Findings, "accept="+string(p.harm), asSpillstat, "diff", sound, harmed, "--fail-on="+string(p.harm)); err != nil {
			return seen + said, fmt.Errorf("%s: %w", p.harm, err)
		}
		without, err := s.timeHarm(sound)
		if err != nil {
			return seen, err
		}
		with, err := s.timeHarm(harmed)
		if err != nil {
			return seen, err
		}
		seen += fmt.Sprintf("%s: %.3f ms with the harm and %.3f ms without, %.2f times as long\n", p.harm, with*1e3, without*1e3, with/without)
	}
	return seen, nil
}

func (s *session) timeHarm(file string) (float64, error) {
	const steps = 2000
	return s.time(file, fmt.Sprintf(`code = %q
kernel = "harm"
grid = 256
block = 256
args = [
  { type = "f32", count = 65536, expect = %d }, { type = "f32", count = 262144, fill = 0 },
  { type = "i32", value = 1 }, { type = "i32", value = %[2]d },
]`, file, steps))
}
