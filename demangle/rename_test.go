package demangle

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestRenames(t *testing.T) {
	const (
		k1, k2, k1Int, k1Double = "_Z1kILi1EEvPf", "_Z1kILi2EEvPf", "_Z1kILi1EEvPfi", "_Z1kILi1EEvPd"
		k1True, k1False, k12    = "_Z1kILi1ELb1EEvPf", "_Z1kILi1ELb0EEvPf", "_Z1kILi12EEvPf"
	)
	for name, test := range map[string]struct {
		before, after []string
		want          map[string]string
	}{
		"parameters":         {[]string{k1}, []string{k1Int, k2}, map[string]string{k1: k1Int}},
		"suffix":             {[]string{k1 + ".intern.1"}, []string{k1Int, k1 + ".intern.2"}, map[string]string{k1 + ".intern.1": k1 + ".intern.2"}},
		"descriptor":         {[]string{"axpy.kd"}, []string{"axpy"}, map[string]string{"axpy.kd": "axpy"}},
		"argument added":     {[]string{k1}, []string{k1True}, map[string]string{k1: k1True}},
		"argument dropped":   {[]string{k1True}, []string{k1}, map[string]string{k1True: k1}},
		"became a template":  {[]string{"_Z1kPf"}, []string{k1}, map[string]string{"_Z1kPf": k1}},
		"same arguments win": {[]string{k1}, []string{k1True, k1Int}, map[string]string{k1: k1Int}},
		"another value":      {[]string{k1, k1True}, []string{k2, k12}, nil},
		"another last value": {[]string{k1True}, []string{k1False}, nil},
		"split in two":       {[]string{k1}, []string{k1True, k1False}, nil},
		"two became one":     {[]string{k1True, k1False}, []string{k1}, nil},
		"two overloads":      {[]string{k1}, []string{k1Int, k1Double, k1True}, nil},
		"still there":        {[]string{k1}, []string{k1, k1True}, nil},
		"another function":   {[]string{k1}, []string{"_Z1jILi1EEvPf", "_ZN1n1kILi1EEEvPf"}, nil},
		"inside an argument": {[]string{"_Z1kI1pILi1EEEvv"}, []string{"_Z1kI1pILi1ELi2EEEvv"}, nil},
	} {
		if diff := cmp.Diff(test.want, Renames(test.before, test.after), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRealRenames(t *testing.T) {
	want := map[string]string{}
	for _, row := range testenv.Table(t, testenv.Shared(t, "ignore-lists/renames.tsv")[0]) {
		if strings.HasPrefix(row["kind"], "renamed") {
			want[row["old"]] = row["new"]
		}
	}
	read := func(name string) []string {
		return strings.Fields(testenv.ReadFile(t, testenv.Shared(t, "ignore-lists/"+name)[0]))
	}
	if diff := cmp.Diff(want, Renames(read("unslothai-be16630.txt"), read("ggml-org-863ae87.txt"))); diff != "" || len(want) != 19 {
		t.Errorf("%d pairs (-want +got):\n%s", len(want), diff)
	}
}
