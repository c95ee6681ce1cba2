package code

// These tests compare the decoders with the vendors' own disassemblers, on libraries that others
// wrote. They take a small part of each by default. For more:
//
//	go test ./internal/code -run Listing -v -library FILE -megabytes 1000

import (
	"bufio"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/model/traffic"

	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/amdgpu"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

var (
	library   = flag.String("library", "", "compare the listings of this library, not the default one")
	megabytes = flag.Float64("megabytes", 4, "how much of the library to compare")
	stride    = flag.Int("stride", 1, "take only every Nth code object")
)

// A sample is a code object or a cubin, in a file of its own.
type sample struct {
	path    string
	kernels []metrics.Kernel
	*machineCode
}

// eachSample visits the objects of one kind in a library, as many as the flags allow.
func eachSample(t *testing.T, path string, kind walk.Kind, visit func(sample)) {
	t.Helper()
	budget, seen, visited := int64(*megabytes*(1<<20)), 0, 0
	file := filepath.Join(t.TempDir(), "object")
	walk.Each(func(item walk.Item) {
		if item.Kind != kind || t.Failed() || item.Code.Size() > budget {
			return
		}
		seen++
		kernels := kernelsOf(t, item)
		if len(kernels) == 0 || seen%*stride != 0 {
			return
		}
		data, err := io.ReadAll(io.NewSectionReader(item.Code, 0, item.Code.Size()))
		must(t, err)
		must(t, os.WriteFile(file, data, 0o600))
		m, err := openMachineCode(section(data), kernels[0].Target)
		must(t, err)
		if m.amd != nil || m.nvidia != nil {
			budget, visited = budget-item.Code.Size(), visited+1
			visit(sample{file, kernels, m})
		}
	}).Path(path)
	if visited == 0 && !t.Failed() {
		t.Fatalf("%s has no object to compare", path)
	}
}

func kernelsOf(tb testing.TB, item walk.Item) []metrics.Kernel {
	tb.Helper()
	if item.Kind == walk.Cubin {
		cubin, err := nvidia.ReadCubin(item.Code, item.Code.Size())
		must(tb, err)
		return cubin.Kernels
	}
	object, err := amdgpu.ReadCodeObject(item.Code, item.Code.Size())
	must(tb, err)
	return object.Kernels
}

// eachLineOf runs a program and visits the lines that it prints.
func eachLineOf(t *testing.T, visit func(string), program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		visit(lines.Text())
	}
	must(t, lines.Err())
	if err := command.Wait(); err != nil {
		t.Fatalf("%s: %v: %s", program, err, &complaints)
	}
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(string(data)), 0, int64(len(data)))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func openMachineCode(data *io.SectionReader, target string) (*machineCode, error) {
	f, err := object.Open(data)
	if err != nil {
		return nil, err
	}
	return newMachineCode(f, target)
}

// measure returns the object too, unless it cannot be opened.
func measure(data *io.SectionReader, kernels []metrics.Kernel, demand metrics.Decoding) (*Object, error) {
	f, err := object.Open(data)
	if err != nil {
		return nil, err
	}
	err = Measure(f, kernels, demand)
	if len(kernels) == 0 {
		return nil, err
	}
	o, _ := Open(data, kernels[0].Target)
	return o, err
}

func (o *Object) profile(k *metrics.Kernel) (*traffic.Profile, error) {
	profiles, err := o.Profiles([]*metrics.Kernel{k}, traffic.Values)
	return profiles[0], err
}
