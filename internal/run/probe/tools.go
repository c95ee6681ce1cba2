//go:build linux

// Package probe says which compiler and libraries would really be used, and tries them on a
// small kernel. Every program, and whatever loads a library, runs in a child process.
package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// Options say where tools are looked for.
type Options struct {
	Toolchain *toolchain.Toolchain // nil if none is under test
	Libraries backend.Libraries
	Env       []string   // from the toolchain's Environ; nil for this process's
	Locks     []*os.File // held for as long as a child lives
	Need      []string   // more required tools: programs, or of backend.LibraryNames
}

const (
	compilerName = "compiler"
	queryTimeout = time.Minute
)

// Tools returns the compiler, hipcc, comgr, hiprtc and hip; then cuda, nvrtc and opencl if they are
// present or needed; then the other needs. A toolchain requires its compiler, comgr and hip.
func Tools(ctx context.Context, o Options) []Tool {
	if o.Env == nil {
		o.Env = os.Environ()
	}
	optional := []string{"cuda", "nvrtc", "opencl"}
	var tools []Tool
	for _, name := range slices.Concat([]string{compilerName, "hipcc", "comgr", "hiprtc", "hip"}, optional, o.Need) {
		if !slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == name }) {
			tools = append(tools, Tool{
				Name: name, IsRuntime: name == "hip" || name == "cuda" || name == "opencl",
				Required: slices.Contains(o.Need, name) || o.Toolchain != nil && (name == compilerName || name == "comgr" || name == "hip"),
			})
		}
	}
	var wg sync.WaitGroup
	for i := range tools {
		wg.Go(func() { o.examine(ctx, &tools[i]) })
	}
	wg.Wait()
	return slices.DeleteFunc(tools, func(t Tool) bool {
		return t.Tag == Missing && !t.Required && slices.Contains(optional, t.Name) && o.Libraries.Paths[t.Name] == ""
	})
}

func (o *Options) examine(ctx context.Context, t *Tool) {
	find := o.findProgram
	if slices.Contains(backend.LibraryNames, t.Name) {
		find = o.findLibrary
	}
	switch err := find(ctx, t); {
	case err != nil:
		t.Tag, t.Reason = Missing, err.Error()
		return
	case o.Toolchain == nil:
		t.Tag = Found
	case o.Toolchain.Holds(t.Path):
		t.Tag = FromToolchain
	default:
		t.Tag = External
	}
	t.SHA256 = digest(t.Path)
}

func (o *Options) findProgram(ctx context.Context, t *Tool) (err error) {
	names := []string{t.Name}
	folders := filepath.SplitList(toolchain.Getenv(o.Env, "PATH"))
	if t.Name == compilerName {
		names = []string{toolchain.Getenv(o.Env, "HIPCXX")}
		if names[0] == "" {
			names = []string{"amdclang++", "clang++"}
			folders = slices.Concat(compilerFolders(toolchain.ROCmFolders(o.Libraries.ROCm)), folders, compilerFolders(toolchain.ROCmRoots("", "")))
		}
	}
	if t.command, err = lookPath(names, folders); err != nil {
		return err
	}
	if t.Path, err = filepath.EvalSymlinks(t.command); err != nil || t.Name != compilerName && t.Name != "hipcc" {
		return err // another program may not know --version, and do its work instead
	}
	var out strings.Builder
	if err := o.run(ctx, queryTimeout, process.Cmd{Args: []string{t.command, "--version"}, Stdout: &out}); err != nil {
		return fmt.Errorf("%s --version %w", t.command, err)
	}
	if m := hipVersion.FindStringSubmatch(out.String()); m != nil {
		t.Version = m[1]
	} else if t.Name == compilerName {
		t.Version = strings.Join(compiler.Clang([]byte(out.String())), ", ")
	}
	return nil
}

func compilerFolders(roots []string) (folders []string) {
	for _, root := range roots {
		folders = append(folders, filepath.Join(root, "llvm", "bin"), filepath.Join(root, "lib", "llvm", "bin"))
	}
	return folders
}

var hipVersion = regexp.MustCompile(`(?m)^HIP version: *(\S+)`)

// lookPath returns the first of names in the first folder that has one.
func lookPath(names, folders []string) (string, error) {
	if strings.Contains(names[0], "/") {
		if !toolchain.IsProgram(names[0]) {
			return "", fmt.Errorf("%s is not a program", names[0])
		}
		return filepath.Abs(names[0])
	}
	for _, folder := range folders {
		for _, name := range names {
			if path := filepath.Join(folder, name); toolchain.IsProgram(path) {
				return filepath.Abs(path)
			}
		}
	}
	return "", fmt.Errorf("PATH has no %s", strings.Join(names, " or "))
}

// run runs a command to its end. An error finishes a sentence that starts with the command.
func (o *Options) run(ctx context.Context, timeout time.Duration, c process.Cmd) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var log opening
	c.Env, c.Locks, c.Stderr, c.Stdout = o.Env, o.Locks, &log, cmp.Or[io.Writer](c.Stdout, &log)
	exit := process.Run(limited, c)
	return failure(ctx, exit, timeout, strings.ToValidUTF8(string(log), ""))
}

// failure says how a command failed and what it printed, or returns nil. A command that was stopped
// while ctx goes on has run out of time.
func failure(ctx context.Context, exit process.Exit, timeout time.Duration, printed string) error {
	how := exit.String()
	if exit.OK() {
		return nil
	} else if exit.Stopped && ctx.Err() == nil {
		how = fmt.Sprint("timed out after ", timeout)
	}
	return errors.New(strings.TrimSpace(how + "\n" + printed))
}

// An opening keeps the start of a command's output, where a compiler's first error is.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	const size = 2000
	*o = append(*o, p[:min(len(p), size-len(*o))]...)
	return len(p), nil
}

// digest returns "" for a file that cannot be read.
func digest(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// ChildWord is the first argument with which a program must call [Child].
const ChildWord = "internal-locate"

type question struct {
	Name      string
	Libraries backend.Libraries
}

type answer struct {
	backend.Library
	Error string
}

// Child is the process in which a library is loaded.
func Child(stdin io.Reader) int {
	return process.Serve(stdin, func(q question, send func(any)) {
		l, err := backend.Locate(q.Name, q.Libraries)
		a := answer{Library: l}
		if err != nil {
			a.Error = err.Error()
		}
		send(a)
	})
}

func (o *Options) findLibrary(ctx context.Context, t *Tool) error {
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	a := answer{Error: "the process that loads it ended with no answer"}
	child := process.Child{Word: ChildWord, Env: o.Env, Alone: true}
	exit, printed := process.Ask(limited, child, question{t.Name, o.Libraries}, func(got answer) { a = got })
	if err := failure(ctx, exit, queryTimeout, printed); err != nil {
		return fmt.Errorf("the process that loads it %w", err)
	}
	if a.Error != "" {
		return errors.New(a.Error)
	}
	t.Path, t.Version = a.Path, a.Version
	return nil
}
