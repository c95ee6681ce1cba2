package ir

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const (
	ptxSample = ".version 8.0\n.target sm_80\n.func helper()\n{}\n// .entry gone\n.visible .entry k(\n)\n{}\n"
	// After the header comes one entry point, which is a kernel named "k".
	spirvSample = spirvMagic + "0123456789abcdef" + "\x0f\x00\x04\x00" + "\x06\x00\x00\x00" + "\x01\x00\x00\x00" + "k\x00\x00\x00"
)

func TestRead(t *testing.T) {
	for name, test := range map[string]struct {
		code string
		want Module
	}{
		"PTX":        {ptxSample, Module{Kernels: []string{"k"}, Listed: true, NVIDIA: true}},
		"SPIR-V":     {spirvSample, Module{Kernels: []string{"k"}, Listed: true}},
		"a shader":   {strings.Replace(spirvSample, "\x06", "\x05", 1), Module{Listed: true}},
		"cut SPIR-V": {spirvSample[:len(spirvSample)-4], Module{}},
		"no code":    {"hello", Module{}},
	} {
		if diff := cmp.Diff(test.want, Read(strings.NewReader(test.code))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRealBitcode(t *testing.T) {
	const source = `target triple = "amdgcn-amd-amdhsa"
declare amdgpu_kernel void @elsewhere()
define void @helper() { ret void }
define amdgpu_kernel void @k() { ret void }`
	for _, assembler := range []string{"llvm-as-19", "llvm-as-22"} {
		command := exec.CommandContext(t.Context(), testenv.Program(t, assembler), "-o", "-")
		command.Stdin = strings.NewReader(source)
		code, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(Module{Kernels: []string{"k"}, Listed: true}, bitcode(code)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", assembler, diff)
		}
		for size := range code {
			if m := bitcode(code[:size]); m.Listed && m.Kernels == nil {
				t.Fatalf("%s: the first %d bytes are taken for code with no kernel", assembler, size)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	_, bitcode, _ := strings.Cut(testenv.Sample(f, "amd/bitcode.o"), bitcodeMagic)
	for _, seed := range []string{ptxSample, spirvSample, bitcodeMagic + bitcode} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, name := range Read(strings.NewReader(code)).Kernels {
			if !strings.Contains(code, name) {
				t.Errorf("the name %q is not in the code", name)
			}
		}
	})
}
