package code

// This file sums up a function's body once, however many kernels reach it.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A share is an amount for all of a function, and the part of it that lies in its own loops.
type share[T int | float64] struct{ all, inLoops T }

func (s *share[T]) add(amount T, inLoop bool) {
	s.all += amount
	if inLoop {
		s.inLoops += amount
	}
}

// looped returns the part that lies in a loop, when so many lie around the function's call.
func (s share[T]) looped(depth int) T {
	if depth > 0 {
		return s.all
	}
	return s.inLoops
}

// A summary is what a kernel's figures need of a function's body.
type summary struct {
	calls    []isa.Instruction
	accesses share[int]
	doubt    string // about a call or a jump

	// Stores to fixed places of the frame. Machine code does not say which are spills, so beside an
	// array that is indexed they may as well fill that.
	leastSpills, mostSpills int

	spillStoreBytes, spillLoadBytes int
	unlisted, unlistedStores        int // accesses that are not known to be spills
}

var doubts = map[isa.Op]string{
	isa.IndirectCall: "calls through a pointer",
	isa.IndirectJump: "jumps through a pointer",
	isa.ExternalCall: "calls a function that is not in this file",
}

func (f *function) summary() *summary {
	if f.summed != nil {
		return f.summed
	}
	s := &summary{}
	hasArray := slices.ContainsFunc(f.Instructions, func(in isa.Instruction) bool { return in.Indexed })
	for _, in := range f.Instructions {
		switch {
		case in.Op == isa.Call:
			s.calls = append(s.calls, in)
		case isAccess(in):
			s.accesses.add(1, f.flow().DepthAt(in.Address) > 0)
			s.addAccess(in, hasArray)
		case s.doubt == "":
			s.doubt = doubts[in.Op]
		}
	}
	f.summed = s
	return s
}

func (s *summary) addAccess(in isa.Instruction, hasArray bool) {
	isStore, isSpill := in.Op == isa.Store, in.Cause == traffic.Spill
	switch {
	case isSpill && isStore:
		s.spillStoreBytes += int(in.Width)
	case isSpill:
		s.spillLoadBytes += int(in.Width)
	case isStore:
		s.unlisted++
		s.unlistedStores++
	default:
		s.unlisted++
	}
	if isStore && !in.Indexed && in.Cause != traffic.Private {
		s.mostSpills++
		if isSpill || !hasArray {
			s.leastSpills++
		}
	}
}
