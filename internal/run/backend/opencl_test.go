//go:build linux

package backend

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(value any) []byte { return must(binary.Append(nil, binary.LittleEndian, value)) }

func line(blocks, threads int) Shape {
	return Shape{Grid: [3]int{blocks, 1, 1}, Block: [3]int{threads, 1, 1}, Dimensions: 1}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func wantKind[E error](t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[E](err); !ok {
		t.Errorf("got %T (%v), want %T", err, err, *new(E))
	}
	wantError(t, err, parts...)
}

var guard = bytes.Repeat([]byte{0xa5}, 4096)

func guarded(value any) []byte { return slices.Concat(guard, encode(value), guard) }

func upload(t *testing.T, d Device, value any) Arg {
	t.Helper()
	b := must(d.Alloc(binary.Size(value), len(guard)))
	if err := b.Write(guarded(value)); err != nil {
		t.Fatal(err)
	}
	return Arg{Buffer: b}
}

func wantContent(t *testing.T, arg Arg, value any) {
	t.Helper()
	want := guarded(value)
	got := make([]byte, len(want))
	if err := arg.Buffer.Read(got); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the buffer holds %x (%v), want %v between whole guards", bytes.Trim(got, "\xa5"), err, value)
	}
}

// testAxpy runs axpy(y, x, a, n), and gives it what every back end must refuse.
func testAxpy(t *testing.T, d Device, k Kernel) {
	t.Helper()
	y, x := upload(t, d, []float32{1, 1, 1, 1, 1, 1}), upload(t, d, []float32{1, 2, 3, 4, 5, 6})
	a, n := Arg{Value: encode(float32(2))}, Arg{Value: encode(int32(5))}
	if seconds, err := k.Launch(line(2, 4), []Arg{y, x, a, n}); err != nil || seconds <= 0 {
		t.Fatalf("the launch took %v s: %v", seconds, err)
	}
	for want, args := range map[string][]Arg{
		"axpy takes 4 arguments, not 3":    {y, x, a},
		"axpy takes 4 arguments, not 5":    {y, x, a, n, n},
		"4 bytes, not a scalar of 8 bytes": {y, x, {Value: encode(2.0)}, n},
		"4 bytes, not a buffer":            {y, x, a, x},
		"argument 2 of axpy must be":       {y, a, a, n},
	} {
		_, err := k.Launch(line(2, 4), args)
		wantError(t, err, want)
	}
	_, err := k.Launch(line(1, 1<<20), []Arg{y, x, a, n})
	wantError(t, err, "cannot launch axpy")
	wantContent(t, y, []float32{3, 5, 7, 9, 11, 1})
	_, err = d.Alloc(1<<50, 0)
	wantError(t, err, "cannot allocate")
}

func TestOpenCLOnPoCL(t *testing.T) {
	testenv.PoCL(t)
	runtime.LockOSThread()
	r := must(Open(OpenCL, Libraries{}))
	devices := must(r.Devices())
	info := devices[slices.IndexFunc(devices, func(d DeviceInfo) bool { return !d.IsGPU })]
	if info.Name == "" || info.Problem != "" || info.Target != "" || info.Memory == 0 || info.Alignment == 0 || !filepath.IsAbs(r.Library().Path) {
		t.Errorf("got %+v from %+v", info, r.Library())
	}
	_, err := r.Use(len(devices))
	wantKind[*UnavailableError](t, err, "none with the index")
	d := must(r.Use(info.Index))

	dir := filepath.Join(t.TempDir(), "two words")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "real.h"), []byte("#define REAL float\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	src := Source{Path: filepath.Join(dir, "k.cl"), Options: []string{"-DSCALE=10"}, Text: `#include "real.h"
kernel void axpy(global REAL *y, global const float *x, float a, int n) { int i = get_global_id(0); if (i < n) y[i] += a * x[i]; }
kernel void shape(global int *out, local int *t) { t[get_local_id(1)] = get_work_dim() * SCALE + get_num_groups(1); out[get_global_id(1)] = t[get_local_id(1)]; }`}
	kernels := []Kernel{must(d.Load(Program{Source: src}, "axpy")), must(d.Load(Program{Source: src}, "shape"))}
	testAxpy(t, d, kernels[0])
	if k := kernels[0].Resources(); testenv.Describe(&k) != "axpy lds=0" {
		t.Errorf("got the resources %s", testenv.Describe(&k))
	}

	out, plane := upload(t, d, make([]int32, 6)), Shape{Grid: [3]int{1, 3, 1}, Block: [3]int{1, 2, 1}, Dimensions: 2}
	must(kernels[1].Launch(plane, []Arg{out, {Local: 8}}))
	wantContent(t, out, []int32{23, 23, 23, 23, 23, 23})
	_, err = kernels[1].Launch(plane, []Arg{out, {Local: 1 << 40}})
	wantError(t, err, "bytes of local memory")
	_, err = kernels[1].Launch(plane, []Arg{{Value: encode(int64(1))}, {Local: 8}})
	wantError(t, err, "must be a buffer, not a scalar of 8 bytes")

	_, err = d.Load(Program{Source: src}, "axpi")
	wantError(t, err, "the program has axpy, shape; did you mean axpy?")
	_, err = d.Load(Program{Source: Source{Path: "bad.cl", Text: "\nkernel void k() { oops; }"}}, "k")
	wantKind[*CompileError](t, err, "bad.cl:2:", "oops")
	_, err = d.Load(Program{Source: Source{Text: "kernel void k() {}", Options: []string{"--oops"}}}, "k")
	wantKind[*CompileError](t, err)
	_, err = d.Load(Program{Image: bytes.Repeat([]byte("junk"), 64)}, "k")
	wantError(t, err, "CL_INVALID_BINARY")
}
