//go:build linux

// Package gpusim lays out simulated machines for tests: sysfs, KFD's topology, device nodes,
// and shell scripts that stand in for amd-smi and nvidia-smi. Point SPILLRUN_SYSROOT at one.
//
// A machine is a list of words. A GPU is "amd" or "nvidia", then settings after commas, then
// a count after a star: "amd,busy=90*4". The settings are:
//
//	busy=0 used=300 total=196608  percent and MiB; a word such as N/A makes the figure unknown
//	model=NAME target=N           gfx_target_version, or the compute capability
//	pci=0000:05:00.0              default: bus 0x05 for the first GPU, 0x15 for the next...
//	uuid=HEX                      AMD's unique_id; 0 for none
//	display, mig                  it drives a monitor; MIG is on
//	mig=13+9000                   MIG is on, with an instance for each figure of MiB in use
//	gtt=USED/TOTAL                AMD: MiB of the host's memory that it maps, and may map
//	nosysfs                       AMD: its sysfs folder has no figures
//	denied                        AMD: its render node is missing, as in a container
//	broken                        its KFD node is garbled, or nvidia-smi has lost it
//
// The other words are:
//
//	amd-smi=6|7|old|broken|noactivity  install amd-smi in opt/rocm, of this version or with this fault
//	nvidia-smi=old|broken|absent|ok    it is installed anyway if there is an NVIDIA GPU
//	nvidia-smi=brittle                 a broken GPU fails any query that is not for another alone
//	host=USED/TOTAL                    MiB of the host's memory
//	reversed                           the tools number the GPUs backwards
//	nokfd                              there is no KFD topology
package gpusim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"
)

// New lays out a machine in a temporary folder, which it returns, and for the rest of the test
// makes it the sysroot and unsets the variables that would affect a pick.
func New(tb testing.TB, words ...string) (root string) {
	tb.Helper()
	root = tb.TempDir()
	if err := Lay(root, words...); err != nil {
		tb.Fatal(err)
	}
	for _, name := range strings.Fields(`ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
		CUDA_DEVICE_ORDER ROCM_PATH SPILLRUN_LOCK_DIR SPILLRUN_GPU_LOCK`) {
		tb.Setenv(name, "") // restores it afterwards
		if err := os.Unsetenv(name); err != nil {
			tb.Fatal(err)
		}
	}
	tb.Setenv("SPILLRUN_SYSROOT", root)
	return root
}

// Command is "gpusim WORD..." for scripts. It lays out $WORK/machine and makes it the sysroot.
func Command(ts *testscript.TestScript, _ bool, words []string) {
	root := filepath.Join(ts.Getenv("WORK"), "machine")
	ts.Check(Lay(root, words...))
	ts.Setenv("SPILLRUN_SYSROOT", root)
}

// Lay replaces the machine under root. Its locks stay.
func Lay(root string, words ...string) error {
	m := machine{root: root, settings: settings{}}
	gpus := map[string][]settings{}
	n := 0
	for _, word := range words {
		word, times, _ := strings.Cut(word, "*")
		count, err := strconv.Atoi(cmp.Or(times, "1"))
		m.err = errors.Join(m.err, err)
		vendor, rest, _ := strings.Cut(word, ",")
		if defaults[vendor] == "" {
			m.parse(m.settings, word, "amd-smi nvidia-smi reversed nokfd host")
			continue
		}
		for range count {
			g := settings{"pci": fmt.Sprintf("%04x:%02x:00.0", n/16, n%16*16+5), "uuid": fmt.Sprintf("%x", 0xa0+n)}
			m.parse(g, strings.TrimSuffix(defaults[vendor]+","+rest, ","), "busy used total model target pci uuid display mig gtt nosysfs denied broken")
			gpus[vendor] = append(gpus[vendor], g)
			n++
		}
	}
	for _, dir := range []string{"sys", "dev", "proc", "opt", "usr"} {
		m.err = errors.Join(m.err, os.RemoveAll(filepath.Join(root, dir)))
	}
	m.onBus("0000:00:00.0", "0x8086", "0x060000")
	if m.has("host") {
		var used, total int
		_, err := fmt.Sscanf(m.settings["host"], "%d/%d", &used, &total)
		m.err = errors.Join(m.err, err)
		m.write("proc/meminfo", fmt.Sprintf("MemTotal:       %d kB\nMemFree:        1024 kB\nMemAvailable:   %d kB", total<<10, (total-used)<<10))
	}
	m.layAMD(gpus["amd"])
	m.layNVIDIA(gpus["nvidia"])
	return m.err
}

var defaults = map[string]string{
	"amd":    "busy=0,used=300,total=196608,model=AMD Instinct MI300X,target=90402",
	"nvidia": "busy=0,used=300,total=81920,model=NVIDIA H100,target=9.0",
}

type settings map[string]string

func (s settings) has(key string) bool { _, ok := s[key]; return ok }

type machine struct {
	settings
	root string
	err  error
}

func (m *machine) parse(into settings, list, keys string) {
	for item := range strings.SplitSeq(list, ",") {
		key, value, _ := strings.Cut(item, "=")
		into[key] = value
		if !slices.Contains(strings.Fields(keys), key) {
			m.err = errors.Join(m.err, fmt.Errorf("gpusim: unknown word %q", item))
		}
	}
}

func (m *machine) write(path, text string) {
	// A child forked meanwhile would hold a script open, and it could then not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path = filepath.Join(m.root, path)
	m.err = errors.Join(m.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+"\n"), 0o755))
}

func (m *machine) onBus(pci, vendor, class string) {
	m.write("sys/bus/pci/devices/"+pci+"/vendor", vendor)
	m.write("sys/bus/pci/devices/"+pci+"/class", class)
}

// inToolOrder returns the GPUs as the tools number them.
func (m *machine) inToolOrder(gpus []settings) []settings {
	gpus = slices.Clone(gpus)
	if m.has("reversed") {
		slices.Reverse(gpus)
	}
	return gpus
}

// An answer is what a tool prints for exactly these arguments.
type answer struct {
	args, text string
	status     int
}

// tool writes a script that refuses any other arguments.
func (m *machine) tool(path, otherwise string, answers ...answer) {
	script := "#!/bin/sh\ncase \"$*\" in\n"
	for _, a := range answers {
		script += fmt.Sprintf("%s) printf '%%s\\n' %s; exit %d;;\n", shellquote.Join(a.args), shellquote.Join(a.text), a.status)
	}
	m.write(path, script+"esac\necho "+shellquote.Join(otherwise)+" >&2\nexit 2")
}
