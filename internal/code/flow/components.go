package flow

import (
	"math"
	"slices"
)

// Components returns the strongly connected components of a graph of n nodes: the largest sets
// in which each node leads to every other. A component comes before those that lead to it.
func Components(n int, successors func(node int) []int) (components [][]int) {
	nodes := make([]int, n)
	for i := range nodes {
		nodes[i] = i
	}
	var s search
	s.reset(n, successors)
	s.run(nodes, func(component []int) { components = append(components, slices.Clone(component)) })
	return components
}

// A search is Tarjan's algorithm, with a stack of its own so that a long function cannot overflow
// Go's. It can run again on any part of the graph, in a time that follows the size of that part.
type search struct {
	successors    func(node int) []int
	order, lowest []int32 // counted from 1
	path          []step
	open          []int // the nodes that are in no component yet
}

type step struct{ node, edge int32 }

const done = math.MaxInt32 // as lowest: the node is in a component, or outside the part

func (s *search) reset(n int, successors func(node int) []int) {
	s.successors, s.order, s.lowest = successors, zeros(s.order, n), zeros(s.lowest, n)
	for i := range n {
		s.order[i], s.lowest[i] = done, done
	}
}

// run visits the components of the graph that some nodes make. Each is valid only during its visit.
func (s *search) run(nodes []int, visit func(component []int)) {
	for _, node := range nodes {
		s.order[node] = 0
	}
	var count int32
	enter := func(node int) {
		count++
		s.order[node], s.lowest[node] = count, count
		s.open = append(s.open, node)
		s.path = append(s.path, step{node: int32(node)})
	}
	for _, root := range nodes {
		if s.order[root] == 0 {
			enter(root)
		}
		for len(s.path) > 0 {
			at := &s.path[len(s.path)-1]
			node := int(at.node)
			switch next := s.successors(node)[at.edge:]; {
			case len(next) == 0:
				s.path = s.path[:len(s.path)-1]
				s.leave(node, visit)
			case s.order[next[0]] == 0:
				enter(next[0])
			default:
				s.lowest[node] = min(s.lowest[node], s.lowest[next[0]])
				at.edge++
			}
		}
	}
}

// leave ends a component, if the node was its first.
func (s *search) leave(node int, visit func(component []int)) {
	if s.lowest[node] != s.order[node] {
		return
	}
	start := len(s.open)
	for s.lowest[node] != done {
		start--
		s.lowest[s.open[start]] = done
	}
	visit(s.open[start:])
	s.open = s.open[:start]
}
