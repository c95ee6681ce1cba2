package amdgpu

// This file makes a decoder a trace.Code.

import (
	"github.com/spillstat/spillstat/internal/code/amdgpu/trace"
	"github.com/spillstat/spillstat/internal/code/isa"
)

func (d *decoder) Previous(address uint64) (previous uint64, ok bool) {
	for address > d.Address {
		address -= 4
		if d.startsAt(address) {
			return address, true
		}
	}
	return 0, false
}

func (d *decoder) Link(address uint64) isa.Link { return d.Links[address] }

func (d *decoder) Jump(address uint64) trace.Holder {
	listed := d.operandsOf(d.Code[address-d.Address:])
	return holderOf(listed[len(listed)-1])
}

func holderOf(o isa.Operand) trace.Holder {
	if !isRegister(o) {
		return trace.Nowhere
	}
	return trace.Holder(o.Number)
}

// Effect ignores comparisons and carries. They write scalar registers too, but never an address.
func (d *decoder) Effect(address uint64) trace.Effect {
	code := d.Code[address-d.Address:]
	row, length := d.locate(code)
	op := &opcodes[row]
	if row == 0 || op.name[0] != 's' && op.kind != readLane && op.kind != readFirstLane && op.kind != writeLane {
		return trace.Effect{}
	}
	listed := d.operandsOf(code)
	if len(listed) == 0 || listed[0].Role == isa.Use {
		return trace.Effect{}
	}
	e := trace.Effect{To: holderOf(listed[0]), Count: int(listed[0].Count), From: trace.Nowhere}
	switch op.kind {
	case getPC:
		e.Step, e.Link.Target = trace.Origin, address+4
	case scalarMove:
		e.From = holderOf(listed[1])
	case addLow:
		if length > 4 && listed[2].File == isa.Immediate {
			e.Step, e.From, e.Offset = trace.Add, holderOf(listed[1]), uint64(listed[2].Value)
			if _, ok := d.Links[address+4]; ok {
				e.Literal = address + 4
			}
		}
	case loadPair:
		if len(listed) == 3 && listed[2].File == isa.Immediate && listed[2].Value == 0 {
			e.Step, e.From = trace.Load, holderOf(listed[1])
		}
	case readLane:
		e.From = laneOf(listed[1], listed[2])
	case writeLane:
		e.To, e.From = laneOf(listed[0], listed[2]), holderOf(listed[1])
	}
	return e
}

func laneOf(register, lane isa.Operand) trace.Holder {
	if register.File != isa.Vector || lane.File != isa.Immediate {
		return trace.Nowhere
	}
	return trace.Lane(int(register.Number), int(lane.Value))
}
