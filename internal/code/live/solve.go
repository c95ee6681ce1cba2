package live

// This file works out what is live, backwards, and then counts it, forwards.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// A filter says which reads keep a value alive.
type filter func(inst int, t *touch) bool

func everyUse(int, *touch) bool { return true }

// solve returns, for each block, the places whose values are later read in a way that counts.
func (a *Analysis) solve(counts filter) []set {
	entry, live := a.newSets(), a.newSet()
	stale := slices.Repeat([]bool{true}, len(entry))
	for again := true; again; {
		again = false
		for block := len(entry) - 1; block >= 0; block-- {
			if !stale[block] {
				continue
			}
			stale[block] = false
			a.exit(block, entry, live)
			from, to := a.Span(block)
			for i := to - 1; i >= from; i-- {
				a.undo(i, live, counts)
			}
			if entry[block].join(live) {
				for _, before := range a.Preds(block) {
					stale[before], again = true, again || before >= block
				}
			}
		}
	}
	return entry
}

// exit makes live what is live at the end of a block, and returns it.
func (a *Analysis) exit(block int, entry []set, live set) set {
	clear(live)
	for _, next := range a.Succs(block) {
		live.join(entry[next])
	}
	return live
}

// undo turns what is live after an instruction into what is live before it.
func (a *Analysis) undo(inst int, live set, counts filter) {
	touches := a.touchesOf(inst)
	for i := range touches {
		touches[i].after = live.has(touches[i].at)
	}
	for i := range touches {
		if touches[i].role&isa.Def != 0 {
			live.remove(touches[i].at)
		}
	}
	for i := range touches {
		switch t := &touches[i]; {
		case t.from != nowhere && t.after:
			live.add(t.from)
		case t.role&isa.Use != 0 && !t.carried && counts(inst, t):
			live.add(t.at)
		}
	}
}

// readLater returns the places whose values before an instruction are later read in a way that counts.
// It leaves the touches as that solution has them.
func (a *Analysis) readLater(inst int, counts filter) set {
	block := a.BlockOf(inst)
	live := a.exit(block, a.solve(counts), a.newSet())
	_, to := a.Span(block)
	for i := to - 1; i >= inst; i-- {
		a.undo(i, live, counts)
	}
	return live
}

// solveWritten returns, for each block, the places that may hold a value at its start. Without that,
// a register that is only ever written in part would be live from the function's entry.
func (a *Analysis) solveWritten(file isa.File) []set {
	given := place(firstSlot) // a callee's registers may all be arguments
	switch {
	case a.Kernel && file == isa.Vector:
		given = 3 // the thread's index
	case a.Kernel:
		given = 32
	}
	entry, own := a.newSets(), a.newSets()
	for at := range given {
		entry[0].add(at)
	}
	for block := range own {
		from, to := a.Span(block)
		for _, t := range a.touches[a.firsts[from]:a.firsts[to]] {
			if t.writes() {
				own[block].add(t.at)
			}
		}
	}
	for again := true; again; {
		again = false
		for block := range entry {
			own[block].join(entry[block])
			for _, next := range a.Succs(block) {
				again = entry[next].join(own[block]) && next <= block || again
			}
		}
	}
	return entry
}

// A state is the live places at some instruction. A value that has been spilled or reloaded can be
// in two places, which are twins, and counts once.
type state struct {
	live       set
	size, twos int
	twin       []place
}

func (a *Analysis) newState() *state {
	return &state{live: a.newSet(), twin: slices.Repeat([]place{nowhere}, a.places)}
}

func (s *state) count() int { return s.size - s.twos }

// values returns one place for each value.
func (s *state) values() (places []place) {
	for at := range s.live.all() {
		if at < s.twin[at] {
			places = append(places, at)
		}
	}
	return places
}

func (s *state) part(at place) {
	if other := s.twin[at]; other != nowhere {
		s.twin[at], s.twin[other] = nowhere, nowhere
		s.twos--
	}
}

// walk calls visit before each instruction of a block, until it returns false.
func (a *Analysis) walk(block int, s *state, visit func(inst int) bool) {
	for at := range s.live.all() {
		if s.twos == 0 {
			break
		}
		s.part(at)
	}
	for i := range s.live {
		s.live[i] = a.entry[block][i] & a.written[block][i]
	}
	s.size = s.live.size()
	from, to := a.Span(block)
	for i := from; i < to && visit(i); i++ {
		s.step(a.touchesOf(i))
	}
}

func (s *state) step(touches []touch) {
	for i := range touches {
		t := &touches[i]
		if t.writes() || !t.after {
			s.part(t.at)
		}
		switch was := s.live.has(t.at); {
		case was && !t.after:
			s.live.remove(t.at)
			s.size--
		case !was && t.after && t.writes():
			s.live.add(t.at)
			s.size++
		}
	}
	for _, t := range touches {
		parks := t.from != nowhere && min(t.from, firstSlot)/firstAGPR != min(t.at, firstSlot)/firstAGPR
		if parks && t.after && s.live.has(t.from) && s.twin[t.from] == nowhere {
			s.twin[t.at], s.twin[t.from] = t.from, t.at
			s.twos++
		}
	}
}

// across returns the values that wait for a call to return, given the state before it.
func (a *Analysis) across(call int, s *state) []place {
	ended := a.newSet()
	for _, t := range a.touchesOf(call) {
		if !t.after || t.writes() {
			ended.add(t.at)
		}
	}
	return slices.DeleteFunc(s.values(), ended.has)
}
