//go:build linux && (amd64 || arm64)

package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	_ "github.com/spillstat/spillstat/internal/cli/spillrun" // so that a change to a program voids a cached result
	_ "github.com/spillstat/spillstat/internal/cli/spillstat"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"golang.org/x/sys/unix"
)

// A fault is what a program is started under. The test binary sets it up, and then becomes
// the program.
type fault string

const (
	none         fault = "none"
	fullDisk     fault = "full disk"
	littleMemory fault = "little memory"
	notRoot      fault = "not root"
	killWriting  fault = "kill while writing"
	killRenaming fault = "kill before renaming"

	faultVariable = "SPILLSTAT_TEST_FAULT"
	cannotSetUp   = 99
)

// root holds the programs, and a folder for each test. Any user can use it, as with /tmp.
var root string

func TestMain(m *testing.M) {
	if f := os.Getenv(faultVariable); f != "" {
		runtime.LockOSThread() // a filter holds for one thread
		err := errors.Join(fault(f).setUp(), os.Unsetenv(faultVariable))
		if err == nil {
			err = syscall.Exec(os.Args[1], os.Args[1:], os.Environ())
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(cannotSetUp)
	}
	var err error
	if root, err = os.MkdirTemp("", "faults"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	err = testenv.Build(root, "spillstat", "spillrun")
	if err := errors.Join(err, os.Chmod(root, 0o777|os.ModeSticky)); err != nil {
		panic(err)
	}
	m.Run()
}

func (f fault) setUp() error {
	limit := func(resource int, most uint64) error {
		return unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most})
	}
	switch f {
	case fullDisk:
		return limit(unix.RLIMIT_FSIZE, 40) // so that a write starts
	case littleMemory:
		return limit(unix.RLIMIT_DATA, 2<<30)
	case notRoot:
		const nobody = 65534
		if _, _, errno := unix.RawSyscall(unix.SYS_SETUID, nobody, 0, 0); errno != 0 && os.Getuid() == 0 {
			return errno
		}
	case killWriting:
		return errors.Join(limit(unix.RLIMIT_CORE, 0), killAt(unix.SYS_FSYNC))
	case killRenaming:
		return errors.Join(limit(unix.RLIMIT_CORE, 0), killAt(unix.SYS_RENAMEAT))
	}
	return nil
}

// killAt has the kernel end the process at a system call, which needs no luck with timing.
func killAt(call uint32) error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}

// A folder is where a test runs its commands.
type folder struct {
	*testing.T
	dir    string
	stdin  io.Reader
	stdout io.Writer
}

// newFolder holds files, of which a text that starts with @ names a sample.
func newFolder(t *testing.T, files map[string]string) *folder {
	t.Helper()
	dir, err := os.MkdirTemp(root, "") //nolint:usetesting // another user cannot enter t.TempDir
	f := &folder{T: t, dir: dir}
	f.must(errors.Join(err, os.Chmod(dir, 0o755)))
	for name, text := range files {
		if sample, ok := strings.CutPrefix(text, "@"); ok {
			text = testenv.Sample(t, sample)
		}
		f.must(os.WriteFile(f.path(name), []byte(text), 0o644))
	}
	return f
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

const killed = -1

// run returns the exit status, or killed, and standard error.
func (f *folder) run(under fault, line string) (status int, stderr string) {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), 2*time.Minute)
	defer cancel()
	args := strings.Fields(line)
	args[0] = filepath.Join(root, args[0])
	if under != none {
		self, err := os.Executable()
		f.must(err)
		args = append([]string{self}, args...)
	}
	cmd, problems := exec.CommandContext(ctx, args[0], args[1:]...), new(bytes.Buffer)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = f.dir, f.stdin, f.stdout, problems
	cmd.Env = []string{faultVariable + "=" + string(under), "PATH=" + os.Getenv("PATH"), "HOME=" + root, "TMPDIR=" + root, "GOMAXPROCS=2"}
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		f.Fatalf("%s: %v", line, err)
	}
	status = cmd.ProcessState.ExitCode()
	if status == cannotSetUp {
		f.Skipf("this system cannot set up %q: %s", under, problems)
	}
	return status, problems.String()
}

// files returns the content of the files in the folder itself.
func (f *folder) files() map[string]string {
	f.Helper()
	entries, err := os.ReadDir(f.dir)
	f.must(err)
	files := map[string]string{}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			files[entry.Name()] = testenv.ReadFile(f, f.path(entry.Name()))
		}
	}
	return files
}
