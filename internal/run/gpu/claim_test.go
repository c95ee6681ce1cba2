//go:build linux

package gpu

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
)

func acquire(t *testing.T) *Claim {
	t.Helper()
	c, err := Acquire(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestLocks(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	gpusim.New(t, "amd*2", "amd,busy=90")
	first, second := acquire(t), acquire(t)
	if got := outcome(t, Options{}); !strings.HasPrefix(got, "exit 1: every idle GPU is locked") {
		t.Error(got)
	}
	for path, want := range map[string]fs.FileMode{first.Lock.Name(): 0o444, filepath.Dir(first.Lock.Name()): fs.ModeDir | fs.ModeSticky | 0o777} {
		if info, err := os.Stat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	// Under another mask, the same GPU has another index and the same lock.
	t.Setenv(rocrMask, "1")
	if got := outcome(t, Options{Wait: time.Hour, Waiting: func(*Error) { _ = second.Close() }}); got != "0 15 activity+vram" {
		t.Error(got)
	}
	if got := second.After(t.Context()); got == nil || *got != 0 {
		t.Errorf("activity after: %v", got)
	}
}

func TestLinkIsNoLock(t *testing.T) {
	root := gpusim.New(t, "amd*2")
	if err := os.Symlink(filepath.Join(root, "elsewhere"), filepath.Join(root, "amd-0000-05-00-renderD128.lock")); err != nil {
		t.Fatal(err)
	}
	if got := outcome(t, Options{LockDir: root}); got != "1 15 activity+vram" {
		t.Error(got)
	}
}

func TestEnviron(t *testing.T) {
	base := []string{"A=1", hipMask + "=7", cudaMask + "=7", openCLMask + "=7", rocrMask + "=7"}
	const uuid = "=GPU-000000a1-0000-4000-8000-000000000000"
	for machine, want := range map[string]string{
		"amd,busy=90 amd":               rocrMask + "=GPU-00000000000000a1 " + hipMask + "=0",
		"amd,busy=90 amd,uuid=0":        rocrMask + "=1 " + hipMask + "=0",
		"amd,busy=90,uuid=7 amd,uuid=7": rocrMask + "=1 " + hipMask + "=0",
		"nvidia,busy=90 nvidia":         cudaMask + uuid,
		"amd,busy=90 nvidia":            cudaMask + uuid + " " + rocrMask + "=-1",
		"nvidia,busy=90 amd,uuid=0":     rocrMask + "=0 " + hipMask + "=0 " + cudaMask + "=-1",
	} {
		gpusim.New(t, strings.Fields(machine)...)
		env := acquire(t).Environ(base)
		masks := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "SPILLRUN_") })
		if strings.Join(masks, " ") != "A=1 "+want || !slices.Contains(env, "SPILLRUN_GPU_PCI=0000:15:00.0") {
			t.Errorf("%s: %q", machine, env)
		}
	}
}

func TestHideAll(t *testing.T) {
	gpusim.New(t, "amd", "nvidia")
	for _, entry := range HideAll(acquire(t).Environ(nil)) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	if got := outcome(t, Options{}); !strings.HasPrefix(got, "exit 3") || os.Getenv(lockVariable) != "" {
		t.Error(got)
	}
}
