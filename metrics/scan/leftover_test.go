package scan

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/report"
)

func TestLeftoversOfAFailedBuild(t *testing.T) {
	const failure = "k.hip:3:5: error: use of undeclared identifier 'x'\nmake: *** [k.o] Error 1\n"
	type leftover struct {
		name, content  string
		gaps, warnings int
	}
	tests := []leftover{
		{"zeros.o", strings.Repeat("\x00", 5000), 1, 0},
		{"cut.o", "\x7fE", 1, 0},
		{"mach.o", "\xcf\xfa\xed\xfe\x07\x00\x00\x01\x03", 0, 1},
		{"libc.so", "GROUP ( libc.so.6 )\n", 0, 0},
		{"none.a", "!<arch>\n", 0, 0},
		{"k.o.d", "", 0, 0},
		{"dir.o/stamp", "", 0, 0},
		{"build.log", failure, 0, 1},
		{"logs.d/stderr", failure, 0, 1},
		{"build.log.gz", gzipped(failure), 0, 1},
		{"fine.log", "[1/1] Linking k\n", 0, 0},
		{"CMakeFiles/CMakeError.log", failure, 0, 0},
		{"notes.md", failure, 0, 0},
	}
	for _, name := range []string{"k.o", "lib/libk.so", "libk.so.1.2", "k.co", "k.hsaco", "k.cubin", "libk.a", "K.OBJ"} {
		tests = append(tests, leftover{name, "", 1, 0})
	}
	for _, test := range tests {
		eachCollection(t, []string{"clean.o", testenv.Sample(t, "amd/small.o"), test.name, test.content}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if len(r.Kernels) != 4 || len(r.Gaps) != test.gaps || len(r.Warnings) != test.warnings {
				t.Errorf("%s: got %d kernels, gaps %v and warnings %q", test.name, len(r.Kernels), r.Gaps, r.Warnings)
			}
		})
	}
}

func TestEmptyMemberOfAStaticLibraryIsAGap(t *testing.T) {
	const member = "k.o/            0           0     0     644     0         `\n"
	if r := readString(testenv.Sample(t, "amd/libboth.a") + member); len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Input, "k.o") {
		t.Errorf("got gaps %v", r.Gaps)
	}
}
