//go:build linux

package spillrun

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"github.com/spillstat/spillstat/internal/dev/scripttest"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// runScripts runs those of one folder. They get the variables, and $EXAMPLES.
func runScripts(t *testing.T, folder string, variables ...map[string]string) {
	t.Helper()
	all := map[string]string{"EXAMPLES": filepath.Join(testenv.Root(t), "examples")}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	params := scripttest.Params(t, *update)
	params.Cmds["gpusim"] = gpusim.Command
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
	runScripts(t, "opencl", map[string]string{"LD_LIBRARY_PATH": withoutHIP(t)})
}

func TestKernelsCompileWithNoDevice(t *testing.T) {
	t.Parallel()
	runScripts(t, "rtc", testenv.RuntimeCompilers(t))
}

func TestOnStandInRuntimes(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	runScripts(t, "standin", testenv.RuntimeCompilers(t), testenv.StandIns(t), map[string]string{"LD_LIBRARY_PATH": withoutHIP(t)})
}

func TestTheExampleProject(t *testing.T) {
	t.Parallel()
	testenv.PoCL(t)
	for _, program := range []string{"git", "pytest", "cmake", "make", "cc"} {
		testenv.Program(t, program)
	}
	runScripts(t, "project", map[string]string{"HIPCXX": testenv.Program(t, "clang-22"), "LD_LIBRARY_PATH": withoutHIP(t)})
}

func TestWithNVCC(t *testing.T) {
	t.Parallel()
	runScripts(t, "nvcc", map[string]string{"nvcc": testenv.NVCC(t)}, testenv.StandIns(t))
}

func TestWithClang(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	testenv.Program(t, "make")
	testenv.Installed(t, "/usr/lib/llvm-22/bin/lld", "lld-22")
	runScripts(t, "clang", map[string]string{"clang": testenv.Program(t, "clang-22")})
}
