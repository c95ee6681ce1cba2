//go:build linux

package backend

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
)

// This file has the checks that all back ends make before they call a runtime.

func (s Shape) check() error {
	if s.Dimensions < 1 || s.Dimensions > len(s.Grid) {
		return fmt.Errorf("a launch has 1 to 3 dimensions, not %d", s.Dimensions)
	}
	for i := range s.Grid {
		if min(s.Grid[i], s.Block[i]) < 1 || max(s.Grid[i], s.Block[i]) > math.MaxInt32 {
			return fmt.Errorf("cannot launch %v blocks of %v threads: each figure must be from 1 to %d", s.Grid, s.Block, math.MaxInt32)
		}
		if i >= s.Dimensions && s.Grid[i]*s.Block[i] != 1 {
			return fmt.Errorf("%v blocks of %v threads have more than %s", s.Grid, s.Block, phrase.Count(s.Dimensions, "dimension"))
		}
	}
	if s.SharedBytes < 0 || s.SharedBytes > math.MaxInt32 {
		return fmt.Errorf("a block cannot have %d bytes of shared memory", s.SharedBytes)
	}
	return nil
}

// An argKind says which field of an Arg is set.
type argKind string

const (
	anyArg    argKind = ""
	bufferArg argKind = "a buffer"
	valueArg  argKind = "a scalar"
	localArg  argKind = "local memory"
)

const pointerSize = 8

// A param is what a kernel takes. What is unknown is zero.
type param struct {
	kind   argKind
	size   int
	offset int
}

func (a Arg) param() param {
	switch {
	case a.Buffer != nil:
		return param{kind: bufferArg, size: pointerSize}
	case a.Local > 0:
		return param{kind: localArg}
	}
	return param{kind: valueArg, size: len(a.Value)}
}

func (p param) String() string {
	if p.kind == anyArg {
		return phrase.Count(p.size, "byte")
	} else if p.kind != valueArg || p.size == 0 {
		return string(p.kind)
	}
	return "a scalar of " + phrase.Count(p.size, "byte")
}

// checkArgs compares args with params, which is nil if they are unknown.
func checkArgs(kernel string, params []param, args []Arg) error {
	if params != nil && len(params) != len(args) {
		return fmt.Errorf("%s takes %s, not %d", kernel, phrase.Count(len(params), "argument"), len(args))
	}
	for i, arg := range args {
		got := arg.param()
		if got == (param{kind: valueArg}) {
			return fmt.Errorf("argument %d of %s is empty", i+1, kernel)
		}
		if params == nil {
			continue
		}
		if want := params[i]; want.kind != anyArg && want.kind != got.kind || want.size != 0 && want.size != got.size {
			return fmt.Errorf("argument %d of %s must be %s, not %s", i+1, kernel, want, got)
		}
	}
	return nil
}

var errForeignBuffer = errors.New("the buffer belongs to another device")

func checkAlloc(size, guard, alignment int) error {
	if size < 1 || guard < 0 || guard > (math.MaxInt-size)/2 || guard%max(alignment, 1) != 0 {
		return fmt.Errorf("cannot allocate %d bytes between guards of %d, on a device that aligns to %d", size, guard, alignment)
	}
	return nil
}

func checkCopy(whole []byte, size int) error {
	if len(whole) != size {
		return fmt.Errorf("cannot copy %s for an allocation of %d", phrase.Count(len(whole), "byte"), size)
	}
	return nil
}

func noKernel(name string, present []string) error {
	const most = 20
	list := strings.Join(present[:min(len(present), most)], ", ")
	if len(present) > most {
		list += fmt.Sprintf(" and %d more", len(present)-most)
	} else if list == "" {
		list = "none"
	}
	return fmt.Errorf("no kernel is named %s; the program has %s%s", name, list, phrase.Hint(name, present))
}

func noDevice(name Name, index, count int) error {
	return unavailable("%s has %s, and none with the index %d", name, phrase.Count(count, "device"), index)
}
