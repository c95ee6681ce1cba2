package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/junit"
)

// The kinds of result that a lane can give.
const (
	Pytest  = "pytest"
	JUnit   = "junit"
	Rows    = "rows"
	Exit    = "exit"
	Kernels = "kernels"
	Spills  = "spills"
)

// A GPUNeed says whether a lane takes a GPU. It is empty for the default of the lane's kind.
type GPUNeed string

// The needs.
const (
	NoGPU       GPUNeed = "false"    // the lane sees none
	OptionalGPU GPUNeed = "optional" // it takes one if it can
	RequiredGPU GPUNeed = "true"     // it does not run without one
)

// UnmarshalText lets the key be a boolean. [Lane.Complete] reports a wrong value, with its line.
func (n *GPUNeed) UnmarshalText(text []byte) error {
	*n = GPUNeed(text)
	return nil
}

// A Lane is one [[lane]]. The manual describes its keys.
type Lane struct {
	Name    string            `toml:"name"`
	Kind    string            `toml:"kind"`
	Origin  string            `toml:"origin"`
	Setup   []Step            `toml:"setup"`
	Run     string            `toml:"run"`
	Each    []string          `toml:"each"`
	Dir     string            `toml:"dir"`
	Env     map[string]string `toml:"env"`
	Timeout string            `toml:"timeout"`
	GPU     GPUNeed           `toml:"gpu"`
	Tools   []string          `toml:"tools"`

	Tier     junit.Tier        `toml:"tier"`
	Floor    junit.Tier        `toml:"floor"`
	MinRows  int               `toml:"min-rows"`
	Launches bool              `toml:"launches"`
	Control  map[string]string `toml:"control"`

	Report        string `toml:"report"`
	FailureStatus []int  `toml:"failure-status"`

	Manifest    string   `toml:"manifest"`
	CompileOnly bool     `toml:"compile-only"`
	Targets     []string `toml:"targets"`

	Inputs      []string `toml:"inputs"`
	Max         []string `toml:"max"`
	Min         []string `toml:"min"`
	Ignore      []string `toml:"ignore"`
	Set         string   `toml:"set"`
	FreshInputs bool     `toml:"fresh-inputs"`
	Baseline    string   `toml:"baseline"`
	MinKernels  int      `toml:"min-kernels"`

	Limit time.Duration `toml:"-"` // from Timeout
	Rules []rule.Rule   `toml:"-"` // from Max and Min
}

// IsStatic reports whether a lane is there for its kernels' registers, and runs no test.
func (l *Lane) IsStatic() bool { return l.Kind == Spills || l.CompileOnly }

// GivesKernels reports whether a lane's kernels can be held to rules.
func (l *Lane) GivesKernels() bool { return l.Kind == Spills || l.Kind == Kernels }

// A Step is a command that sets a lane up.
type Step struct {
	Name string     `toml:"name"`
	Run  string     `toml:"run"`
	Tier junit.Tier `toml:"tier"`
}

// UnmarshalText lets a step be only its command.
func (s *Step) UnmarshalText(text []byte) error {
	s.Run = string(text)
	return nil
}

// Lanes returns the lanes with the given names, or all, in the file's order and with
// their defaults filled in.
func (f *File) Lanes(names ...string) ([]Lane, error) {
	lanes := slices.Clone(f.lanes)
	var known []string
	for i := range lanes {
		l := &lanes[i]
		key, problem := l.Complete()
		if slices.Contains(known, l.Name) {
			key, problem = "name", fmt.Sprintf("another lane is named %q", l.Name)
		}
		if problem != "" {
			return nil, f.Errorf(fmt.Sprintf("lane.%d.%s", i, key), "%s", problem)
		}
		known = append(known, l.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) && name != "all" {
			return nil, f.Errorf("", "no lane is named %q%s", name, phrase.Hint(name, known))
		}
	}
	return slices.DeleteFunc(lanes, func(l Lane) bool {
		return len(names) > 0 && !slices.Contains(names, l.Name) && !slices.Contains(names, "all")
	}), nil
}

var laneName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// Complete fills in the defaults, and returns the first key that is wrong.
func (l *Lane) Complete() (key, problem string) {
	l.Kind, l.MinRows, l.Timeout = cmp.Or(l.Kind, Exit), cmp.Or(l.MinRows, 1), cmp.Or(l.Timeout, "30m")
	if l.Tier == "" && (l.Kind == Kernels || l.Kind == Spills) {
		l.Tier = junit.Compiler
	}
	l.Tier = cmp.Or(l.Tier, junit.Unmeasured)
	if l.GPU == "" && l.Kind == Kernels && !l.CompileOnly {
		l.GPU = OptionalGPU
	}
	l.GPU = cmp.Or(l.GPU, NoGPU)
	if l.FailureStatus == nil {
		l.FailureStatus = []int{1, 8} // of pytest and googletest, and of CTest
	}
	l.Setup, l.Rules = slices.Clone(l.Setup), nil
	for i := range l.Setup {
		s := &l.Setup[i]
		s.Name, s.Tier = cmp.Or(s.Name, fmt.Sprint("setup-", i+1)), cmp.Or(s.Tier, junit.Harness)
		if s.Run == "" || !s.Tier.Valid() {
			return fmt.Sprint("setup.", i), "a step needs run, and its tier must be one of " + fmt.Sprint(junit.Tiers())
		}
	}
	for i, texts := range [][]string{l.Max, l.Min} {
		key := []string{"max", "min"}[i]
		for _, text := range texts {
			var err error
			if l.Rules, err = rule.Append(l.Rules, respell(key, text), key == "min"); err != nil {
				return key, err.Error()
			}
		}
	}
	for _, name := range l.Targets {
		if err := target.CheckName(name); err != nil {
			return "targets", err.Error()
		}
	}
	l.Limit, _ = time.ParseDuration(l.Timeout)
	return l.firstMistake()
}

func (l *Lane) firstMistake() (key, problem string) {
	kinds := []string{Pytest, JUnit, Rows, Exit, Kernels, Spills}
	hasReport := l.Kind == Pytest || l.Kind == JUnit
	for _, check := range []struct {
		wrong        bool
		key, problem string
	}{
		{!laneName.MatchString(l.Name), "name", "a lane needs a name of up to 64 ASCII letters, digits, dots, - and _"},
		{slices.Contains([]string{"all", "setup", "environment"}, l.Name), "name", fmt.Sprintf("the name %q is reserved", l.Name)},
		{!slices.Contains(kinds, l.Kind), "kind", "kind must be one of " + fmt.Sprint(kinds) + phrase.Hint(l.Kind, kinds)},
		{!l.Tier.Valid(), "tier", "tier must be one of " + fmt.Sprint(junit.Tiers())},
		{l.Floor != "" && !l.Floor.Valid(), "floor", "floor must be one of " + fmt.Sprint(junit.Tiers())},
		{l.Limit <= 0, "timeout", `timeout must be a duration such as "30m"`},
		{!slices.Contains([]GPUNeed{NoGPU, OptionalGPU, RequiredGPU}, l.GPU), "gpu", `gpu must be true, false or "optional"`},
		{l.MinRows < 1, "min-rows", "min-rows must be at least 1"},
		{l.Kind == Kernels && (l.Manifest == "" || l.Run != ""), "manifest", "a lane of kernels takes a manifest, and no run"},
		{l.Kind != Kernels && (l.Manifest != "" || l.CompileOnly), "kind", `manifest and compile-only are for kind = "kernels"`},
		{l.Kind != Spills && (l.Inputs != nil || l.MinKernels != 0), "kind", `inputs and min-kernels are for kind = "spills"`},
		{!l.GivesKernels() && (l.Rules != nil || l.Ignore != nil || l.Set != "" || l.Baseline != ""), "kind", `max, min, ignore, set and baseline are for kind = "spills" and "kernels"`},
		{l.FreshInputs && l.Inputs == nil, "fresh-inputs", "fresh-inputs needs inputs"},
		{l.Kind != Kernels && l.Run == "" && l.Inputs == nil, "run", "the lane needs a command in run"},
		{l.Floor != "" && !hasReport && l.Kind != Rows, "floor", `floor is for kind = "junit", "pytest" and "rows"; other lanes take tier`},
		{l.Report != "" && !hasReport, "report", `report is for kind = "junit" and "pytest"`},
		{l.Each != nil && (len(l.Each) == 0 || l.Run == "" || l.Kind == Spills), "each", "each needs items, and a command that gives test results"},
	} {
		if check.wrong {
			return check.key, check.problem
		}
	}
	return "", ""
}
