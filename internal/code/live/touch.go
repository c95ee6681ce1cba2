package live

// This file says which places each instruction reads and writes.

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A touch is what an instruction does to one place.
type touch struct {
	at      place
	from    place // of a write that only carries a value; otherwise nowhere
	role    isa.Role
	address bool // it is read as part of an address
	carried bool // it is read only to be carried, so it is needed only if the copy is
	after   bool // the place is live after the instruction, in the last solution
}

func (t *touch) writes() bool { return t.role != isa.Use }

func (a *Analysis) touchesOf(inst int) []touch { return a.touches[a.firsts[inst]:a.firsts[inst+1]] }

// A slot names four bytes of a frame or of shared memory, or a lane of a register.
type slot struct {
	space isa.Space
	index int64
}

type reader struct {
	*Program
	*Analysis
	slots   map[slot]place
	offsets map[uint16]int64 // the scalar registers that hold a constant offset into the frame
	spills  bool
	room    [16]isa.Operand
}

// The scalar registers with which AMD's functions address their frames.
const stackPointer, framePointer = 32, 33

func newReader(p *Program, a *Analysis) *reader {
	return &reader{Program: p, Analysis: a, slots: map[slot]place{}, offsets: map[uint16]int64{}, spills: p.Spills(a.Func)}
}

func (r *reader) read() {
	r.touches = make([]touch, 0, 4*len(r.Insts))
	r.firsts = make([]int32, 1, len(r.Insts)+1)
	listed := r.Body.Instructions
	for i := range r.Insts {
		for len(listed) > 0 && listed[0].Address < r.Insts[i].Address {
			listed = listed[1:]
		}
		var known isa.Instruction
		if len(listed) > 0 && listed[0].Address == r.Insts[i].Address {
			known = listed[0]
		}
		r.instruction(i, known)
		r.firsts = append(r.firsts, int32(len(r.touches)))
	}
	r.places = firstSlot + len(r.slots)
}

func (r *reader) instruction(i int, known isa.Instruction) {
	in, first := &r.Insts[i], len(r.touches)
	operands, whole := r.Operands(r.room[:0], i)
	r.IsLeast = r.IsLeast || !whole
	for _, o := range operands {
		r.operand(o, in.Guarded)
	}
	switch {
	case known.Op == isa.Call:
		r.call(i, known.Target)
	case known.Op == isa.IndirectCall || known.Op == isa.ExternalCall || known.Op == isa.IndirectJump:
		r.IsLeast = true
	case known.Op == isa.Load || known.Op == isa.Store:
		offset, fixed := r.offsetOf(operands)
		r.varying[i] = !fixed
		if fixed && r.spills && !known.Indexed && known.Cause != traffic.Private && in.Width >= 4 {
			r.spill(first, slot{isa.Scratch, offset / 4}, in.Guarded)
		}
	case in.Class == isa.Park && in.Space == isa.Shared:
		offset, _ := r.offsetOf(operands)
		r.spill(first, slot{isa.Shared, offset / 4}, in.Guarded)
	case in.Class == isa.Park && r.File == isa.Scalar:
		r.lane(first, operands)
	case in.Class == isa.Park || in.Class == isa.Move:
		r.carry(first)
	}
	r.noteOffset(i, operands)
}

func (r *reader) operand(o isa.Operand, guarded bool) {
	first := place(o.Number)
	switch {
	case o.File == isa.Accumulator && r.File == isa.Vector:
		first += firstAGPR
	case o.File != r.File:
		return
	}
	for at := first; at < min(first+place(o.Count), firstSlot); at++ {
		r.add(at, o.Role, guarded).address = o.Address
	}
}

func (r *reader) add(at place, role isa.Role, guarded bool) *touch {
	if guarded && role&isa.Def != 0 {
		role = role&isa.Use | isa.PartDef
	}
	r.touches = append(r.touches, touch{at: at, from: nowhere, role: role})
	return &r.touches[len(r.touches)-1]
}

// carry pairs the places that an instruction writes with those that it reads, if they are as many.
func (r *reader) carry(first int) {
	var from, to []*touch
	for i := first; i < len(r.touches); i++ {
		if t := &r.touches[i]; t.writes() {
			to = append(to, t)
		} else if !t.address {
			from = append(from, t)
		}
	}
	for i := 0; len(from) == len(to) && i < len(to); i++ {
		to[i].from, from[i].carried = from[i].at, true
	}
}

// spill makes an access a move between its data and the slots from one on.
func (r *reader) spill(first int, to slot, guarded bool) {
	for _, t := range r.touches[first:] {
		if t.address {
			continue
		}
		at, known := r.slots[to]
		if !known && len(r.slots) == int(nowhere)-firstSlot {
			r.IsLeast = true
			return
		} else if !known {
			at = place(firstSlot + len(r.slots))
			r.slots[to] = at
		}
		role := isa.Def
		if t.writes() {
			role = isa.Use
		}
		r.add(at, role, guarded)
		to.index++
	}
	r.carry(first)
}

// lane makes v_writelane and v_readlane moves of a scalar register.
func (r *reader) lane(first int, operands []isa.Operand) {
	vector := slices.IndexFunc(operands, func(o isa.Operand) bool { return o.File == isa.Vector })
	if vector >= 0 && len(operands) >= 3 && operands[2].File == isa.Immediate {
		r.spill(first, slot{isa.NoSpace, int64(operands[vector].Number)<<8 | operands[2].Value}, false)
	}
}

// offsetOf returns where in the frame an access goes, and reports whether its scalar part is a constant.
func (r *reader) offsetOf(operands []isa.Operand) (offset int64, fixed bool) {
	fixed, scale := true, int64(1)
	if slices.ContainsFunc(operands, func(o isa.Operand) bool { return o.Address && o.Count == 4 }) {
		scale = int64(max(r.Lanes, 1)) // a buffer's scalar offset is for the whole wave
	}
	for _, o := range operands {
		switch {
		case !o.Address:
		case o.File == isa.Immediate:
			offset += o.Value
		case o.File == isa.Scalar && o.Count == 1:
			added, known := r.offsetIn(o.Number)
			offset, fixed = offset+added/scale, fixed && known
		}
	}
	return offset, fixed
}

func (r *reader) offsetIn(register uint16) (offset int64, known bool) {
	offset, known = r.offsets[register]
	return offset, known || !r.Kernel && (register == stackPointer || register == framePointer)
}

// noteOffset follows the constants by which AMD's code reaches far into a frame. They are set just before their use.
func (r *reader) noteOffset(i int, operands []isa.Operand) {
	if len(operands) < 2 || operands[0].File != isa.Scalar || operands[0].Role == isa.Use {
		return
	}
	name := r.Name(i)
	offset, known := int64(0), strings.HasPrefix(name, "s_mov") || strings.HasPrefix(name, "s_add_") && operands[1].Number != operands[0].Number
	for _, o := range operands[1:] {
		if o.File == isa.Scalar {
			added, isKnown := r.offsetIn(o.Number)
			offset, known = offset+added, known && isKnown
		}
		offset += o.Value
	}
	for word := range uint16(operands[0].Count) {
		delete(r.offsets, operands[0].Number+word)
	}
	if known {
		r.offsets[operands[0].Number] = offset
	}
}

// call reads the callee's arguments, and writes every register that the callee does not restore.
func (r *reader) call(i int, target uint64) {
	var callee *Analysis
	if f := r.Callee(target); f != nil {
		callee = r.Analyze(f)
	}
	if callee == nil {
		r.IsLeast = true
		return
	}
	r.callees[i], r.IsLeast = callee, r.IsLeast || callee.IsLeast
	for _, register := range callee.AtEntry() {
		r.add(place(register), isa.Use, false)
	}
	for at := range callee.clobbered().all() {
		r.add(at, isa.Def, r.Insts[i].Guarded)
	}
}

// clobbered returns the registers that a function writes, but for those that it first saves in a slot.
func (a *Analysis) clobbered() set {
	written, saved := make(set, firstSlot/64), make(set, firstSlot/64)
	for _, t := range a.touches {
		switch {
		case t.at >= firstSlot && t.from < firstSlot && !written.has(t.from):
			saved.add(t.from)
		case t.at < firstSlot && t.role&isa.Def != 0:
			written.add(t.at)
		}
	}
	for _, t := range a.touches {
		if t.at < firstSlot && t.from != nowhere && t.from >= firstSlot && saved.has(t.at) {
			written.remove(t.at)
		}
	}
	return written
}
