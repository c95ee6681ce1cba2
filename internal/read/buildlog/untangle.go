package buildlog

import (
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// byStream splits an episode by the prefixes that say whose each line is, such as MSBuild's.
// It returns nil unless there are several, and each has whole blocks to itself: a number
// in front of a line can also mean something else.
func byStream(episode []message) [][]message {
	if !slices.ContainsFunc(episode, func(m message) bool { return m.stream != episode[0].stream }) {
		return nil
	}
	var (
		parts   [][]message
		tallies []tally
		index   = map[logline.Stream]int{}
	)
	for _, m := range episode {
		i, known := index[m.stream]
		if !known {
			i = len(parts)
			index[m.stream] = i
			parts, tallies = append(parts, nil), append(tallies, tally{})
		}
		if m.label != labelName && !tallies[i].awaits(m.label) {
			return nil
		}
		parts[i] = append(parts[i], m)
		tallies[i].add(&m)
	}
	if slices.ContainsFunc(tallies, func(t tally) bool { return !t.whole() }) {
		return nil
	}
	return parts
}

// untangle splits an episode into groups of blocks that can be told apart.
//
// With --save-temps clang writes location and message together. Otherwise it
// writes file, line, column and message one by one, so a line that looks sound
// can hold one compiler's location and another's message. That always leaves
// some other message without a location of its own. So locations are trusted
// if every message of the episode has one that fits, and otherwise only order
// counts.
func (a *assembler) untangle(episode []message, whole bool) {
	lanes, strays, located := byLocation(episode, a.lanes[:0])
	a.lanes = lanes
	// An episode that is not whole has lost lines, which explains its strays.
	if located && (len(strays) == 0 || !whole) {
		for i := range strays {
			a.orphan(&strays[i])
		}
		for _, lane := range lanes {
			a.settleLane(lane)
		}
		return
	}
	unbroken, rest := peel(episode)
	for _, block := range unbroken {
		a.settleLane(block)
	}
	a.settleLane(rest)
}

// byLocation returns the messages of each location, the figures that no block
// at their location awaits, and whether every message has a location. It
// reuses the memory of lanes.
func byLocation(episode []message, lanes [][]message) (_ [][]message, strays []message, located bool) {
	var (
		tallies []tally
		index   = map[string]int{}
		i       int // the lane of the last message, if ok
		ok      bool
	)
	for j, m := range episode {
		if m.location == "" {
			return lanes, nil, false
		}
		if j == 0 || m.location != episode[j-1].location {
			i, ok = index[m.location]
		}
		if !ok && m.label == labelName {
			i, ok = len(lanes), true
			index[m.location] = i
			lanes, tallies = slices.Grow(lanes, 1)[:i+1], append(tallies, tally{})
			lanes[i] = lanes[i][:0]
		}
		if !ok {
			strays = append(strays, m)
			continue
		}
		if m.label == labelName && tallies[i].ended() {
			tallies[i] = tally{}
		} else if m.label != labelName && !tallies[i].awaits(m.label) {
			strays = append(strays, m)
			if tallies[i].ended() {
				continue
			}
		}
		lanes[i] = append(lanes[i], m)
		tallies[i].add(&m)
	}
	return lanes, strays, true
}

// peel takes out of a torn episode the blocks that were printed in one piece
// while the other compilers, all at other locations, were paused. That is the
// usual tear: the scheduler stops one compiler in mid-line, and another runs.
func peel(episode []message) (unbroken [][]message, rest []message) {
	type run struct{ start, end int }
	var (
		runs   []run
		others tally
		busy   = map[string]bool{} // the locations of all other messages
	)
	for i := 0; i < len(episode); {
		// The last line of a run has no next one to vouch for its location, so no
		// other block may be waiting for its own last line.
		n := unbrokenSize(episode[i:])
		if n > 0 && (others.ended() || others.count[labelSGPRSpill] <= others.count[labelLDS]) {
			runs = append(runs, run{i, i + n})
			i += n
			continue
		}
		m := &episode[i]
		if m.label == labelName && m.location == "" {
			return nil, episode // that compiler could be anywhere
		}
		others.add(m)
		busy[lineOf(m.location)] = true
		i++
	}

	from := 0
	for _, r := range runs {
		if !busy[lineOf(episode[r.end-1].location)] {
			rest = append(rest, episode[from:r.start]...)
			unbroken = append(unbroken, episode[r.start:r.end])
			from = r.end
		}
	}
	return unbroken, append(rest, episode[from:]...)
}

// unbrokenSize returns the length of the whole block that messages starts with,
// if it is in order and all at one location, and otherwise 0.
func unbrokenSize(messages []message) int {
	if len(messages) < 2 || messages[0].label != labelName || !sameLocation(messages[0].location, messages[1].location) {
		return 0
	}
	var t tally
	t.add(&messages[0])
	for i := 1; i < len(messages) && messages[i].label > messages[i-1].label && messages[i].location == messages[1].location; i++ {
		t.add(&messages[i])
		if t.whole() {
			return i + 1
		}
	}
	return 0
}

// settleLane settles messages that only their order tells apart, one group of
// overlapping blocks at a time. It overwrites lane.
func (a *assembler) settleLane(lane []message) {
	group, t := lane[:0], tally{}
	for i := range lane {
		m := &lane[i]
		if m.label == labelName && t.ended() {
			a.settleUnspliced(group, &t)
			group, t = group[:0], tally{}
		} else if m.label != labelName && !t.awaits(m.label) {
			a.orphan(m)
			if t.ended() {
				continue
			}
		}
		group = append(group, *m)
		t.add(m)
	}
	a.settleUnspliced(group, &t)
}

// settleUnspliced settles a group, unless lost lines have joined the start of
// one block to the end of another: then the first part is all that is known.
func (a *assembler) settleUnspliced(group []message, t *tally) {
	if len(group) == 0 {
		return
	}
	joint := slices.IndexFunc(group, func(m message) bool { return m.location != group[0].location })
	if t.blocks() == 1 && joint > 0 && len(group)-joint >= 2 &&
		oneLocation(group[joint:]) && clearlyDiffer(group[0].location, group[joint].location) {
		a.orphan(&group[joint])
		a.settleLane(group[:joint])
		return
	}
	a.settle(group, t)
}
