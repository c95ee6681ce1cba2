package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBuildLabels(t *testing.T) {
	cases, err := read(strings.NewReader(`
defaults = { source = "build.go", backend = "hip" }
case = [
  { kernel = "one", sweep = { n = [1, 2] }, threads = "n" },
  { kernel = "t<{n}>", sweep = { n = [1, 2] }, options = ["-DN={n}"] },
  { kernel = "swept", sweep = { d = [1, 2], fixed = 3, n = [4] }, options = ["-DD={d}", "-DF={fixed}"] },
  { kernel = "twice" },
  { kernel = "twice", name = "fast", options = ["-O3"] },
]`), "k.toml")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range cases {
		got = append(got, c.Variant)
	}
	if diff := cmp.Diff([]string{"", "", "", "", "d=1", "d=2", "", "fast"}, got); diff != "" {
		t.Error(diff)
	}
}
