package flow

// Components returns the strongly connected components of a graph of n nodes: the largest sets
// in which each node leads to every other. A component comes before those that lead to it.
// It is Tarjan's algorithm, with a stack of its own so that a long function cannot overflow Go's.
func Components(n int, successors func(node int) []int) [][]int {
	type visit struct {
		node int
		rest []int // the successors that are still to be followed
	}
	const done = int(^uint(0) >> 1)
	var (
		components [][]int
		visits     []visit
		open       []int // the nodes that are in no component yet
		count      int
	)
	order, lowest := make([]int, n), make([]int, n) // counted from 1
	members := make([]int, 0, n)
	enter := func(node int) {
		count++
		order[node], lowest[node] = count, count
		open = append(open, node)
		visits = append(visits, visit{node, successors(node)})
	}
	for root := range n {
		if order[root] == 0 {
			enter(root)
		}
		for len(visits) > 0 {
			v := &visits[len(visits)-1]
			if len(v.rest) > 0 {
				next := v.rest[0]
				if order[next] == 0 {
					enter(next)
					continue
				}
				lowest[v.node] = min(lowest[v.node], lowest[next])
				v.rest = v.rest[1:]
				continue
			}
			node := v.node
			visits = visits[:len(visits)-1]
			if lowest[node] != order[node] {
				continue
			}
			start := len(members)
			for lowest[node] != done {
				member := open[len(open)-1]
				open = open[:len(open)-1]
				lowest[member] = done
				members = append(members, member)
			}
			components = append(components, members[start:len(members):len(members)])
		}
	}
	return components
}
