//go:build linux

package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// leastGuard is the size of the band on each side of a buffer.
const leastGuard = 4096

// A bench holds the arguments of a case on a device.
type bench struct {
	args    []backend.Arg
	buffers []*buffer
	guard   int
}

type buffer struct {
	*manifest.Arg
	device     backend.Buffer
	start, now []byte // with the guards
	want       []byte // without; nil if anything goes
	stale      bool   // a launch needs start written again
}

func newBench(device backend.Device, args []manifest.Arg, alignment int) (*bench, error) {
	b := &bench{guard: max(leastGuard, alignment)}
	for i := range args {
		a := &args[i]
		if a.Count == 0 {
			b.args = append(b.args, backend.Arg{Value: a.Value, Local: a.Local})
			continue
		}
		buf := &buffer{Arg: a, stale: true}
		var err, wantErr error
		if buf.device, err = device.Alloc(a.Count*a.Type.Size(), b.guard); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
		content, err := a.Bytes(a.Start)
		if a.Expect != nil {
			buf.want, wantErr = a.Bytes(a.Expect)
		}
		if err := errors.Join(err, wantErr); err != nil {
			return nil, err
		}
		// Each band differs, or a copy that overruns two buffers alike would go unseen.
		bands := make([]byte, 2*b.guard)
		_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(bands)
		buf.start = slices.Concat(bands[:b.guard], content, bands[b.guard:])
		buf.now = make([]byte, len(buf.start))
		b.buffers, b.args = append(b.buffers, buf), append(b.args, backend.Arg{Buffer: buf.device})
	}
	return b, nil
}

func (b *bench) inner(whole []byte) []byte { return whole[b.guard : len(whole)-b.guard] }

// launch first restores the buffers that a launch changes, outside the timed span.
func (b *bench) launch(kernel backend.Kernel, shape backend.Shape) (seconds float64, err error) {
	for _, buf := range b.buffers {
		if buf.stale {
			if err := buf.device.Write(buf.start); err != nil {
				return 0, err
			}
		}
	}
	return kernel.Launch(shape, b.args)
}

// fetch reads every buffer back, and returns a fault for each band that was written.
func (b *bench) fetch() (faults []string, err error) {
	for _, buf := range b.buffers {
		if err := buf.device.Read(buf.now); err != nil {
			return nil, err
		}
		buf.stale = buf.Start != nil && !bytes.Equal(buf.now, buf.start)
		size, end := buf.Type.Size(), len(buf.now)-b.guard
		for _, from := range []int{0, end} {
			var hit []int
			for at := from; at < from+b.guard; at += size {
				if !bytes.Equal(buf.now[at:at+size], buf.start[at:at+size]) {
					hit = append(hit, (at-b.guard)/size)
				}
			}
			if hit != nil {
				faults = append(faults, fmt.Sprintf("overrun: %s has %d elements, and %s[%d] was written; %d outside it in all", buf.Name, buf.Count, buf.Name, hit[0], len(hit)))
			}
		}
	}
	return faults, nil
}

// expectWhatIsThere takes the results of a reference for each buffer that has no expectation.
func (b *bench) expectWhatIsThere() error {
	faults, err := b.fetch()
	if err != nil {
		return err
	}
	wrote := false
	var holes []string
	for _, buf := range b.buffers {
		wrote = wrote || !bytes.Equal(buf.now, buf.start) && !buf.Type.Vacuous(b.inner(buf.now))
		buf.stale = true
		if buf.want != nil {
			continue
		}
		buf.want = bytes.Clone(b.inner(buf.now))
		if first, n := buf.Type.Unwritten(buf.want); n > 0 && buf.Start == nil {
			holes = append(holes, fmt.Sprintf("it never wrote %s[%d], and %d of %d elements in all; check the launch's size, or give %[1]s a fill if they are to stay", buf.Name, first, n, buf.Count))
		}
	}
	if wrote {
		faults = append(faults, holes...)
	} else {
		faults = append(faults, "it wrote nothing, or only NaN, so matching it would prove nothing")
	}
	if faults != nil {
		return errors.New(strings.Join(faults, "\n"))
	}
	return nil
}

func (b *bench) verify() error {
	faults, err := b.fetch()
	if err != nil {
		return err
	}
	for _, buf := range b.buffers {
		if buf.want == nil {
			continue
		}
		if mismatch := buf.Type.Compare(b.inner(buf.now), buf.want, buf.Tolerance, buf.Start == nil); mismatch != "" {
			faults = append(faults, buf.Name+mismatch)
		}
	}
	if faults != nil {
		return verdict{junit.Failed, strings.Join(faults, "\n")}
	}
	return nil
}

// verifyAgain checks what the timed launches left, and then one more from fresh poison: outputs
// are not restored between them, so a kernel that works only once would keep its first result.
func (b *bench) verifyAgain(kernel backend.Kernel, shape backend.Shape) error {
	if err := b.verify(); err != nil {
		return err
	}
	for _, buf := range b.buffers {
		buf.stale = buf.stale || buf.Start == nil
	}
	if _, err := b.launch(kernel, shape); err != nil {
		return err
	}
	return b.verify()
}

// uncheckedOutputs returns a gap for outputs that may hold anything in a case that can still pass.
func uncheckedOutputs(cases []manifest.Case) []metrics.Gap {
	var names []string
	for _, c := range cases {
		if c.Reference != nil || !slices.ContainsFunc(c.Args, func(a manifest.Arg) bool { return a.Expect != nil }) {
			continue
		}
		for _, a := range c.Args {
			if a.Count > 0 && a.Start == nil && a.Expect == nil {
				names = append(names, a.Name+" of "+c.Name)
			}
		}
	}
	if names == nil {
		return nil
	}
	return []metrics.Gap{{
		Cause: phrase.Count(len(names), "{output is|outputs are} not checked, first ") + names[0],
		Cure:  "give it an expect, or a fill if it is a workspace",
	}}
}

func (b *bench) expectsAnything() bool {
	return slices.ContainsFunc(b.buffers, func(buf *buffer) bool { return buf.want != nil })
}
