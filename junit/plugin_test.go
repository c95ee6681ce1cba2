package junit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// runPytest runs the project in testdata/project.txtar, and returns the tier and
// evidence of each test in its report.
func runPytest(t *testing.T, args ...string) (map[string]string, *Manifest) {
	t.Helper()
	pytest, dir := testenv.Program(t, "pytest"), t.TempDir()
	project, err := txtar.ParseFile("testdata/project.txtar")
	if err == nil {
		project.Files = append(project.Files, txtar.File{Name: PluginFile, Data: []byte(Plugin())})
		err = errors.Join(txtar.Write(project, dir), os.Chmod(filepath.Join(dir, "bin/hipcc"), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), pytest, append(args, "-p", "spillstat_relevance", "--relevance-out=out/relevance.json", "--junitxml=junit.xml")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PYTHONPATH="+dir, "PATH="+filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, _ := cmd.CombinedOutput()
	if strings.Contains(string(out), "unrecognized arguments: -n") && os.Getenv("CI") != "true" {
		t.Skip("needs pytest-xdist")
	}

	var manifest Manifest
	if err := manifest.ReadFile(filepath.Join(dir, "out/relevance.json")); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got := map[string]string{}
	Reader{Manifest: &manifest}.Read(strings.NewReader(testenv.ReadFile(t, filepath.Join(dir, "junit.xml"))), "junit.xml", func(test *Test) {
		got[test.Name] = strings.TrimSpace(fmt.Sprint(test.Outcome, " ", test.Tier, " ", strings.Join(test.Evidence, " ")))
	})
	return got, &manifest
}

func projectTiers() map[string]string {
	return map[string]string{
		"test_spawn":             "passed compiler spawn:hipcc",
		"test_system":            "passed compiler spawn:hipcc",
		"test_shell":             "passed compiler spawn:hipcc",
		"test_load":              "passed compiler dlopen:comgr",
		"test_call[a::b/c.py]":   "passed compiler call:hip",
		"test_call[other]":       "passed compiler call:native",
		"test_engine":            "passed compiler engine",
		"test_engine_again":      "passed compiler engine",
		"test_classmethod":       "passed compiler call:native",
		"test_under_mocks":       "passed compiler spawn:hipcc",
		"test_first_importer":    "passed compiler-capable",
		"test_second_importer":   "passed compiler-capable",
		"test_fixture_by_name":   "passed compiler-capable",
		"test_neighbour":         "passed compiler-capable",
		"test_child":             "passed compiler-capable spawn:py:tool.py",
		"test_after_import":      "passed compiler-capable",
		"test_first_of_fixture":  "passed compiler spawn:hipcc",
		"test_second_of_fixture": "passed compiler-capable",
		"test_arithmetic":        "failed logic",
		"test_other_program":     "passed logic",
	}
}

func TestPlugin(t *testing.T) {
	got, manifest := runPytest(t, "--ignore=test_crash.py")
	if diff := cmp.Diff(projectTiers(), got); diff != "" || manifest.Problems != nil {
		t.Errorf("problems %q; (-want +got):\n%s", manifest.Problems, diff)
	}
}

func TestPluginUnderXdistWithDyingWorkers(t *testing.T) {
	got, _ := runPytest(t, "-n", "2", "--max-worker-restart=8")
	want := projectTiers()
	want["test_dies_after_compiling"] = "failed compiler spawn:hipcc"
	want["test_dies_at_once"] = "failed compiler-capable"
	// Each worker sets a shared fixture up for whichever test needs it first.
	for _, name := range []string{"test_first_of_fixture", "test_second_of_fixture", "test_fixture_by_name"} {
		if want[name] = "passed compiler spawn:hipcc"; got[name] != want[name] {
			want[name] = "passed compiler-capable"
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestHookThatCannotBeInstalledBreaksNoTest(t *testing.T) {
	got, manifest := runPytest(t, "test_logic.py", "-o", "relevance_calls=absent:call")
	if got["test_other_program"] != "passed logic" || len(manifest.Problems) != 1 || !strings.Contains(manifest.Problems[0], "absent:call") {
		t.Errorf("got %v and problems %q", got, manifest.Problems)
	}
}

// The report of a run that is stopped in a teardown is green.
func TestInterruptIsInTheManifest(t *testing.T) {
	if _, manifest := runPytest(t, "interrupted.py"); len(manifest.Problems) != 1 || !strings.Contains(manifest.Problems[0], "interrupted") {
		t.Errorf("got problems %q", manifest.Problems)
	}
}
