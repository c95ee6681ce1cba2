//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// A session is the checks on one locked GPU. Each returns what it saw, and an error if that is wrong.
type session struct {
	*options
	question
	driver answer
}

// checkGPU runs under spillrun exec.
func (o *options) checkGPU() int {
	dir, err := os.MkdirTemp("", "spillstat-hardware-")
	if err != nil {
		show("exec", "", err)
		return cli.CannotTell
	}
	defer os.RemoveAll(dir)
	s := &session{options: o, question: question{Backend: backend.CUDA, Dir: dir, Libraries: backend.Libraries{ROCm: o.rocm, Paths: map[string]string{}}}}
	if os.Getenv("HIP_VISIBLE_DEVICES") == "0" {
		s.Backend = backend.HIP
	}
	for _, lib := range o.libs {
		name, path, _ := strings.Cut(lib, "=")
		s.Libraries.Paths[name], _ = filepath.Abs(path) // or it does not load
	}
	if seen, err := s.exec(); !show("exec shows the runtime only the locked GPU", seen, err) {
		return cli.Findings
	}
	type check struct {
		name string
		run  func() (string, error)
	}
	checks := []check{
		{"registers and occupancy equal the driver's", s.figures},
		{"a right kernel passes", s.right},
		{"a wrong kernel fails", s.wrong},
		{"diff finds a slower kernel, and not the same one", s.slower},
		{"a spill inside a loop costs more than one around it", s.spills},
		{"diff names each harm that spills nothing; these are their costs", s.harms},
	}
	if o.hang > 0 { // last, since some drivers reset the GPU to end it
		checks = append(checks, check{"a hanging kernel times out", s.hanging}, check{"the GPU still works", s.right})
	}
	status := cli.Fine
	for _, c := range checks {
		if seen, err := c.run(); !show(c.name, seen, err) {
			status = cli.Findings
		}
	}
	return status
}

func (s *session) exec() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	exit, printed := process.Ask(ctx, process.Child{Word: askDriver}, s.question, func(a answer) { s.driver = a })
	if s.driver.Error != "" {
		return printed, errors.New(s.driver.Error)
	} else if s.driver.Figures == nil {
		return printed, fmt.Errorf("the process that loads the runtime %s", exit)
	}
	d := s.driver.Device
	return fmt.Sprintf("%s, %s, at %s, through %s", d.Name, d.Target, d.PCI, s.driver.Library.Path), nil
}

// kernel returns what spillstat reads from a build.
func (s *session) kernel(file string) *metrics.Kernel {
	r := (&scan.Scanner{Decode: metrics.DecodeFigures}).File(filepath.Join(s.Dir, file))
	return &append(r.Kernels, metrics.Kernel{})[0] // one with no figures fails every check
}

func (s *session) figures() (seen string, wrong error) {
	for _, b := range builds {
		if b.bound == 0 {
			continue
		}
		k := s.kernel(b.file)
		var ours figures
		ours.Registers, _ = k.Get(metrics.VGPRCount)
		waves, known := k.Get(metrics.Occupancy)
		if !k.IsNVIDIA() { // there it counts for each of four SIMDs
			waves *= 4
		}
		ours.Blocks = waves * s.driver.Device.WaveSize / b.bound
		theirs := s.driver.Figures[b.file]
		seen += fmt.Sprintf("%s: %d registers and %d blocks of %d; the driver says %d and %d\n", b.file, ours.Registers, ours.Blocks, b.bound, theirs.Registers, theirs.Blocks)
		if ours != theirs || !known {
			wrong = errors.New("they differ")
		}
	}
	return seen, wrong
}

// command runs one of the two programs, and requires an exit status and a piece of text.
func (s *session) command(status int, text string, args ...string) (string, error) {
	cmd := self(append(args, "--config=none")...)
	cmd.Dir = s.Dir
	out, _ := cmd.CombinedOutput() // its status tells
	if got := cmd.ProcessState.ExitCode(); got != status || !bytes.Contains(out, []byte(text)) {
		return string(out), fmt.Errorf("it exited %d, and should exit %d and say %q", got, status, text)
	}
	before, _, _ := bytes.Cut(out, []byte(text))
	lineStart := max(bytes.LastIndexByte(before, '\n'), 0)
	telling, _, _ := strings.Cut(string(out[lineStart:]), "\n\n")
	return telling, nil
}

// run runs one case, and leaves its report in NAME.json.
func (s *session) run(name, keys string, status int, text string) (string, error) {
	manifest := fmt.Sprintf("[[case]]\nbackend = %q\n%s\n", s.Backend, keys)
	for file, content := range map[string]string{name + ".toml": manifest, "kernels.hip": source} {
		if err := os.WriteFile(filepath.Join(s.Dir, file), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	args := []string{asSpillrun, "kernels", name + ".toml", "-o", name + ".json", "--rocm=" + s.rocm, fmt.Sprint("--min-time=", s.timed)}
	for lib, path := range s.Libraries.Paths {
		args = append(args, "--lib="+lib+"="+path)
	}
	return s.command(status, text, args...)
}

func axpy(expect int) string {
	return fmt.Sprintf(`source = "kernels.hip"
kernel = "axpy"
threads = 1000
block = 64
args = [
  { name = "y", type = "f32", count = 1000, fill = 1, expect = %d }, { type = "f32", count = 1000, fill = 2 },
  { type = "f32", value = 3 }, { type = "i32", value = 1000 },
]`, expect)
}

func (s *session) right() (string, error) { return s.run("right", axpy(7), cli.Fine, "; ran on ") }

func (s *session) wrong() (string, error) {
	return s.run("wrong", axpy(8), cli.Findings, "y[0] is 7, expected 8")
}

func (s *session) hanging() (string, error) {
	keys := fmt.Sprintf("code = 'hang'\nkernel = 'hang'\ntimeout = '%s'\nargs = [{ type = 'i32', count = 1, fill = 0 }]", s.hang)
	return s.run("hang", keys, cli.Findings, fmt.Sprintf("timed out after %s while running the kernel", s.hang))
}

// measure checks and times one of the widest builds, and returns its median in seconds.
func (s *session) measure(name, file string, steps int) (float64, error) {
	kernel, _, _ := strings.Cut(file, "-")
	return s.time(name, fmt.Sprintf(`code = %q
kernel = %q
grid = 256
block = 256
args = [
  { type = "f32", count = 65536, expect = %d }, { type = "f32", count = %d, fill = 0 },
  { type = "f32", value = 1 }, { type = "i32", value = %d },
]`, file, kernel, fullWidth*steps, fullWidth, steps))
}

// time runs a case that must pass, and returns its median in seconds.
func (s *session) time(name, keys string) (float64, error) {
	seen, err := s.run(name, keys, cli.Fine, "; ran on ")
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", name, err, seen)
	}
	timings := scan.File(filepath.Join(s.Dir, name+".json")).Timings
	if len(timings) != 1 {
		return 0, fmt.Errorf("%s was not timed", name)
	}
	return timings[0].Median, nil
}

func (s *session) slower() (string, error) {
	for name, steps := range map[string]int{"base": 2000, "again": 2000, "slow": 4000} {
		if _, err := s.measure(name, "within-fits", steps); err != nil {
			return "", err
		}
	}
	if seen, err := s.command(cli.Fine, "PASS", asSpillstat, "diff", "base.json", "again.json"); err != nil {
		return seen, err
	}
	return s.command(cli.Findings, "SLOWER", asSpillstat, "diff", "base.json", "slow.json")
}

func (s *session) spills() (seen string, _ error) {
	costs := map[string]float64{}
	for _, kernel := range []string{"within", "around"} {
		spilling := s.kernel(kernel + "-spills")
		inLoops, known := spilling.Get(metrics.LoopScratchOps)
		if rule.Spills(s.kernel(kernel+"-fits")) || !rule.Spills(spilling) || !known || (inLoops > 0) != (kernel == "within") {
			return seen, fmt.Errorf("this compiler does not make %s spill as the check needs: it has %d scratch instructions in loops", kernel, inLoops)
		}
		fits, err := s.measure(kernel+"-fits", kernel+"-fits", 2000)
		if err != nil {
			return seen, err
		}
		spills, err := s.measure(kernel+"-spills", kernel+"-spills", 2000)
		if err != nil {
			return seen, err
		}
		costs[kernel] = spills - fits
		seen += fmt.Sprintf("%s its loop: %.3f ms with the spill and %.3f ms without; %d scratch instructions in the loop\n", kernel, spills*1e3, fits*1e3, inLoops)
	}
	if costs["within"] <= costs["around"] {
		return seen, errors.New("it does not")
	}
	return seen, nil
}
