package live

import (
	"iter"
	"math/bits"
)

// A place is a register, by its number, or a slot.
type place uint16

const (
	firstAGPR       = 256
	firstSlot       = 512
	nowhere   place = 1<<16 - 1
)

// A set has one bit for each place.
type set []uint64

func (a *Analysis) newSet() set { return make(set, (a.places+63)/64) }

// newSets returns a set for each block.
func (a *Analysis) newSets() []set {
	size := (a.places + 63) / 64
	words, sets := make(set, size*len(a.Starts)), make([]set, len(a.Starts))
	for i := range sets {
		sets[i] = words[i*size:][:size]
	}
	return sets
}

func (s set) has(p place) bool { return s[p/64]>>(p%64)&1 != 0 }
func (s set) add(p place)      { s[p/64] |= 1 << (p % 64) }
func (s set) remove(p place)   { s[p/64] &^= 1 << (p % 64) }

// join adds the places of another set, and reports whether any was new.
func (s set) join(other set) (grew bool) {
	for i, word := range other {
		grew = grew || word&^s[i] != 0
		s[i] |= word
	}
	return grew
}

func (s set) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s set) all() iter.Seq[place] {
	return func(yield func(place) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(place(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
