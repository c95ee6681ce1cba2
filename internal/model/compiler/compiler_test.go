package compiler

import (
	"slices"
	"strings"
	"testing"
)

const (
	nightly   = "AMD clang version 20.0.0git (https://example.org/llvm-project roc-7.0.0 25314 0123456789abcdef0123456789abcdef01234567)"
	libraries = "clang version 9.0.1"
)

func TestClang(t *testing.T) {
	for idents, want := range map[string]string{
		"Linker: Debian LLD 22.1.8\x00Debian clang version 22.1.8 (1~deb12u1)\x00": "clang 22.1.8",
		libraries + "\x00" + nightly + "\x00" + libraries:                          "clang 20.0.0 (0123456789ab)",
		"Ubuntu clang version 21.0.0 (++20250301042359+fedcba987654-1~exp1)":       "clang 21.0.0 (fedcba987654)",
		"GCC: (Debian 12.2.0-14) 12.2.0":                                           "",
	} {
		if got := strings.Join(Clang([]byte(idents)), ", "); got != want {
			t.Errorf("%q: got %q, want %q", idents, got, want)
		}
	}
}

func TestDiffer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"cuda 12.9", "cuda 12.9.86"}:            false,
		{"clang 20.0.0 (a)", "clang 20.0.0"}:     false,
		{"clang 20.0.0 (a)", "clang 20.0.0 (b)"}: true,
		{"clang 19.1.1", "clang 19.1.10"}:        true,
	} {
		if Differ(pair[:1], pair[1:]) != want || Differ(pair[1:], pair[:1]) != want || Differ(pair[:], nil) {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add([]byte(nightly + "\nCuda compilation tools, release 13.2, V13.2.51"))
	f.Fuzz(func(t *testing.T, text []byte) {
		var l Log
		l.Add(text)
		for _, name := range slices.Concat(Clang(text), CUDA(text), l.Names(true, true)) {
			if len(name) > 40 || strings.Trim(name, "clangud bef0123456789.()") != "" {
				t.Errorf("got the name %q", name)
			}
		}
	})
}
