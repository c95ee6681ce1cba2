//go:build linux

package validate

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/model/config"
)

func TestWeakenings(t *testing.T) {
	for hunk, want := range map[string]string{
		"-f(atol=1e-5, rtol=0.1)\n+f(atol=1e-6, rtol=.2)":      "[rtol from 0.1 to 0.2] 0",
		"-f(a)\n+f(a, atol=1)":                                 "[atol from its default to 1] 0",
		"-MAX_TOL = 1\n+MAX_TOL = 2":                           "[MAX_TOL from 1 to 2] 0",
		"-EXPECT_NEAR(a, b, 1e-4f);\n+EXPECT_NEAR(a, b, 0.5);": "[EXPECT_NEAR from 0.0001 to 0.5] 0",
		"-f(atol=1)\n-f(atol=5)\n+f(atol=5)":                   "[] 0",
		"+def test_new():\n+  f(atol=9)":                       "[] 0",
		"-steps = 1\n+steps = 2":                               "[] 0",
		"+@pytest.mark.skip\n+TEST(A, DISABLED_B)":             "[] 2",
		"+@pytest.mark.skipif(no_gpu)":                         "[] 0",
	} {
		if got := fmt.Sprint(weakenings("--- a\n+++ b\n@@ -1 +1 @@\n" + hunk + "\n")); got != want {
			t.Errorf("%s\n got %s, want %s", hunk, got, want)
		}
	}
}

func TestCompareCases(t *testing.T) {
	t.Chdir(t.TempDir())
	const manifest = "[[case]]\nsource = 'k.cl'\nkernel = 'k'\nargs = [{ name = 'y', type = 'f32', count = 1, expect = 0 }]\n"
	for name, text := range map[string]string{"k.cl": "", "base": manifest, "head": "[defaults]\nrtol = 0.5\n" + manifest,
		"other": strings.Replace(manifest, "expect = 0", "expect = 1", 1), "none": strings.Replace(manifest, "expect = 0", "fill = 0", 1)} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for pair, want := range map[[2]string]string{
		{"base", "head"}:  "[k from atol 0 and rtol 0 to 0 and 0.5] [] []",
		{"head", "base"}:  "[] [] []",
		{"base", "none"}:  "[] [y of k] []",
		{"none", "head"}:  "[] [] []",
		{"base", "other"}: "[] [] [y of k]",
	} {
		if got := fmt.Sprint(compareCases(pair[0], pair[1])); got != want {
			t.Errorf("%s: got %s, want %s", pair, got, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[string]bool{"gemm<8>": true, "gemm": false, "g*<*>": true, "*": true, "*8": false, "gemm<8>*8>": false} {
		if matchesAny([]string{pattern}, "gemm<8>") != want {
			t.Errorf("%s should give %v", pattern, want)
		}
	}
}

func TestScriptsOfALane(t *testing.T) {
	v := &run{Request: Request{Dir: "."}}
	for command, want := range map[string]string{
		"./check 2>&1 | tee log":                     "check 1 tee",
		`A="x y" python3 -u verify.py data`:          "verify.py",
		"cd ci && timeout -k 5 10m ./check.sh":       "check.sh ci/check.sh",
		"spillrun exec --wait 1m -- ./check":         "check",
		"if ! bash -eo pipefail check.sh":            "check.sh",
		"n=$(cat source)":                            "n=$ cat",
		"sh build.sh && python3 -m pytest -q tests/": "",
	} {
		if got := strings.Join(v.scripts(&config.Lane{Run: command}), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
