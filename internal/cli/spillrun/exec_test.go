//go:build linux

package spillrun

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"golang.org/x/sys/unix"
)

// A session is spillrun exec with a shell script, and pipes to and from the script.
type session struct {
	*exec.Cmd
	in  *os.File
	out *bufio.Reader
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startExec(t *testing.T, script string, flags ...string) session {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "spillrun", append(append([]string{"exec", "--samples=1"}, flags...), "sh", "-c", script)...)
	stdin, in, inErr := os.Pipe()
	out, stdout, outErr := os.Pipe()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	if err := cmd.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	_, _, _ = stdin.Close(), stdout.Close(), out.SetDeadline(time.Now().Add(time.Minute))
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	return session{cmd, in, bufio.NewReader(out)}
}

func (s session) awaitLine() { must(s.out.ReadString('\n')) }

func (s session) status() int { _ = s.Wait(); return s.ProcessState.ExitCode() }

func pickStatus(flags ...string) int {
	cmd := exec.Command("spillrun", append([]string{"pick", "--samples=1", "--interval=0"}, flags...)...)
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

// Each job owns a folder named after its GPU, which a second could not make. None ends
// before eight run at once.
func TestTwentyJobsNeverShareOneOfEightGPUs(t *testing.T) {
	t.Chdir(gpusim.New(t, "amd*8"))
	var jobs []session
	started := make(chan string, 20)
	for range 20 {
		job := startExec(t, `mkdir $ROCR_VISIBLE_DEVICES || exit 9; echo $ROCR_VISIBLE_DEVICES; read x; sleep 0.05; rmdir $ROCR_VISIBLE_DEVICES`, "--wait=1m", "--interval=0")
		jobs = append(jobs, job)
		go func() { line, _ := job.out.ReadString('\n'); started <- line }()
	}
	gpus := map[string]bool{}
	for range 8 {
		gpus[<-started] = true
	}
	if status := pickStatus(); len(gpus) != 8 || gpus[""] || len(started) > 0 || status != 1 {
		t.Errorf("running on %v and %d more; pick exits %d", gpus, len(started), status)
	}
	for _, job := range jobs {
		_ = job.in.Close()
	}
	for i, job := range jobs {
		if status := job.status(); status != 0 {
			t.Errorf("job %d: exit status %d", i, status)
		}
	}
}

func TestLockLastsAsLongAsTheJob(t *testing.T) {
	gpusim.New(t, "nvidia")
	job := startExec(t, "exec 3>&- 9>&-; echo ready; read x")
	job.awaitLine()
	_ = job.Process.Kill()
	if job.status(); pickStatus() != 1 {
		t.Error("the lock ended with spillrun")
	}
	if _ = job.in.Close(); pickStatus("--wait=1m") != 0 {
		t.Error("the lock outlives the job")
	}
}

func TestSignalsAreForwarded(t *testing.T) {
	gpusim.New(t, "amd")
	for _, s := range []syscall.Signal{unix.SIGTERM, unix.SIGUSR1} {
		for script, want := range map[string]int{"": 128 + int(s), fmt.Sprintf("trap 'exit 7' %d;", s): 7} {
			job := startExec(t, script+"echo ready; while :; do sleep 0.05; done", "--wait=1m", "--interval=0")
			job.awaitLine()
			if _ = job.Process.Signal(s); job.status() != want {
				t.Errorf("%v, %q: exit status %d, want %d", s, script, job.status(), want)
			}
		}
	}
}

func TestTimeoutEndsTheGroup(t *testing.T) {
	gpusim.New(t, "amd*2")
	for _, script := range []string{"trap '' TERM; sleep 600 & wait", "(trap '' TERM; sleep 600) & wait"} {
		job := startExec(t, script, "--timeout=200ms", "--kill-after=50ms")
		// The pipe ends only when every process that has it is gone.
		if _, err := io.ReadAll(job.out); err != nil || job.status() != 124 {
			t.Errorf("%s: exit status %d, %v", script, job.status(), err)
		}
	}
}

func TestTerminal(t *testing.T) {
	const reader = `spillrun exec --samples=1 sh -c 'read a; echo got $a; read b; echo got $b'`
	for name, c := range map[string]struct {
		script string
		steps  []string // what to type, and what then appears
	}{
		"reads and returns it":  {reader + "; read c; echo after $c", []string{"1\n2\n3\n", "after 3"}},
		"interrupt":             {`trap : INT; spillrun exec --samples=1 sh -c 'echo ready; while :; do sleep 0.05; done'; echo status $?`, []string{"", "ready", "\x03", "status 130"}},
		"interrupt on a read":   {reader + "; echo status $?", []string{"1\n", "got 1", "\x03", "status 130"}},
		"suspend":               {"set -m; " + reader + "; echo paused; fg >/dev/null; echo status $?", []string{"1\n", "got 1", "\x1a", "paused", "2\n", "status 0"}},
		"suspend with no shell": {"exec " + reader, []string{"1\n", "got 1", "\x1a", "^Z", "2\n", "got 2"}},
		"nested":                {"spillrun exec --samples=1 " + reader, []string{"1\n2\n", "got 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			gpusim.New(t, "amd")
			fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
			if err != nil || unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0) != nil {
				t.Skip("needs a pseudo-terminal")
			}
			keyboard := os.NewFile(uintptr(fd), "ptmx")
			defer keyboard.Close()
			tty := must(os.OpenFile(fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(fd, unix.TIOCGPTN))), os.O_RDWR|unix.O_NOCTTY, 0))
			defer tty.Close()
			shell := exec.CommandContext(t.Context(), "sh", "-c", c.script)
			shell.Stdin, shell.Stdout, shell.Stderr = tty, tty, tty
			shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			if err := shell.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = shell.Wait() })
			_ = keyboard.SetDeadline(time.Now().Add(20 * time.Second))
			var screen []byte
			for i := 0; i < len(c.steps); i += 2 {
				must(keyboard.WriteString(c.steps[i]))
				for chunk := make([]byte, 512); !bytes.Contains(screen, []byte(c.steps[i+1])); {
					n, err := keyboard.Read(chunk)
					if screen = append(screen, chunk[:n]...); err != nil {
						t.Fatalf("%v before %q in %q", err, c.steps[i+1], screen)
					}
				}
			}
		})
	}
}
