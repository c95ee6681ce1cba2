package ignorelist

import "slices"

// A node is a state in the trie of all patterns. Walking them together keeps the
// cost of a name nearly independent of their number.
type node struct {
	labels  []byte
	next    []*node
	star    *node // after a wildcard
	loops   bool  // this is such a node
	entries []int // whose pattern ends here
}

func (n *node) isEmpty() bool { return n.next == nil && n.star == nil }

func (n *node) add(pattern string, entry int) {
	for _, c := range []byte(pattern) {
		switch i := slices.Index(n.labels, c); {
		case c == wildcard[0] && n.loops:
		case c == wildcard[0]:
			if n.star == nil {
				n.star = &node{loops: true}
			}
			n = n.star
		case i >= 0:
			n = n.next[i]
		default:
			n.labels, n.next = append(n.labels, c), append(n.next, &node{})
			n = n.next[len(n.next)-1]
		}
	}
	n.entries = append(n.entries, entry)
}

// walk returns the states that text leads to.
func (n *node) walk(text string) []*node {
	// A state after a wildcard stays for good, and must be there only once.
	var stars []*node
	active, following := append(make([]*node, 0, 8), n), make([]*node, 0, 8)
	for i := 0; ; i++ {
		for _, state := range active {
			if state.star != nil && !slices.Contains(stars, state.star) {
				stars = append(stars, state.star)
			}
		}
		active = append(active, stars...)
		if i == len(text) || len(active) == 0 {
			return active
		}
		following = following[:0]
		for _, state := range active {
			if j := slices.Index(state.labels, text[i]); j >= 0 {
				following = append(following, state.next[j])
			}
		}
		active, following = following, active
	}
}

func (n *node) match(text string) (entries []int) {
	for _, state := range n.walk(text) {
		entries = append(entries, state.entries...)
	}
	return entries
}
