// Package flow finds the loops of a function.
//
// A loop is a cycle of the control-flow graph, wherever its blocks lie and however many ways lead
// into it. The loops inside it are the cycles that remain without the edges back to its header.
// A divergent loop needs nothing more, since it too branches back while any lane is active.
package flow

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// MaxDepth is the deepest nesting that is told apart. It bounds the time that damaged code takes.
const MaxDepth = 32

// A Loop is one cycle, with all that share its header.
type Loop struct {
	Header  uint64 // the address at which it is entered
	Latch   uint64 // the address of its last branch
	Depth   int    // 1 if it lies in no other
	Entered bool   // some branch is known to lead into it; none does into the one with which ptxas ends a function
}

// A Graph is the blocks and loops of one function.
type Graph struct {
	Loops []Loop // each before those inside it

	blocks []block  // by address
	starts []uint64 // of the blocks, apart so that a search is quick
	local  []int    // each block's number among those that are being searched, from 1
}

// A block is entered only at its start, and left only at its end.
type block struct {
	start      uint64
	exit       uint64 // the address of the branch that ends it, or 0
	next, back []int  // the blocks after it and before it
	loop       int    // the innermost loop around it, counted from 1
}

// New returns the graph of the function that starts at entry.
func New(entry uint64, instructions []isa.Instruction) *Graph {
	starts := []uint64{entry}
	for _, in := range instructions {
		if in.Op == isa.Branch && in.Target >= entry {
			starts = append(starts, in.Target)
		}
		if endsBlock(in) {
			starts = append(starts, in.Address+1)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)

	g := &Graph{blocks: make([]block, len(starts)), starts: starts, local: make([]int, len(starts))}
	all := make([]int, len(starts))
	edges := make([]int, 2*len(starts)) // room for the two ways out that most blocks have
	for i, start := range starts {
		own := edges[2*i:]
		g.blocks[i], all[i] = block{start: start, next: own[:0:2]}, i
	}
	stops := make([]bool, len(starts))
	for _, in := range instructions {
		if !endsBlock(in) {
			continue
		}
		from := g.blockAt(in.Address)
		stops[from] = !in.FallsThrough()
		if in.Op == isa.Branch && in.Target >= entry {
			g.blocks[from].exit = in.Address
			g.connect(from, g.blockAt(in.Target))
		}
	}
	for i := range len(starts) - 1 {
		if !stops[i] {
			g.connect(i, i+1)
		}
	}
	g.findLoops(all, 1)
	return g
}

func endsBlock(in isa.Instruction) bool {
	return in.Op == isa.Branch || in.Op == isa.Stop || in.Op == isa.IndirectJump
}

func (g *Graph) connect(from, to int) {
	g.blocks[from].next = append(g.blocks[from].next, to)
	g.blocks[to].back = append(g.blocks[to].back, from)
}

func (g *Graph) blockAt(address uint64) int {
	i, found := slices.BinarySearch(g.starts, address)
	if found {
		return i
	}
	return max(i-1, 0)
}

// findLoops records the cycles among some blocks, and then those inside each.
func (g *Graph) findLoops(blocks []int, depth int) {
	for _, cycle := range g.cycles(blocks) {
		g.Loops = append(g.Loops, Loop{Depth: depth})
		number := len(g.Loops)
		loop := &g.Loops[number-1]
		for _, b := range cycle {
			g.blocks[b].loop = number
			loop.Latch = max(loop.Latch, g.blocks[b].exit)
		}
		// A block that nothing leads to, such as the empty one after a jump, is no way in.
		isOutside := func(b int) bool { return g.blocks[b].loop != number && (b == 0 || g.blocks[b].back != nil) }
		header := slices.IndexFunc(cycle, func(b int) bool { return b == 0 || slices.ContainsFunc(g.blocks[b].back, isOutside) })
		loop.Entered, header = header >= 0, max(header, 0)
		loop.Header = g.blocks[cycle[header]].start
		if depth < MaxDepth {
			g.findLoops(slices.Delete(cycle, header, header+1), depth+1)
		}
	}
}

// cycles returns the components of some blocks that hold a cycle, in the order of the code.
func (g *Graph) cycles(blocks []int) (cycles [][]int) {
	for i, b := range blocks {
		g.local[b] = i + 1
	}
	var edges []int
	components := Components(len(blocks), func(i int) []int {
		start := len(edges)
		for _, to := range g.blocks[blocks[i]].next {
			if g.local[to] != 0 {
				edges = append(edges, g.local[to]-1)
			}
		}
		return edges[start:]
	})
	for _, b := range blocks {
		g.local[b] = 0
	}
	for _, component := range components {
		for i, node := range component {
			component[i] = blocks[node]
		}
		if len(component) > 1 || slices.Contains(g.blocks[component[0]].next, component[0]) {
			slices.Sort(component)
			cycles = append(cycles, component)
		}
	}
	slices.SortFunc(cycles, func(a, b []int) int { return a[0] - b[0] })
	return cycles
}

// LoopAt returns the index of the innermost loop around an address, or -1.
func (g *Graph) LoopAt(address uint64) int { return g.blocks[g.blockAt(address)].loop - 1 }

// DepthAt returns the number of loops around an address.
func (g *Graph) DepthAt(address uint64) int {
	if loop := g.LoopAt(address); loop >= 0 {
		return g.Loops[loop].Depth
	}
	return 0
}

// Block returns the bounds of the block around an address. The last block ends at limit.
func (g *Graph) Block(address, limit uint64) (start, end uint64) {
	i := g.blockAt(address)
	if i+1 < len(g.blocks) {
		limit = g.blocks[i+1].start
	}
	return g.blocks[i].start, limit
}
