package trace

import "github.com/spillstat/spillstat/internal/code/isa"

// A Holder is a scalar register, by its number, or one lane of a vector register.
type Holder uint32

const (
	// ReturnAddress is s[30:31], by the calling convention.
	ReturnAddress = 30
	// Nowhere stands for a value that is not followed.
	Nowhere Holder = 1 << 30
)

// Lane returns the holder for a lane of a vector register.
func Lane(register, lane int) Holder {
	const lanes = 64
	if lane < 0 || lane >= lanes {
		return Nowhere
	}
	return Holder((register+1)<<8 | lane)
}

// An Effect is what an instruction does to holders. The zero value is none.
type Effect struct {
	Step     Step
	To, From Holder
	Count    int      // of the holders that it writes
	Offset   uint64   // of an Add
	Literal  uint64   // of an Add: the address of its literal, if a relocation will fill that in
	Link     isa.Link // of an Origin: an address, or a symbol with a Name
}

// A Step is how a written value follows from another.
type Step uint8

// The steps.
const (
	Copy   Step = iota
	Add         // of a constant
	Load        // of a pair of registers, with no offset
	Origin      // of an address
)

// A lead says how the target follows from the value of a holder before an instruction.
type lead struct {
	holder Holder
	offset uint64 // is added to the value
	loaded bool   // the sum is the address of the target, and not the target
	linked uint64 // the address of a literal that a relocation will fill in, or 0
}

// An outcome is what becomes of a lead at an instruction.
type outcome uint8

const (
	followed outcome = iota // it goes on before the instruction, perhaps with another holder
	arrived                 // at an Origin
	lost                    // the instruction writes the holder in a way that is not followed
)

// undo changes a lead that holds after an instruction into one that holds before it.
func (l *lead) undo(e *Effect) outcome {
	part := l.holder - e.To
	switch {
	case part >= Holder(e.Count):
		return followed
	case part > 0 && e.Step != Copy:
		return lost
	case e.Step == Origin:
		return arrived
	case e.From == Nowhere:
		return lost
	case e.Step == Add:
		l.offset += e.Offset
		if e.Literal != 0 {
			l.linked = e.Literal
		}
	case e.Step == Load:
		if *l != (lead{holder: e.To}) {
			return lost
		}
		l.loaded = true
	}
	l.holder = e.From + part
	return followed
}
