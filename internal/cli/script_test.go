package cli

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"spillstat": func() {
			os.Exit(Program.Main(os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
		},
	})
}

// Scripts start in a copy of the module's testdata folder.
func TestScripts(t *testing.T) {
	samples := os.DirFS(filepath.Join(testenv.Root(t), "testdata"))
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup:         func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, samples) },
		Condition: func(name string) (bool, error) { // [have:git]
			program, ok := strings.CutPrefix(name, "have:")
			if !ok {
				return false, errors.New("unknown condition")
			}
			_, err := exec.LookPath(program)
			if err != nil && os.Getenv("CI") == "true" {
				return false, err
			}
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			// schema COMMAND FILE checks a document against the published schema.
			"schema": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(testenv.SchemaError(t, args[0], ts.ReadFile(args[1])))
			},
		},
	})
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
