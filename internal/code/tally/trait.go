package tally

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"github.com/spillstat/spillstat/internal/code/isa"
)

// A traits holds a digest of each opcode of one vendor, plus one, from its first use on. The digest
// is of the name, since reports outlive the rows of a table.
type traits struct {
	set     isa.Set
	digests [1 << 16]atomic.Uint32
}

var vendors sync.Map // of *traits, by the type of the set

func traitsOf(set isa.Set) *traits {
	known, ok := vendors.Load(reflect.TypeOf(set))
	if !ok {
		known, _ = vendors.LoadOrStore(reflect.TypeOf(set), &traits{set: set})
	}
	return known.(*traits)
}

// digest returns 0 for an instruction that only waits or pads. A scheduler adds and drops those as
// it reorders the others.
func (t *traits) digest(in isa.Inst) uint32 {
	if known := t.digests[in.Opcode].Load(); known != 0 {
		return known - 1
	}
	return t.learn(in)
}

var fillers = []string{"s_nop", "s_wait", "s_delay_alu", "s_clause", "s_code_end", "NOP"}

func (t *traits) learn(in isa.Inst) (digest uint32) {
	name := t.set.Name(in)
	if !slices.ContainsFunc(fillers, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		digest = uint32(xxhash.Sum64String(name)>>33) | 1
	}
	t.digests[in.Opcode].Store(digest + 1)
	return digest
}
