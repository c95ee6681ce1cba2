//go:build linux

package kernel

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/manifest"
)

// A tiring device has one buffer, and a kernel that sets it to 1 only so many times, as one
// with a counter in a global variable would.
type tiring struct {
	backend.Device
	backend.Kernel
	memory []byte
	left   int
}

func (d *tiring) Alloc(size, guard int) (backend.Buffer, error) {
	d.memory = make([]byte, size+2*guard)
	return d, nil
}
func (d *tiring) Write(whole []byte) error { copy(d.memory, whole); return nil }
func (d *tiring) Read(whole []byte) error  { copy(whole, d.memory); return nil }
func (d *tiring) Launch(backend.Shape, []backend.Arg) (float64, error) {
	if d.left--; d.left >= 0 {
		d.memory[leastGuard] = 1
	}
	return 1, nil
}

func TestAKernelThatWorksOnceFails(t *testing.T) {
	for works, want := range map[int]bool{1: true, 2: false} {
		d := &tiring{left: works}
		b, err := newBench(d, []manifest.Arg{{Name: "y", Type: "u8", Count: 1, Expect: &manifest.Data{Pattern: []byte{1}}}}, 0)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := b.launch(d, backend.Shape{}); err != nil || b.verify() != nil {
			t.Fatalf("the first launch is not right: %v", err)
		}
		err = b.verifyAgain(d, backend.Shape{})
		if got := err != nil && strings.Contains(err.Error(), "y[0] was never written"); got != want {
			t.Errorf("working %d times: %v", works, err)
		}
	}
}
