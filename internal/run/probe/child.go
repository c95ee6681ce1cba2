//go:build linux

package probe

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/process"
)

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
