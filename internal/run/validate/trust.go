//go:build linux

package validate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/config"
)

// This file decides where the checks of a run come from. They come from the caller or from the base
// commit. They never come from the patch, or from the work tree, which may already hold the patch.

// A UsageError is a request that selects nothing to run, or something that cannot be run.
type UsageError struct{ error }

// TrustBase returns the base's configuration, or nil if it has none. It sets Dir and Config.
func (r *Request) TrustBase(ctx context.Context) (*config.File, error) {
	f, dir, err := r.Repo.Config(ctx, r.Base)
	r.Dir = cmp.Or(dir, r.Repo.Prefix)
	if f == nil || err != nil {
		return nil, err
	}
	return f, r.trust(f)
}

// TrustFile takes the configuration that the caller named, which is nil for none. It sets Dir and
// Config. The paths of a file outside the repository count from the working folder.
func (r *Request) TrustFile(f *config.File) error {
	r.Dir = r.Repo.Prefix
	if f == nil {
		return nil
	}
	dir, _ := filepath.Abs(f.Dir) // if this fails, the file counts as outside
	dir, _ = filepath.EvalSymlinks(dir)
	if inside, err := filepath.Rel(r.Repo.Root, dir); err == nil && filepath.IsLocal(inside) {
		r.Dir = inside
	}
	return r.trust(f)
}

// trust refuses a configuration that would choose what is judged.
func (r *Request) trust(f *config.File) error {
	for _, key := range []string{"patch", "head", "base"} {
		if f.Table("validate")[key] != nil {
			return f.Errorf("validate."+key, "--%s can be given only on the command line", key)
		}
	}
	r.Config = f.Name
	return nil
}

// ReadFromBase reads a file that the base's configuration names, as the base has it.
func (r *Request) ReadFromBase(ctx context.Context, path string) ([]byte, error) {
	return r.Repo.ReadAt(ctx, r.Base, path)
}

// SelectLanes sets Lanes to the named lanes of f, or all of them, and a lane for each command in
// tests. f may be nil. One of the lanes must run a test, unless NoTest says why none does.
func (r *Request) SelectLanes(f *config.File, names, tests []string) (err error) {
	if f != nil {
		if r.Lanes, err = f.Lanes(names...); err != nil {
			return err
		}
	} else if names != nil {
		return UsageError{fmt.Errorf("--lane needs a %s in the base, or --config FILE", config.FileName)}
	}
	for i, script := range tests {
		l := config.Lane{Name: fmt.Sprint("test.", i+1), Run: script, GPU: config.OptionalGPU, Launches: true}
		if strings.Contains(script, "pytest") {
			l.Kind = config.Pytest
		}
		if _, problem := l.Complete(); problem != "" {
			return UsageError{fmt.Errorf("--test: %s", problem)}
		}
		r.Lanes = append(r.Lanes, l)
	}
	if r.NoTest == "" && !slices.ContainsFunc(r.Lanes, func(l config.Lane) bool { return !l.IsStatic() }) {
		return UsageError{fmt.Errorf("no lane in the base's %s runs a test; give --test COMMAND, --config FILE or --no-test REASON", config.FileName)}
	}
	return nil
}
