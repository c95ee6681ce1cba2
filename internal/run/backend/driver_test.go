//go:build linux

package backend

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const machine = "broken;gfx0 card,gfx90a:sramecc+:xnack-,0000:C1:00.0,65536;H100,sm_90,00000000:3B:00.0,81920;RX,gfx1100,0000:03:00.0,8;T4,sm_75,0000:04:00.0,8"

func TestDevices(t *testing.T) {
	t.Setenv("STANDIN_DEVICES", machine)
	libs := Libraries{Paths: testenv.StandIns(t)}
	for name, want := range map[Name]DeviceInfo{
		HIP:  {Name: "gfx0 card", Target: "gfx90a:sramecc+:xnack-", PCI: "0000:c1:00.0", Memory: 64 << 30, SharedBytes: 64 << 10, WaveSize: 64},
		CUDA: {Name: "H100", Target: "sm_90", PCI: "0000:3b:00.0", Memory: 80 << 30, SharedBytes: 99 << 10, WaveSize: 32},
	} {
		t.Run(string(name), func(t *testing.T) {
			want.Backend, want.Index, want.IsGPU, want.MaxThreads, want.Alignment = name, 1, true, 1024, 256
			r := must(Open(name, libs))
			devices := must(r.Devices())
			if len(devices) != 3 || !strings.HasSuffix(devices[0].Problem, "(999)") {
				t.Fatalf("got %+v", devices)
			}
			if d := cmp.Diff(want, devices[1]); d != "" {
				t.Error(d)
			}
			_, err := r.Use(0)
			wantError(t, err, "(999)")
			_, err = r.Use(3)
			wantKind[*UnavailableError](t, err, "has 3 devices")

			mask := map[Name]string{HIP: "ROCR_VISIBLE_DEVICES", CUDA: "CUDA_VISIBLE_DEVICES"}[name]
			for value, want := range map[string]int{"2,1": 2, "": 0} {
				t.Setenv(mask, value)
				if got := must(must(Open(name, libs)).Devices()); len(got) != want {
					t.Errorf("with the mask %q, got %+v", value, got)
				}
			}
			t.Setenv("STANDIN_INIT", "34")
			_, err = Open(name, libs)
			wantKind[*UnavailableError](t, err, "cannot start the driver", "(34)")
		})
	}
}

func standIn(t *testing.T, name Name) Runtime {
	t.Helper()
	return must(Open(name, Libraries{Paths: testenv.StandIns(t)}))
}

func TestLaunch(t *testing.T) {
	t.Setenv("STANDIN_DEVICES", machine)
	forBoth(t, func(t *testing.T, name Name, libs Libraries) { //nolint:thelper // it is the test
		image := must(Compile(name, libs, sample(t, "-DLIVE=1"), targets[name], "axpy")).Image
		if known := must(readSignatures(image)); len(known["mixed"]) != 8 || known["fault"] == nil {
			t.Errorf("the image gives the parameters %v", known)
		}
		r := standIn(t, name)
		_, err := must(r.Use(2)).Load(Program{Image: image}, "axpy")
		wantError(t, err, "cannot load the code on", "(209)")

		d := must(r.Use(1))
		for _, bad := range [][]byte{nil, image[:len(image)/2], []byte("junk")} {
			_, err = d.Load(Program{Image: bad}, "axpy")
			wantError(t, err, "cannot load the code")
		}
		_, err = d.Load(Program{Image: image}, "axpi")
		wantError(t, err, "no kernel is named axpi", "mixed", "did you mean axpy?")
		var kernels []Kernel
		for _, symbol := range []string{"axpy", "mixed", "shape", "fault"} {
			kernels = append(kernels, must(d.Load(Program{Image: image}, symbol)))
		}
		clear(image)
		runtime.GC()
		testAxpy(t, d, kernels[0])
		if k := kernels[0].Resources(); !strings.HasSuffix(testenv.Describe(&k), " vgpr_count=24 scratch=16 lds=0") {
			t.Errorf("got the resources %s", testenv.Describe(&k))
		}

		out := upload(t, d, make([]float64, 7))
		value := func(v any) Arg { return Arg{Value: encode(v)} }
		args := []Arg{value(int8(-1)), out, value(int16(-300)), value(int32(70000)), value(int8(4)), value(int64(1 << 40)), value(float32(0.5)), value(0.1)}
		if seconds := must(kernels[1].Launch(line(1, 1), args)); seconds != 0.00025 {
			t.Errorf("the launch took %v s", seconds)
		}
		wantContent(t, out, []float64{-1, -300, 70000, 4, 1 << 40, 0.5, 0.1})
		kernels[1].(*driverKernel).params = nil // as in an image that does not give them
		args[0] = value(int8(9))
		must(kernels[1].Launch(line(1, 1), args))
		wantContent(t, out, []float64{9, -300, 70000, 4, 1 << 40, 0.5, 0.1})

		out = upload(t, d, make([]int32, 6))
		shape := Shape{Grid: [3]int{2, 3, 4}, Block: [3]int{5, 6, 7}, Dimensions: 3, SharedBytes: 60 << 10}
		must(kernels[2].Launch(shape, []Arg{out}))
		wantContent(t, out, []int32{2, 3, 4, 5, 6, 7})
		shape.SharedBytes = 1 << 20
		_, err = kernels[2].Launch(shape, []Arg{out})
		wantError(t, err, "(1)")

		_, err = kernels[3].Launch(line(1, 1), []Arg{out})
		wantError(t, err, "fault takes 0 arguments, not 1")
		_, err = kernels[3].Launch(line(1, 1), nil)
		wantError(t, err, "cannot finish fault", map[Name]string{HIP: "hipErrorIllegalAddress", CUDA: "CUDA_ERROR_ILLEGAL_ADDRESS"}[name])
	})
}

func TestLaunchOfWhatClangMakes(t *testing.T) {
	const source = `extern "C" __attribute__((global)) void axpy(float *y, const float *x, float a, int n) { y[n] += a * x[n]; }`
	for what, c := range map[string]struct {
		name    Name
		options string
	}{
		"bundle": {HIP, "-x hip -c --offload-arch=gfx1030 --offload-arch=gfx90a"},
		"PTX":    {CUDA, "-x cuda -S --offload-arch=sm_52"},
	} {
		t.Run(what, func(t *testing.T) {
			runtime.LockOSThread()
			t.Setenv("STANDIN_DEVICES", machine)
			clang := testenv.Program(t, "clang-22")
			if c.name == HIP {
				testenv.Program(t, "clang-offload-bundler-22")
			}
			file := filepath.Join(t.TempDir(), "image")
			if err := os.WriteFile(file+".cu", []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command(clang, append(strings.Fields(c.options), "-O2", "--offload-device-only", "-nogpuinc", "-nogpulib", file+".cu", "-o", file)...)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			d := must(standIn(t, c.name).Use(1))
			testAxpy(t, d, must(d.Load(Program{Image: []byte(testenv.ReadFile(t, file))}, "axpy")))
		})
	}
}
