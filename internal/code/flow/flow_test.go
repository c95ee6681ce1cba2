package flow_test

import (
	"fmt"
	"math/rand"
	"testing"
	"testing/quick"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
)

func branch(from, to uint64) isa.Instruction {
	return isa.Instruction{Address: from, Op: isa.Branch, Target: to, Conditional: true}
}

func Example() {
	g := flow.New(0, []isa.Instruction{branch(40, 20), branch(60, 8), {Address: 80, Op: isa.Stop}})
	fmt.Println(g.DepthAt(4), g.DepthAt(12), g.DepthAt(24), g.DepthAt(44), g.DepthAt(64))
	// Output: 0 1 2 1 0
}

// A program has one instruction every 4 bytes.
type program []isa.Instruction

func randomProgram(random *rand.Rand) program {
	p := make(program, 1+random.Intn(30))
	for i := range p {
		op := []isa.Op{isa.Load, isa.Load, isa.Call, isa.Branch, isa.Branch, isa.Stop}[random.Intn(6)]
		p[i] = isa.Instruction{Address: 4 * uint64(i), Op: op, Target: 4 * uint64(random.Intn(len(p))), Conditional: random.Intn(3) > 0}
	}
	return p
}

// leadsBack searches instruction by instruction, as the definition of a loop reads.
func (p program) leadsBack(start int) bool {
	seen := map[int]bool{}
	var follow func(i int)
	follow = func(i int) {
		var next []int
		if p[i].Op == isa.Branch {
			next = append(next, int(p[i].Target/4))
		}
		if p[i].FallsThrough() && i+1 < len(p) {
			next = append(next, i+1)
		}
		for _, j := range next {
			if !seen[j] {
				seen[j] = true
				follow(j)
			}
		}
	}
	follow(start)
	return seen[start]
}

func TestAnInstructionIsInALoopIfItLeadsBackToItself(t *testing.T) {
	holds := func(seed int64) bool {
		p := randomProgram(rand.New(rand.NewSource(seed)))
		g := flow.New(0, p)
		for i, in := range p {
			if g.DepthAt(in.Address) > 0 != p.leadsBack(i) {
				t.Logf("instruction %d of %+v", i, p)
				return false
			}
		}
		return true
	}
	if err := quick.Check(holds, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestDepthIsBounded(t *testing.T) {
	const loops = 5000
	var p program
	for i := range uint64(loops) {
		p = append(p, branch(4*(loops+i), 4*(loops-1-i)))
	}
	if got := flow.New(0, p).DepthAt(4 * loops); got != flow.MaxDepth {
		t.Errorf("depth %d, want %d", got, flow.MaxDepth)
	}
}
