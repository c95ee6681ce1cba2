//go:build linux

package backend

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestTargetsThatDisagreeLeaveParametersUnknown(t *testing.T) {
	s := signatures{}
	for _, size := range []int{4, 8, 8} {
		s.add("differs", []param{{size: size}})
		s.add("agrees", []param{{size: 4}})
	}
	if s["differs"] != nil || len(s["agrees"]) != 1 {
		t.Errorf("got %v", s)
	}
}

func FuzzSignatures(f *testing.F) {
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Root(f), "testdata", "*", "*"))) {
		if data, err := os.ReadFile(path); err == nil && len(data) < 1<<16 {
			f.Add(data)
		}
	}
	f.Add([]byte("\x04\x17\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf0\x21\x00\x03\x19\x08\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, _ := readSignatures(data)
		_ = s.readNote(data) // it never fails
		s["raw"] = cubinParams(data)
		for kernel, params := range s {
			for _, p := range params {
				if p.size < 0 || p.offset < 0 || p.offset > maxParamBytes {
					t.Errorf("%s has the parameter %#v", kernel, p)
				}
			}
		}
	})
}
