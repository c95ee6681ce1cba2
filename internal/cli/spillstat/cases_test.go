package spillstat

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// An expectation is the expect.json of a folder with inputs of the kinds that bug reports show.
type expectation struct {
	Args, Inputs      []string
	Exit              any // a status, or a list of those allowed
	Why               string
	Kernels           []map[string]any // each must match a kernel of the inputs
	Summary           map[string]any   // fields of the output
	Changes, Mentions []string
}

func TestCases(t *testing.T) {
	paths := slices.Concat(testenv.Shared(t, "cases/*/expect.json"), testenv.Shared(t, "reported/*/expect.json"))
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var want expectation
			decoder := json.NewDecoder(strings.NewReader(testenv.ReadFile(t, path)))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&want); err != nil {
				t.Fatal(err)
			}
			t.Chdir(filepath.Dir(path))
			t.Log(want.Why)
			want.checkCommand(t)
			want.checkKernels(t)
		})
	}
}

func (want *expectation) checkCommand(t *testing.T) {
	t.Helper()
	status, stdout, stderr := run("", want.Args...)
	if !allows(want.Exit, float64(status)) {
		t.Errorf("got the exit status %d, want %v:\n%s%s", status, want.Exit, stdout, stderr)
	}
	for _, text := range want.Mentions {
		if !strings.Contains(stdout+stderr, text) {
			t.Errorf("no mention of %q in:\n%s%s", text, stdout, stderr)
		}
	}
	if want.Summary != nil && !allows(want.Summary, decoded[map[string]any](t, stdout)) {
		t.Errorf("want %v in:\n%s", want.Summary, stdout)
	}
	if want.Changes != nil {
		var names []string
		for _, change := range decoded[struct{ Changes []struct{ Name string } }](t, stdout).Changes {
			names = append(names, change.Name)
		}
		if !slices.Equal(names, want.Changes) {
			t.Errorf("got the changes %q, want %q", names, want.Changes)
		}
	}
}

func (want *expectation) checkKernels(t *testing.T) {
	t.Helper()
	if want.Kernels == nil {
		return
	}
	_, stdout, _ := run("", slices.Concat([]string{"scan", "--format", "json"}, want.Inputs)...)
	got := decoded[struct{ Kernels []any }](t, stdout).Kernels
	for _, kernel := range want.Kernels {
		if !slices.ContainsFunc(got, func(k any) bool { return allows(kernel, k) }) {
			t.Errorf("no kernel matches %v in:\n%s", kernel, stdout)
		}
	}
}

func decoded[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// allows matches an object in part, and a plain value against any in a list.
func allows(want, got any) bool {
	if fields, isObject := want.(map[string]any); isObject {
		object, _ := got.(map[string]any)
		for key, field := range fields {
			if value, has := object[key]; !has || !allows(field, value) {
				return false
			}
		}
		return true
	}
	choices, _ := want.([]any)
	return reflect.DeepEqual(want, got) || slices.ContainsFunc(choices, func(choice any) bool { return reflect.DeepEqual(choice, got) })
}
