package sass

import (
	"testing"

	"github.com/spillstat/spillstat/internal/code/isa"
)

func TestTargets(t *testing.T) {
	for name, known := range map[string]bool{"sm_61": false, "sm_70": true, "sm_90a": true, "sm_121": true, "sm_130": false, "gfx90a": false, "90": false} {
		if got := For(name) != nil; got != known {
			t.Errorf("%s: known is %v", name, got)
		}
	}
}

func FuzzFunction(f *testing.F) {
	const branchToItself = "\x47\x79\x00\x00\xf0\xff\xff\xff\xff\xff\x83\x03\x00\xc0\x0f\x00"
	f.Add(uint8(sm80), []byte(branchToItself), []byte("\x04\x34\x10\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, number uint8, code, attributes []byte) {
		function := &isa.Function{Address: 0x1000, Code: code}
		notes, _ := ReadNotes(attributes, function.Address) // those before a fault will do
		body, err := (&Generation{family(number) % families}).Function(function, notes)
		for _, in := range body.Instructions {
			if !function.Holds(in.Address) || err == nil && in.Op == isa.Branch && !function.Holds(in.Target) {
				t.Fatalf("%+v lies or leads outside the function", in)
			}
		}
	})
}
