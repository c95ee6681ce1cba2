package source

import (
	"testing"
	"testing/fstest"
)

func TestLocate(t *testing.T) {
	root := fstest.MapFS{"src/k.hip": {}, "k.hip": {}, "lib/src/k.hip": {}}
	for _, c := range []struct{ working, name, want string }{
		{".", "./src/k.hip", "src/k.hip"},
		{"lib", "src/k.hip", "lib/src/k.hip"},
		{".", "../../src/k.hip", "src/k.hip"},
		{"build", "/home/ci/work/lib/src/k.hip", "lib/src/k.hip"},
		{".", `D:\a\project\src\k.hip`, "src/k.hip"},
		{".", "/opt/rocm/include/hip.h", "/opt/rocm/include/hip.h"},
	} {
		if got := Locate(root, c.working, c.name); got != c.want {
			t.Errorf("%s from %s: got %s, want %s", c.name, c.working, got, c.want)
		}
	}
}
