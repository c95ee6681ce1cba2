package compiledb

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func only(t *testing.T, dir, file, command string) *Command {
	t.Helper()
	text, _ := json.Marshal([]entry{{Directory: dir, File: file, Command: command}})
	commands, warnings, err := parse(text, FileName)
	if err != nil || warnings != nil || len(commands) != 1 {
		t.Fatalf("%s: %v, %v, %v", command, commands, warnings, err)
	}
	return commands[0]
}

func TestDeviceOnly(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"a.rsp": {Data: []byte("\ufeff-I\"my dir\"\r\n@b.rsp\r\n")}, "b.rsp": {Data: []byte("-D TILE=8 -MD -MF k.d")}}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, command, with, targets, output, want string }{
		{
			"k.cpp", "A=1 /usr/bin/ccache clang++ @a.rsp --offload-arch=gfx90a:xnack-,gfx942 -save-temps=obj -fgpu-rdc -o obj/k.o -x hip -c k.cpp", "-DTILE=4",
			"gfx90a:xnack- gfx942", "obj/k.o", "clang++ -Imy dir -x hip k.cpp -DTILE=4 --offload-arch=gfx90a:xnack- --cuda-device-only -Wno-error -c -o out",
		},
		{
			"k.cpp", "mkdir -p obj && hipcc --amdgpu-target=gfx906 -Xclang -dependency-file -Xclang k.d -Xarch_device -save-temps -c k.cpp 2> k.log && touch done", "",
			"gfx906", "k.o", "hipcc k.cpp --offload-arch=gfx906 --cuda-device-only -Wno-error -c -o out",
		},
		{
			"k.cu", `cmake -E env A=1 sccache nvcc --options-file b.rsp "--generate-code=arch=compute_75,code=[sm_80,sm_86]" -gencode arch=compute_90a,code=sm_90a --keep --maxrregcount 32 -dc k.cu -o k.o`,
			"-maxrregcount=64", "sm_80 sm_86 sm_90a", "k.o", "nvcc -D TILE=8 k.cu -maxrregcount=64 -gencode=arch=compute_75,code=sm_80 -rdc=true -cubin -o out",
		},
		{"k.cu", "nvcc -arch=sm_90 -Werror all-warnings -c k.cu", "", "sm_90", "k.o", "nvcc k.cu -gencode=arch=compute_90,code=sm_90 -cubin -o out"},
		{
			"src/k.hip", "cd src && clang++ --write-dependencies -gen-cdb-fragment-path db -c -- k.hip", "-O2",
			"", "src/k.o", "clang++ k.hip -O2 --cuda-device-only -Wno-error -c -o out",
		},
		{"k.cu", "nvcc -Xcompiler -Werror -maxrregcount=64 -Xptxas -c -c k.cu", "", "", "k.o", "nvcc -Xcompiler -Werror -maxrregcount=64 -Xptxas -c k.cu -cubin -o out"},
		{"k.cpp", "nvcc -Xcompiler -Werror -x cu -Xptxas=-v,-Werror,-maxrregcount=32 -c k.cpp", "-maxrregcount=64", "", "k.o", "nvcc -Xcompiler -Werror -x cu -Xptxas=-v k.cpp -maxrregcount=64 -cubin -o out"},
		{
			"k.cu", `nvcc -Xcompiler=-fPIC,-MD,-MF,k.d --compiler-options "-MF k.d -O2" -Xcompiler -MF -Xcompiler k.d -Xcompiler -save-temps -Xcompiler -o,x -c k.cu`, "",
			"", "k.o", "nvcc -Xcompiler=-fPIC --compiler-options -O2 k.cu -cubin -o out",
		},
		{
			"k.cpp", "clang++ -Xarch_device -DN=140 -x hip -Wp,-MD,k.d,-DM=1 -Xarch_host -O0 -c k.cpp", "-DN=100",
			"", "k.o", "clang++ -x hip -Wp,-DM=1 -Xarch_host -O0 k.cpp -DN=100 --cuda-device-only -Wno-error -c -o out",
		},
		{"k.cpp", "bin/nvcc_wrapper -Werror -arch=sm_80 -c k.cpp", "", "sm_80", "k.o", "bin/nvcc_wrapper -Werror k.cpp -gencode=arch=compute_80,code=sm_80 -c -o out"},
		{"k.cu", "nvcc -arch=native -c k.cu", "", "", "k.o", "nvcc -arch=native k.cu -cubin -o out"},
		{"k.cu", "clang++ --cuda-gpu-arch=sm_80 -S k.cu -o k.s", "", "sm_80", "k.s", "clang++ k.cu --offload-arch=sm_80 --cuda-device-only -Wno-error -c -o out"},
	} {
		command := only(t, dir, c.file, c.command)
		first, _, _ := strings.Cut(c.targets, " ")
		got := []string{strings.Join(command.Targets(), " "), command.Output(), strings.Join(command.With(strings.Fields(c.with)).DeviceOnly(first, Code, "out"), " ")}
		if d := cmp.Diff([]string{c.targets, filepath.Join(dir, c.output), c.want}, got); d != "" {
			t.Errorf("%s:\n%s", c.command, d)
		}
	}
}

func TestMistakes(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "loop"), []byte("@loop @loop"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"[\n{},\n]": "db.json:3: invalid character",
		"{}":        "db.json:1: it must be a list",
		`[{"file":"k.cu","command":"nvcc 'k.cu"}]`:         "entry 1, for k.cu, was passed over: Unterminated",
		`[{"file":"k.cu","arguments":["nvcc","@absent"]}]`: "its response file absent: ",
		`[{"file":"k.cu","arguments":["nvcc","@loop"]}]`:   "include each other",
		`[{"file":"k.cpp","command":"nvcc -c k.cpp"}]`:     "[] [] <nil>",
	} {
		if got := fmt.Sprintln(parse([]byte(text), filepath.Join(dir, "db.json"))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// Whatever a command says, the only file that its device-only form names for output is the given one.
func FuzzCommand(f *testing.F) {
	f.Add("ccache nvcc -gencode arch=compute_80,code=sm_80 -MD -MF k.d -c k.cu -o k.o", "-D A=1")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line, flags string) {
		c, _ := entry{File: "k.cu", Command: strings.ReplaceAll(line, "/", "")}.command(dir)
		if c == nil {
			return
		}
		args := c.With(strings.Fields(flags)).DeviceOnly(strings.Join(c.Targets(), ""), Code, "out")
		if outputs := values(args[1:], "-o", "-MF"); !slices.Equal(outputs, []string{"out"}) {
			t.Errorf("%q writes %q", args, outputs)
		}
	})
}

func TestMoved(t *testing.T) {
	c := Command{Args: strings.Fields("-I/a -isystem /b -isystem=/c,/d -Xcompiler=-I/e -Irel/f -DDIR=/g /k.cu"), Env: []string{"CPATH=/h:/i"}}
	moved := c.Moved(func(path string) string { return "/m" + path })
	got := strings.Join(append(moved.Env, moved.Args...), " ")
	if want := "CPATH=/m/h:/m/i -I/m/a -isystem /m/b -isystem=/m/c,/m/d -Xcompiler=-I/m/e -Irel/f -DDIR=/g /m/k.cu"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
