//go:build linux

package runcli

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/scripttest"
	"github.com/spillstat/spillstat/internal/testenv"
)

// runScripts runs those of one folder. They get the variables, and $EXAMPLES.
func runScripts(t *testing.T, folder string, variables ...map[string]string) {
	t.Helper()
	all := map[string]string{"EXAMPLES": filepath.Join(testenv.Root(t), "examples")}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	params := scripttest.Params(t, *update)
	copySamples := params.Setup
	params.Dir, params.Setup = "testdata/"+folder, func(env *testscript.Env) error {
		env.Setenv("HOME", env.WorkDir) // for the caches of the runtimes
		for name, value := range all {
			env.Setenv(name, value)
		}
		return copySamples(env)
	}
	testscript.Run(t, params)
}

func TestKernelsOnPoCL(t *testing.T) {
	testenv.PoCL(t)
	t.Parallel()
	runScripts(t, "opencl")
}

func TestKernelsCompileWithNoDevice(t *testing.T) {
	t.Parallel()
	runScripts(t, "rtc", testenv.RuntimeCompilers(t))
}
