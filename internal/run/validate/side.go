//go:build linux

package validate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/report"
)

// A side is the base, the head, or the head with the tests of the base.
type side struct {
	name    string
	tree    *checkout.Repo
	runner  *lane.Runner
	results []*lane.Result // for each lane
}

// passedEnv is what a patch's code sees of the environment. It has no secrets of a CI job, and no
// PYTHONPATH, which could lead to the user's own tree.
var passedEnv = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LC_*", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CC", "CXX", "HIPCXX",
	"ROCM_*", "ROCR_*", "HIP_*", "HSA_*", "CUDA_*", "GPU_DEVICE_ORDINAL", "OCL_ICD_*", "SPILLRUN_*",
}

// cacheEnv names the folders that each side gets empty and to itself.
var cacheEnv = []string{
	"TMPDIR", "XDG_CACHE_HOME", "CCACHE_DIR", "SCCACHE_DIR", "AMD_COMGR_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR", "TRITON_CACHE_DIR", "TORCH_EXTENSIONS_DIR",
}

func (v *run) environ(s *side) (env []string, err error) {
	caches := slices.Concat(cacheEnv, v.CacheEnv)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if matchesAny(slices.Concat(passedEnv, v.PassEnv), name) && !slices.Contains(caches, name) {
			env = append(env, entry)
		}
	}
	for i, name := range caches {
		dir := v.scratch.Path(fmt.Sprint(s.name, "-", i)) // short, since a socket's path in TMPDIR has a limit
		env, err = append(env, name+"="+dir), errors.Join(err, os.Mkdir(dir, 0o777))
	}
	return env, err
}

// prepare makes both runners, and stops the run if the host's tools are not the right ones.
func (v *run) prepare(ctx context.Context) (err error) {
	if v.Logs, err = checkout.LogFolder("validate", v.Logs); err != nil {
		return err
	}
	v.Say("the logs are in " + v.Logs)
	for _, s := range []*side{&v.base, &v.head} {
		if err := v.equip(s); err != nil {
			return err
		}
	}
	v.tools = v.Host.Tools(ctx, v.base.runner, v.Lanes)
	for _, tool := range v.tools {
		if problem := tool.Problem(); problem != "" && ctx.Err() == nil {
			v.Set(patchverdict.Runtime, patchverdict.Skip, "%s", problem)
			return errors.New("the host lacks the right tools")
		}
	}
	return nil
}

// equip gives a side that has its tree a runner.
func (v *run) equip(s *side) error {
	env, err := v.environ(s)
	if err != nil {
		return err
	}
	r, err := v.Host.Runner(env, v.scratch.Path(s.name+"-tools"), v.scratch.Lock)
	if err != nil {
		return err
	}
	r.Source, r.Work, r.Logs = filepath.Join(s.tree.Root, v.Dir), v.scratch.Path(s.name+"-work"), filepath.Join(v.Logs, s.name)
	r.Echo, r.Compares, s.runner = v.Echo, true, r
	return nil
}

func (v *run) runSides(ctx context.Context) error {
	for _, s := range []*side{&v.base, &v.head} {
		for i := 0; i < len(v.Lanes) && ctx.Err() == nil; i++ {
			v.Say(s.name + ": " + v.Lanes[i].Name)
			s.results = append(s.results, s.unroot(s.runner.Run(ctx, &v.Lanes[i])))
		}
	}
	for i := 0; i < len(v.Lanes) && ctx.Err() == nil; i++ {
		touched := v.touchedBy(&v.Lanes[i])
		v.isNew[v.Lanes[i].Name] = touched == "pr-added" && lacksOnlyTheTest(v.base.results[i], v.head.results[i])
		v.Selection.Lanes[i].Provenance = touched
	}
	return context.Cause(ctx)
}

// unroot takes the side's own folders out of its tests' names and messages, so that the sides can
// be matched.
func (s *side) unroot(r *lane.Result) *lane.Result {
	folders := strings.NewReplacer(s.tree.Root+"/", "", s.tree.Root+"-", "scratch-", s.tree.Root, ".")
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Class, t.Name, t.Message = folders.Replace(t.Class), folders.Replace(t.Name), folders.Replace(t.Message)
	}
	return r
}

// store leaves a report of each side beside the logs, for spillstat diff.
func (v *run) store() (err error) {
	for _, s := range []*side{&v.base, &v.head} {
		var all report.Report
		for _, r := range s.results {
			all.Add(&r.Report)
		}
		err = errors.Join(err, files.Write(filepath.Join(v.Logs, s.name+".json"), all.Sorted().Write))
	}
	return err
}

// forget deletes the reports that an earlier run left in the caller's folder of logs.
func (v *run) forget(context.Context) (err error) {
	for _, s := range []*side{&v.base, &v.head} {
		if v.Logs != "" {
			if e := os.Remove(filepath.Join(v.Logs, s.name+".json")); !errors.Is(e, os.ErrNotExist) {
				err = errors.Join(err, e)
			}
		}
	}
	return err
}

// matchesAny takes * in a pattern for any text.
func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		parts := strings.Split(pattern, "*")
		rest, ok := strings.CutPrefix(text, parts[0])
		for i := 1; ok && i < len(parts)-1; i++ {
			_, rest, ok = strings.Cut(rest, parts[i])
		}
		return ok && (len(parts) == 1 && rest == "" || len(parts) > 1 && strings.HasSuffix(rest, parts[len(parts)-1]))
	})
}
