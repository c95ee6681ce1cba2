package buildlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func prefixed(format string) func(string) string {
	return func(log string) string {
		n := 0
		return eachLine(log, func(line string) string {
			n++
			return strings.ReplaceAll(format, "NN", fmt.Sprintf("%02d", n%60)) + line
		})
	}
}

// decorations are the things that happen to a log between compiler and reader.
var decorations = map[string]func(log string) string{
	"CRLF":           func(log string) string { return strings.ReplaceAll(log, "\n", "\r\n") },
	"CRCRLF":         func(log string) string { return strings.ReplaceAll(log, "\n", "\r\r\n") },
	"CR":             func(log string) string { return strings.ReplaceAll(log, "\n", "\r") },
	"BOM":            func(log string) string { return "\ufeff" + log },
	"no last LF":     func(log string) string { return strings.TrimSuffix(log, "\n") },
	"trailing space": func(log string) string { return strings.ReplaceAll(log, "\n", " \t\n") },
	"double spaced":  func(log string) string { return strings.ReplaceAll(log, "\n", "\n\n") },
	"ninja":          prefixed("[NN/345] "),
	"ninja on a tty": func(log string) string {
		return prefixed("\r[NN/345] Building k.o\x1b[K\r")(log) + "\r[345/345] Linking k\x1b[K\n"
	},
	"make":           prefixed("[ NN%] "),
	"MSBuild":        prefixed("NN>"),
	"Docker":         prefixed("#12 34.NN "),
	"Compose":        prefixed("build-1  | "),
	"CMake":          prefixed("-- "),
	"Portage":        prefixed(" * "),
	"Buildkite":      prefixed("\x1b_bk;t=17600000000NN\a"),
	"BitBake":        prefixed("| "),
	"act":            prefixed("[CI/build]   | "),
	"GitHub":         prefixed("2026-01-21T09:47:NN.09427NNZ "),
	"GitHub, Docker": prefixed("2026-01-21T09:47:NN.09427NNZ #8 1.NN "),
	"gh run view":    prefixed("hip (gfx908)\tBuild with HIP\t2026-01-21T09:47:NN.0942700Z "),
	"GitLab":         prefixed("2026-01-21T09:47:NN.094270Z 01E "),
	"GitLab section": prefixed("section_start:17000000NN:build\r\x1b[0K"),
	"Jenkins":        prefixed("[2026-01-21T09:47:NN.094Z] "),
	"Jenkins clock":  prefixed("09:47:NN  "),
	"Jenkins note":   prefixed("\x1b[8mha:////4KbWx+NNAAAA=\x1b[0m"),
	"GitLab split": func(log string) string {
		const stamp = "2026-01-21T09:47:05.094270Z 01O"
		return eachLine(log, func(s string) string { return stamp + " " + s[:len(s)/2] + "\n" + stamp + "+" + s[len(s)/2:] })
	},
}

func TestDecorationsChangeNothing(t *testing.T) {
	for _, sample := range []string{"metrics.log", "logs/save-temps.log", "logs/link.log", "logs/colour.log", "logs/clang15.log", "logs/symbolic.log", "nvidia/model.log", "nvidia/linked.log"} {
		plain := testenv.Sample(t, sample)
		want := describeAll(readString(plain), true)
		for name, decorate := range decorations {
			t.Run(sample+"/"+name, func(t *testing.T) {
				for _, size := range []int{97, chunkSize} {
					got := readInChunks(decorate(plain), size, 3)
					if diff := cmp.Diff(want, describeAll(got, true)); diff != "" || len(got.Gaps) > 0 {
						t.Errorf("chunks of %d: gaps %v; (-plain +decorated):\n%s", size, got.Gaps, diff)
					}
				}
			})
		}
	}
}

func TestDecorationsHideNoFailure(t *testing.T) {
	for name, decorate := range decorations {
		for _, failure := range failures {
			if gaps := readString(decorate("compiling\n" + failure + "\n")).Gaps; len(gaps) == 0 {
				t.Errorf("%s hides %q", name, failure)
			}
		}
	}
}

func TestPathsSurvive(t *testing.T) {
	for _, dir := range []string{`C:\Users\Jo Doe\gpu (x64)\`, `D:/a/k/`, `\\server\share\`, "/home/zoë/my kernels/", "../"} {
		for _, sample := range []string{"metrics.log", "logs/save-temps.log", "logs/msvc.log"} {
			log := readWhole(t, strings.ReplaceAll(testenv.Sample(t, sample), "src/", dir))
			if want := dir + "recurrence.h:19"; len(log.Kernels) != 6 || log.Kernels[0].Source != want {
				t.Errorf("%s: want 6 kernels, the first at %s; got %q", sample, want, describeAll(log, true))
			}
		}
	}
}
