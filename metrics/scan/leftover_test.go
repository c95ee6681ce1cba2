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
		name, content string
		gaps          int
	}
	tests := []leftover{
		{"zeros.o", strings.Repeat("\x00", 5000), 1},
		{"cut.o", "\x7fE", 1},
		{"mach.o", "\xcf\xfa\xed\xfe\x07\x00\x00\x01\x03", 0},
		{"libc.so", "GROUP ( libc.so.6 )\n", 0},
		{"none.a", "!<arch>\n", 0},
		{"k.o.d", "", 0},
		{"dir.o/stamp", "", 0},
		{"import.obj", "\x00\x00\xff\xff\x00\x00\x64\x86\x01\x02", 0},
		{"teapot.obj", "v 0 1 0\n", 0},
		{"ld.so.8", ".TH ld.so 8\n", 0},
		{"._k.hsaco", "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X", 0},
		{"template.xml", "{% if k %}<k/>{% endif %}", 0},
		{"setup.run", "#!/bin/sh\n", 1},
		{"libk.so", "<html>Not Found</html>", 1},
		{"headless.o", testenv.Sample(t, "amd/small.o")[4:], 1},
		{"headless.co", testenv.Sample(t, "amd/model.co")[4:], 1},
		{"stripped", withoutSections(testenv.Sample(t, "amd/libboth.so")), 1},
		{"build.log", failure, 1},
		{"build-tests.log", failure, 1},
		{"test-suite.log", failure, 0},
		{"build.log.1", failure, 1},
		{"logs.d/stderr", failure, 1},
		{"sycl.txt", "warning: kernel k  compiled SIMD32 allocated 128 regs and spilled around 10\n", 1},
		{"slurm-12.out", failure, 1},
		{"job.sh.e4711", "Killed\n", 1},
		{"gfx90a.txt", failure, 1},
		{"unit-tests.log", "error: expected 1, got 2\n", 0},
		{"k.cu", "// ptxas info    : Used 9 registers\n", 0},
		{"CMakeFiles/3.25.1/CompilerIdCUDA/tmp/id.fatbin", testenv.Sample(t, "nvidia/model.fatbin"), 0},
		{"CMakeFiles/CMakeScratch/TryCompile-a1/probe.o", "", 0},
		{"build.log.gz", gzipped(failure), 1},
		{"fine.log", "[1/1] Linking k\n", 0},
		{"CMakeFiles/CMakeError.log", failure, 0},
		{"notes.md", failure, 0},
	}
	for _, name := range []string{"k.o", "lib/libk.so", "libk.so.1.2", "k.co", "k.hsaco", "k.cubin", "libk.a", "K.OBJ"} {
		tests = append(tests, leftover{name, "", 1})
	}
	for _, test := range tests {
		eachCollection(t, []string{"clean.o", testenv.Sample(t, "amd/small.o"), test.name, test.content}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if len(r.Kernels) != 4 || len(r.Gaps) != test.gaps || r.Warnings != nil {
				t.Errorf("%s: got %d kernels, gaps %v and warnings %q", test.name, len(r.Kernels), r.Gaps, r.Warnings)
			}
		})
	}
}

// withoutSections does to a 64-bit ELF file's header what sstrip does.
func withoutSections(file string) string {
	const tableOffset, entrySize, headerEnd = 0x28, 0x3a, 0x40
	data := []byte(file)
	clear(data[tableOffset : tableOffset+8])
	clear(data[entrySize:headerEnd])
	return string(data)
}

func TestLogOfAJobThatDiedAmongOthers(t *testing.T) {
	const cancelled = "##[error]The operation was canceled.\n"
	for _, test := range []struct {
		good, name, content string
		gaps                int
	}{
		{"gfx908.log", "gfx90a.log", "", 1},
		{"gfx908.log", "gfx90a.log", lfsPointer, 1},
		{"gfx908.txt", "gfx90a.txt", lfsPointer, 1},
		{"slurm-1.out", "slurm-2.out", "", 1},
		{"gfx908.log", "latest.log", cancelled, 1},
		{"1_gfx908.txt", "2_gfx90a.txt", cancelled, 1},
		{"gfx908.log", "README.txt", cancelled, 0},
		{"k-build-out.log", "k-configure-err.log", "", 0},
		{"build.log", "config.log", "conftest.c:1:1: error: unknown type\n", 0},
		{"1_gfx908.txt", "empty.txt", "", 0},
	} {
		eachCollection(t, []string{test.good, testenv.Sample(t, "metrics.log"), test.name, test.content}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if len(r.Gaps) != test.gaps || r.Warnings != nil {
				t.Errorf("%s beside %s: got gaps %v and warnings %q", test.name, test.good, r.Gaps, r.Warnings)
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
