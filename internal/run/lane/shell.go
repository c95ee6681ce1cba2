//go:build linux

package lane

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// setenv takes names and values in turn.
func (j *job) setenv(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		j.env = slices.DeleteFunc(slices.Clone(j.env), func(entry string) bool { return strings.HasPrefix(entry, pair[0]+"=") })
		j.env = append(j.env, pair[0]+"="+pair[1])
	}
}

func (j *job) getenv(name string) string {
	if name == "$" { // $$ is a dollar sign
		return name
	}
	return toolchain.Getenv(j.env, name)
}

func (j *job) expand(text string) string { return os.Expand(text, j.getenv) }

// path finds a path of the configuration.
func (j *job) path(name string) string {
	name = j.expand(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(j.dir, name)
}

// An outcome is how a command ended, and where its output is in the log.
type outcome struct {
	process.Exit
	cause   error // of the context
	output  *io.SectionReader
	seconds float64
}

// shell runs a script. If stdout is not nil, it gets standard output as well as the log.
func (j *job) shell(ctx context.Context, script string, stdout io.Writer) outcome {
	log := j.logWriter()
	fmt.Fprintln(log, "+", strings.ReplaceAll(strings.TrimSpace(script), "\n", "\n+ "))
	cmd := process.Cmd{Args: process.Shell(script), Dir: j.dir, Env: j.env, Stdout: log, Stderr: log, Locks: j.locks, Grace: 5 * time.Second}
	if stdout != nil {
		cmd.Stdout = io.MultiWriter(log, stdout)
	}
	began := time.Now()
	from, _ := j.log.Seek(0, io.SeekEnd)
	exit := process.Run(ctx, cmd)
	to, _ := j.log.Seek(0, io.SeekEnd)
	return outcome{exit, context.Cause(ctx), io.NewSectionReader(j.log, from, max(to-from, 0)), float64(time.Since(began).Milliseconds()) / 1000}
}

func (j *job) logWriter() io.Writer {
	if j.Echo == nil {
		return j.log
	}
	return io.MultiWriter(j.log, j.Echo)
}

// lines yields the command's output, cutting very long lines.
func (o outcome) lines(yield func(string) bool) {
	r := bufio.NewReaderSize(io.NewSectionReader(o.output, 0, o.output.Size()), 64<<10)
	for {
		if line, _, err := r.ReadLine(); err != nil || !yield(string(line)) {
			return
		}
	}
}

// explain says how the command ended, with the most telling line of its output.
func (o outcome) explain(subject string) string {
	if o.Stopped {
		return fmt.Sprintf("%s was stopped: %v", subject, o.cause)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", subject, o.Exit, process.TellingLine(o.lines)), ": ")
}

func (o outcome) launches() []string {
	names := map[string]bool{}
	for line := range o.lines {
		names[symbol.Launched(line)] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
