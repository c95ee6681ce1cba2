//go:build linux

package backend

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
)

// This file has the checks that all back ends make before they call a runtime. Package manifest
// has checked what needs no device: the sizes of a launch, and of its arguments.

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
	for i, want := range params {
		if got := args[i].param(); want.kind != anyArg && want.kind != got.kind || want.size != 0 && want.size != got.size {
			return fmt.Errorf("argument %d of %s must be %s, not %s", i+1, kernel, want, got)
		}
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
