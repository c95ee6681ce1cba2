//go:build linux

package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
)

// outcome describes a pick: "INDEX BUS BASIS", or "exit STATUS: MESSAGE".
func outcome(t *testing.T, o Options) string {
	t.Helper()
	c, err := Acquire(t.Context(), o)
	if e, ok := errors.AsType[*Error](err); ok {
		return fmt.Sprintf("exit %d: %v", e.Status(), e)
	} else if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if (c.Before == nil) != (c.Basis == VRAMOnly) {
		t.Errorf("basis %s with activity %v", c.Basis, c.Before)
	}
	return fmt.Sprintf("%s %s %s", c.Device.Selector(), c.Device.PCI[5:7], c.Basis)
}

// expect takes NAME=VALUE in capitals as a variable, and "..." in want for any text.
func expect(t *testing.T, machine string, o Options, want string) {
	t.Helper()
	t.Run(machine, func(t *testing.T) {
		root := gpusim.New(t)
		var words []string
		for word := range strings.FieldsSeq(machine) {
			if name, value, _ := strings.Cut(word, "="); name == strings.ToUpper(name) {
				t.Setenv(name, value)
			} else {
				words = append(words, word)
			}
		}
		if err := gpusim.Lay(root, words...); err != nil {
			t.Fatal(err)
		}
		got := outcome(t, o)
		rest := got
		for i, part := range strings.Split(want, "...") {
			before, after, found := strings.Cut(rest, part)
			if rest = after; !found || i == 0 && before != "" {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
		}
	})
}

// Each situation must come out the same from every source.
func TestEightDevices(t *testing.T) {
	sources := [][2]string{
		{"amd", ""}, {"amd,nosysfs", "amd-smi=6"}, {"amd,nosysfs", "amd-smi=7 reversed"}, {"amd,nosysfs", "amd-smi=old reversed"},
		{"amd,nosysfs", "amd-smi=7 nokfd reversed"}, {"nvidia", ""}, {"nvidia", "nvidia-smi=old reversed"},
	}
	for _, row := range [][2]string{
		{"G*8", "0 05 activity+vram"},
		{"G,busy=90*8", "exit 1: no GPU is idle: 8 busy"},
		{"G,busy=N/A*8", "0 05 vram-only"},
		{"G,busy=101*8", "0 05 vram-only"},
		{"G,busy=N/A*2 G,busy=90 G*5", "3 35 activity+vram"},
		{"G,busy=90*4 G*4", "4 45 activity+vram"},
		{"G,busy=90*7 G,busy=N/A", "7 75 vram-only"},
		{"G,busy=N/A,used=2049*8", "exit 1: no GPU is idle: 8 held...only VRAM was judged"},
		{"G,used=N/A*8", "exit 2: could not query"},
		{"G,used=N/A G*7", "1 15 activity+vram"},
		{"G,broken G,busy=90*6 G", "6 75 activity+vram"},
		{"G,busy=90*3 G,broken G G,busy=90*3", "3 45 activity+vram"},
		{"G,busy=90*6 G G,broken", "6 65 activity+vram"},
	} {
		for _, source := range sources {
			expect(t, strings.ReplaceAll(row[0], "G", source[0])+" "+source[1], Options{Samples: 2}, row[1])
		}
	}
}

func TestMachines(t *testing.T) {
	for _, row := range [][2]string{
		{"amd,nosysfs*8 amd-smi=noactivity", "0 05 vram-only"},
		{"amd,nosysfs*8 amd-smi=broken", "exit 2: could not query...UNEXPECTED_DATA"},
		{"amd*8 nokfd amd-smi=broken", "exit 2: could not query...UNEXPECTED_DATA"},
		{"amd*8 amd-smi=broken", "0 05 activity+vram"},
		{"amd*8 nokfd amd-smi=old", "exit 2: could not query...which HIP device"},
		{"amd nokfd", "exit 2: could not query...is an AMD GPU"},
		{"nvidia,broken nvidia,mig nvidia,busy=90 nvidia nvidia-smi=brittle", "2 35 activity+vram"},
		{"nvidia nvidia,broken nvidia-smi=brittle", "0 05 activity+vram"},
		{"nvidia,broken nvidia-smi=brittle", "exit 2: could not query...device handle"},
		{"nvidia*8 nvidia-smi=broken", "exit 2: could not query...exit status 9"},
		{"nvidia nvidia-smi=absent", "exit 2: could not query...not on PATH"},
		{"nvidia nvidia-smi=broken amd", "0 15 activity+vram"},
		{"", "exit 3: no GPU is present or visible"},
		{"nvidia-smi=ok amd-smi=7", "exit 3"},
		{"nvidia,mig nvidia", "1 15"},
		{"nvidia,mig", "exit 3...MIG is on"},
		{"amd,denied*3 amd amd,denied*4", "0 35"},
		{"amd,denied*8", "exit 3...renderD128"},
		{"amd,busy=90*10 amd amd,busy=90", "10 a5"}, // node 11 sorts after node 2
		{"amd,pci=0000:05:00.0 amd,pci=0000:05:00.1,nosysfs", "0 05 vram-only"},

		// Limits and ranking.
		{"amd,busy=2,used=2048", "0 05"},
		{"amd,busy=3", "exit 1...--max-busy 2"},
		{"amd,busy=9,used=1500,total=8176,display", "0 05 activity+vram"},
		{"nvidia,busy=9,used=1500,total=8192,display", "0 05 activity+vram"},
		{"nvidia,busy=40,total=8192,display", "exit 1...--max-busy 15"},
		{"amd,used=20,total=512 amd,used=900,total=8176", "1 15"},
		{"amd,used=20,total=512", "exit 1...can never meet --min-free-gib"},
		{"amd,busy=2,used=1 amd,busy=1,used=900 amd,busy=1,used=800", "2 25"},
		{"amd,total=65536 amd", "1 15"},

		// Integrated GPUs.
		{"nvidia,model=GB10,target=12.1,used=[N/A],total=[N/A] host=6000/122000", "0 05 activity+vram"},
		{"nvidia,model=GB10,target=12.1,used=[N/A],total=[N/A] host=90000/122000", "exit 1...1 held"},
		{"nvidia,model=GB10,target=12.1,used=[N/A],total=[N/A],busy=90 host=6000/122000", "exit 1...1 busy"},
		{"nvidia,used=[N/A],total=[N/A] host=6000/122000", "exit 2...could not be read"},
		{"amd,target=110501,used=150,total=512,gtt=20/96000", "0 05 activity+vram"},
		{"amd,target=110501,used=150,total=4096,gtt=86000/96000", "exit 1...1 held"},
		{"amd,target=110501,used=150,total=512,gtt=20/96000 host=120000/128000", "exit 1...1 full"},
		{"amd,target=110501,used=150,total=512,gtt=N/A/96000", "exit 2"},
		{"amd,target=110501,used=150,total=98304,gtt=9000/16000", "0 05"},
		{"amd,gtt=86000/500000", "0 05"},
		{"amd,target=100306,used=20,total=512,gtt=20/32000 amd,busy=90", "exit 1...it is integrated"},
		{"amd,target=110501,used=20,total=4096,gtt=20/96000 amd", "1 15"},

		// MIG. Each number is the MiB in use of one instance.
		{"nvidia,mig=9000+13", "MIG-000000a0-1 05 vram-only"},
		{"nvidia,mig=9000+9000", "exit 1...2 held"},
		{"nvidia,mig=N/A", "exit 2"},
		{"nvidia,mig=13 nvidia", "1 15"},
		{"nvidia,mig=20+13 nvidia CUDA_VISIBLE_DEVICES=MIG-000000a0-0", "MIG-000000a0-0"},
		{"nvidia,mig=20+13 nvidia CUDA_VISIBLE_DEVICES=0", "MIG-000000a0-0"},
		{"nvidia,mig=13 nvidia,busy=90 CUDA_VISIBLE_DEVICES=1", "exit 1"},

		// Masks.
		{"amd*8 ROCR_VISIBLE_DEVICES=5,3", "0 55"},
		{"amd*8 ROCR_VISIBLE_DEVICES=5,3,1 HIP_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=0", "0 15"},
		{"amd*8 CUDA_VISIBLE_DEVICES=6", "0 65"},
		{"amd*8 GPU_DEVICE_ORDINAL=6", "0 05"},
		{"amd*8 GPU_DEVICE_ORDINAL=6 ROCR_VISIBLE_DEVICES=6", "0 65"}, // as Slurm sets them
		{"amd,busy=90 amd HIP_VISIBLE_DEVICES=0,0,1", "1 15"},
		{"amd*8 ROCR_VISIBLE_DEVICES=gpu-00000000000000A4", "0 45"},
		{"amd*8 ROCR_VISIBLE_DEVICES=GPU-0000", "exit 3"},
		{"amd,busy=90 amd ROCR_VISIBLE_DEVICES=0,-1,1", "exit 1"},
		{"amd,busy=90 amd ROCR_VISIBLE_DEVICES=0,0,1", "exit 1"},
		{"amd*8 HIP_VISIBLE_DEVICES=", "exit 3...8 hidden (by HIP_VISIBLE_DEVICES=)"},
		{"nvidia*8 NVIDIA_VISIBLE_DEVICES=3 SLURM_JOB_GPUS=3 CUDA_VISIBLE_DEVICES=GPU-000000a2", "0 25"},
		{"nvidia nvidia,model=T4 CUDA_VISIBLE_DEVICES=1", "exit 2...CUDA_DEVICE_ORDER"},
		{"nvidia nvidia,model=T4 CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID", "0 15"},
		{"nvidia nvidia,model=T4 CUDA_VISIBLE_DEVICES=GPU-000000a1", "0 15"},
	} {
		expect(t, cmp.Or(row[0], " "), Options{}, row[1])
	}
	expect(t, "amd*4", Options{Exclude: []string{"0", "15:00.0", "GPU-00000000000000a2"}}, "3 35")
	expect(t, "nvidia,mig=13 nvidia,mig=20", Options{Exclude: []string{"0"}}, "MIG-000000a1-0")
	expect(t, "amd,used=20,total=512", Options{Wait: time.Hour}, "exit 1...can never meet")
	expect(t, "amd,nosysfs,busy=90 amd,nosysfs amd-smi=old", Options{}, "1 15 activity+vram")
	expect(t, "amd", Options{ROCm: t.TempDir()}, "exit 2...holds no library")
	expect(t, "amd nvidia", Options{Vendor: NVIDIA}, "0 15")
	expect(t, "amd,busy=1,display", Options{MaxBusy: new(0.0)}, "exit 1")
}

func TestUnreadableBusIsNotNoGPU(t *testing.T) {
	if got := outcome(t, Options{Sysroot: t.TempDir()}); !strings.HasPrefix(got, "exit 2") {
		t.Error(got)
	}
}

func TestOneBusySampleCounts(t *testing.T) {
	root := gpusim.New(t, "amd,busy=N/A", "amd,busy=1")
	m, err := Survey(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The second ranks first, and gets work before its lock is taken.
	if err := os.WriteFile(filepath.Join(root, "sys/class/drm/renderD129/device/gpu_busy_percent"), []byte("91"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := m.lockBest(t.Context())
	defer c.Close()
	if got := *m.Devices[1].Activity; *c.Device.Index != 0 || got != (Activity{91, 46, 2}) || c.After(t.Context()) != nil {
		t.Errorf("picked %v beside %+v", &c.Device, got)
	}
	if held, err := isLocked(m.lockPath(m.Devices[1])); held || err != nil {
		t.Errorf("the busy GPU stays locked: %v", err)
	}
}
