// Package scripttest runs the command scripts of spillstat and spillrun.
package scripttest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// Params describes the scripts in testdata/script. Each starts in a copy of the module's
// testdata folder, and has the commands exits and schema and the condition [have:PROGRAM].
func Params(t *testing.T, update bool) testscript.Params {
	t.Helper()
	samples := os.DirFS(filepath.Join(testenv.Root(t), "testdata"))
	return testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: update,
		Setup:         func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, samples) },
		Condition:     have,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			// schema COMMAND FILE checks a document against the published schema.
			"schema": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(testenv.SchemaError(t, args[0], ts.ReadFile(args[1])))
			},
		},
	}
}

func have(condition string) (bool, error) {
	program, ok := strings.CutPrefix(condition, "have:")
	if !ok {
		return false, errors.New("unknown condition")
	}
	_, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "true" {
		return false, err
	}
	return err == nil, nil
}

// exits is "exits STATUS PROGRAM ARG...". Unlike "! exec", it tells 1 from 2.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
