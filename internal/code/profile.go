package code

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// NeedsFile reports whether the profiles of some kernels need more than [Measure] has kept.
func (o *Object) NeedsFile(kernels []*metrics.Kernel) bool {
	return o.hasLines || slices.ContainsFunc(kernels, func(k *metrics.Kernel) bool { return o.kernels[k.Name] == nil })
}

// Reopen undoes [Object.Shed], given the file's bytes.
func (o *Object) Reopen(data *io.SectionReader, target string) error {
	if o.source != nil {
		return nil
	}
	f, err := object.Open(data)
	if err != nil {
		return err
	}
	m, err := newMachineCode(f, target)
	if err != nil {
		return err
	}
	o.source = m
	return nil
}

// Profiles returns where the scratch traffic of each kernel lies, or nil for one that cannot be
// decoded. With damaged code or line tables it returns both an error and what could be read.
func (o *Object) Profiles(kernels []*metrics.Kernel) (profiles []*traffic.Profile, first error) {
	reached := make([][]visit, len(kernels))
	var functions [][2]uint64
	for i, k := range kernels {
		var err error
		reached[i], err = o.reach(k.Name)
		first = cmp.Or(first, ifDamage(err), damage(reached[i]))
		for _, v := range reached[i] {
			functions = append(functions, [2]uint64{v.address, v.end()})
		}
	}
	var table *lines.Table
	if o.hasLines && functions != nil {
		var err error
		table, err = o.source.lines(lines.NewScope(functions))
		first = cmp.Or(first, err)
	}
	profiles = make([]*traffic.Profile, len(kernels))
	for i, visits := range reached {
		if visits != nil {
			profiles[i] = profileOf(kernels[i], visits, cmp.Or(table, &lines.Table{}))
		}
	}
	return profiles, first
}

func profileOf(k *metrics.Kernel, visits []visit, table *lines.Table) *traffic.Profile {
	p := profiler{table: table, sites: map[siteKey]int{}}
	p.Decoded, p.Checksums = true, table.Checksums
	p.Start = table.First(visits[0].address, visits[0].end())
	for i := range visits {
		v := &visits[i]
		p.function(v, !maySpill(k, i == 0))
		if doubt := v.doubt(); doubt != "" && (k.MayUseScratch() || k.HasRange(metrics.ScratchOps)) {
			p.Doubts = append(p.Doubts, demangle.Short(v.name)+" "+doubt)
		}
		if i > 0 {
			all, inLoops := v.ops()
			at, _ := p.locate(v.caller, v.calledAt)
			p.Callees = append(p.Callees, traffic.Callee{Function: v.name, CalledAt: at, Depth: v.depth, Ops: all, LoopOps: inLoops})
		}
	}
	slices.SortStableFunc(p.Sites, func(a, b traffic.Site) int { return cmp.Or(b.Depth-a.Depth, b.Ops()-a.Ops()) })
	slices.SortStableFunc(p.Callees, func(a, b traffic.Callee) int { return cmp.Or(b.LoopOps-a.LoopOps, b.Ops-a.Ops) })
	return &p.Profile
}

// maySpill reports whether a kernel's figures leave room for spills to memory, in its own code or
// else in a callee's. AMD's figures do not cover callees.
func maySpill(k *metrics.Kernel, own bool) bool {
	if k.IsNVIDIA() {
		_, most := k.Bounds(metrics.SpillBytes)
		return most > 0
	}
	_, most := k.Bounds(metrics.VGPRSpill)
	return most > 0 || !own
}

func (f *function) end() uint64 { return f.address + uint64(f.Size) }

type siteKey struct {
	function *function
	traffic.Place
	inlined string
	depth   int
	cause   traffic.Cause
}

type profiler struct {
	traffic.Profile
	table *lines.Table
	sites map[siteKey]int // indexes among Sites
}

func (p *profiler) locate(f *function, address uint64) (traffic.Place, []traffic.Frame) {
	start, end := f.flow().Block(address, f.end())
	return p.table.Near(address, start, end)
}

// path returns the lines of the inlined calls that lead to an instruction, and last its own.
func (p *profiler) path(f *function, address uint64) (path []traffic.Place) {
	at, inlined := p.locate(f, address)
	for _, frame := range slices.Backward(inlined) {
		path = append(path, frame.CalledAt)
	}
	return append(path, at)
}

// placeOf returns the line of a loop's last branch. That can belong to a function which was inlined
// into the loop, so the line is taken in the innermost function that also holds the loop's start.
func (p *profiler) placeOf(f *function, loop flow.Loop) traffic.Place {
	first, last := p.path(f, loop.Header), p.path(f, loop.Latch)
	if last[0].Line == 0 {
		return first[len(first)-1]
	}
	i := 0
	for i+1 < len(last) && (first[0].Line == 0 || i+1 < len(first) && first[i] == last[i]) {
		i++
	}
	return last[i]
}

func (p *profiler) function(v *visit, spillsNothing bool) {
	firstLoop := len(p.Loops)
	for _, loop := range v.flow().Loops {
		p.Loops = append(p.Loops, traffic.Loop{Function: v.name, Offset: loop.Header - v.address, Place: p.placeOf(v.function, loop), Depth: v.depth + loop.Depth})
	}
	for _, in := range v.Instructions {
		var count traffic.Count
		moves := 0
		switch in.Op {
		case isa.Load:
			count.Loads = 1
		case isa.Store:
			count.Stores = 1
		case isa.AGPRMove:
			moves = 1
		default:
			continue
		}
		p.AGPRMoves += moves
		if loop := v.flow().LoopAt(in.Address); loop >= 0 {
			p.Loops[firstLoop+loop].Add(count)
			p.Loops[firstLoop+loop].AGPRMoves += moves
		}
		if moves > 0 {
			continue
		}
		if in.Cause == traffic.Unexplained && (spillsNothing || in.Indexed) {
			in.Cause = traffic.Private
		}
		site := p.site(v, in)
		site.Add(count)
		site.Indexed = site.Indexed || in.Indexed
	}
	all := p.Loops[firstLoop:]
	p.Loops = p.Loops[:firstLoop]
	for i, loop := range v.flow().Loops {
		if loop.Entered || all[i].Ops() > 0 {
			p.Loops = append(p.Loops, all[i])
		}
	}
}

func (p *profiler) site(v *visit, in isa.Instruction) *traffic.Site {
	at, inlined := p.locate(v.function, in.Address)
	key := siteKey{function: v.function, Place: at, depth: v.depthAt(in.Address), cause: in.Cause}
	if len(inlined) > 0 {
		key.inlined = fmt.Sprint(inlined)
	}
	i, ok := p.sites[key]
	if !ok {
		i = len(p.Sites)
		p.sites[key] = i
		p.Sites = append(p.Sites, traffic.Site{Function: v.name, Place: at, Inlined: inlined, Depth: key.depth, Cause: in.Cause})
	}
	return &p.Sites[i]
}
