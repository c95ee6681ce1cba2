package buildlog

import "slices"

// A span is the run of one label's messages that may belong to a block.
type span struct {
	first, last int  // indexes among that label's messages; empty if first > last
	mayLack     bool // the block may have had none of them
}

// possibleSpans returns, for each figure that occurs, the span of each block.
//
// Every compiler prints the labels in the same order, so think of a queue before
// each label, which a block joins with its previous line. A message may belong
// to any block in the queue. A block may therefore own any message from the first
// after it can have joined, to the one that next leaves the queue empty.
func possibleSpans(at *[numLabels][]int) (spans [numLabels][]span) {
	blocks := len(at[labelName])
	previous, current := at[labelName], make([]span, blocks)
	for b := range current {
		current[b] = span{first: b, last: b}
	}
	for l := firstFigure; l < numLabels; l++ {
		switch {
		case len(at[l]) == 0:
		case !canFollow(at[l], previous):
			return anySpans(at)
		case labels[l].optional && len(at[l]) < blocks:
			// Some blocks pass this queue without a message, so it never
			// provably empties.
			spans[l] = advance(current, previous, at[l])
			for b := range spans[l] {
				spans[l][b].last, spans[l][b].mayLack = len(at[l])-1, true
			}
		default:
			spans[l] = advance(current, previous, at[l])
			previous, current = at[l], spans[l]
		}
	}
	return spans
}

// canFollow reports whether each message in next can have one of its own in
// previous before it.
func canFollow(next, previous []int) bool {
	for i := range next {
		if i == len(previous) || next[i] < previous[i] {
			return false
		}
	}
	return true
}

// advance turns spans over the messages at previous into spans over those at next.
func advance(spans []span, previous, next []int) []span {
	out := make([]span, len(spans))
	first, last := 0, 0 // both only grow from block to block
	for b, s := range spans {
		if s.first > s.last {
			out[b] = span{first: len(next), last: len(next) - 1, mayLack: true}
			continue
		}
		for first < len(next) && next[first] < previous[s.first] {
			first++
		}
		last = max(last, s.last)
		for last < len(next) && last+1 < len(previous) && previous[last+1] < next[last] {
			last++
		}
		out[b] = span{first: first, last: min(last, len(next)-1), mayLack: s.mayLack || last >= len(next)}
	}
	return out
}

// anySpans is for a group whose lines fit no order, because some were lost: any
// message may belong to any block.
func anySpans(at *[numLabels][]int) (spans [numLabels][]span) {
	blocks := len(at[labelName])
	for l := firstFigure; l < numLabels; l++ {
		spans[l] = slices.Repeat([]span{{last: len(at[l]) - 1, mayLack: len(at[l]) < blocks}}, blocks)
	}
	return spans
}
