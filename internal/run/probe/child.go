//go:build linux

package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/process"
)

// ChildWord is the first argument with which a program must call [Child].
const ChildWord = "internal-locate"

// marker goes before a child's answer, since a library may print as it loads.
const marker = "\nlocated: "

type question struct {
	Name      string
	Libraries backend.Libraries
}

type answer struct {
	backend.Library
	Error string
}

// Child is the process in which a library is loaded.
func Child(stdin io.Reader, stdout io.Writer) int {
	runtime.LockOSThread()
	var q question
	if json.NewDecoder(stdin).Decode(&q) != nil {
		return 2
	}
	l, err := backend.Locate(q.Name, q.Libraries)
	a := answer{Library: l}
	if err != nil {
		a.Error = err.Error()
	}
	text, _ := json.Marshal(a) // strings only
	fmt.Fprintf(stdout, "%s%s\n", marker, text)
	return 0
}

func (o *Options) findLibrary(ctx context.Context, t *Tool) error {
	input, _ := json.Marshal(question{t.Name, o.Libraries}) // strings only
	var out strings.Builder
	if err := o.run(ctx, queryTimeout, process.Cmd{Args: []string{process.Self, ChildWord}, Stdin: bytes.NewReader(input), Stdout: &out}); err != nil {
		return fmt.Errorf("the process that loads it %w", err)
	}
	var a answer
	if _, text, _ := strings.Cut(out.String(), marker); json.NewDecoder(strings.NewReader(text)).Decode(&a) != nil {
		return errors.New("the process that loads it ended with no answer")
	} else if a.Error != "" {
		return errors.New(a.Error)
	}
	t.Path, t.Version = a.Path, a.Version
	return nil
}
