package code

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/internal/code/live"
	"github.com/spillstat/spillstat/internal/code/tally"
	"github.com/spillstat/spillstat/internal/code/turns"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// Profiles returns the profile of each kernel, or nil for one that cannot be
// decoded. With damaged code or line tables it returns both an error and what could be read.
func (o *Object) Profiles(kernels []*metrics.Kernel, detail traffic.Detail) (profiles []*traffic.Profile, first error) {
	reached := make([][]visit, len(kernels))
	var functions [][2]uint64
	for i, k := range kernels {
		var err error
		if detail == traffic.FirstLine {
			reached[i], err = o.start(k.Name)
		} else {
			reached[i], err = o.reach(k.Name)
		}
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
			profiles[i] = o.profileOf(kernels[i], visits, cmp.Or(table, &lines.Table{}), detail)
			visits[0].all, visits[0].graph = nil, nil // no other kernel needs them
		}
	}
	return profiles, first
}

// start is like reach, and gives no more of a binary's kernel than it takes to find its first line.
func (o *Object) start(name string) ([]visit, error) {
	const prologue = 64 // bytes
	m, isBinary := o.source.(*machineCode)
	if !isBinary {
		return o.reach(name)
	}
	s, err := m.symbol(name)
	if err != nil {
		return nil, err
	}
	return []visit{{function: &function{callee: callee{address: s.Address}, Body: isa.Body{Size: int(min(cmp.Or(s.Size, prologue), prologue))}}}}, nil
}

func (o *Object) profileOf(k *metrics.Kernel, visits []visit, table *lines.Table, detail traffic.Detail) *traffic.Profile {
	p := profiler{Object: o, table: table, sites: map[siteKey]int{}, copies: map[traffic.Copy]int{}}
	p.Checksums, p.Start = table.Checksums, table.First(visits[0].address, visits[0].end())
	if detail == traffic.FirstLine {
		return new(p.Profile) // a copy, which keeps no table in memory
	}
	p.Decoded = true
	if m, isBinary := o.source.(*machineCode); isBinary && m.amd != nil && k.Launch.WaveSize != 0 {
		m.amd = m.amd.Wave(int(k.Launch.WaveSize))
	}
	if detail == traffic.Values && damage(visits) == nil && len(o.whole(visits[0].function).Insts) > 0 && o.whole(visits[0].function).HasOperands() {
		p.pressures(k, visits)
	}
	for i := range visits {
		v := &visits[i]
		p.function(v, !maySpill(k, i == 0))
		if doubt := v.doubt(); doubt != "" && (k.MayUseScratch() || k.HasRange(metrics.ScratchOps)) {
			p.Doubts = append(p.Doubts, demangle.Short(v.name)+" "+doubt)
		}
		if i > 0 {
			all, inLoops := v.ops()
			at, _ := p.locate(visits[v.caller].function, v.calledAt)
			p.Callees = append(p.Callees, traffic.Callee{Function: v.name, CalledAt: at, Depth: v.depth, Ops: all, LoopOps: inLoops})
		}
	}
	if _, inLoops := o.throughPointers(visits); inLoops > 0 && k.MayUseScratch() {
		p.Doubts = append(p.Doubts, traffic.ThroughPointers)
	}
	p.Mix = o.mixOf(visits)
	slices.SortStableFunc(p.Sites, func(a, b traffic.Site) int { return cmp.Or(b.Depth-a.Depth, b.Ops()-a.Ops()) })
	slices.SortStableFunc(p.Copies, func(a, b traffic.Copy) int { return cmp.Or(b.Depth-a.Depth, b.Moves-a.Moves) })
	slices.SortStableFunc(p.Callees, func(a, b traffic.Callee) int { return cmp.Or(b.LoopOps-a.LoopOps, b.Ops-a.Ops) })
	profile := p.Profile // a copy, which keeps no instruction in memory
	return &profile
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
	*Object
	table   *lines.Table
	vectors *live.Program        // nil unless the live values were asked for
	sites   map[siteKey]int      // indexes among Sites
	copies  map[traffic.Copy]int // likewise among Copies, with no Moves in the key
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
	all := p.whole(v.function)
	regions := make([]traffic.Region, len(all.Loops)+1)
	v.tally = new(tally.Of(all, func(region, inst int, kind mix.Kind) { p.note(v, &regions[region], all.Insts[inst].Address, kind) }))
	counts := make([]traffic.Count, len(regions))
	for _, in := range v.Instructions {
		if !isAccess(in) {
			continue
		}
		count := traffic.Count{Loads: 1}
		if in.Op == isa.Store {
			count = traffic.Count{Stores: 1}
		}
		counts[all.LoopAt(in.Address)+1].Add(count)
		index := p.indexOf(all, in)
		if in.Cause == traffic.Unexplained && (spillsNothing || in.Indexed) {
			in.Cause = traffic.Private
		}
		site := p.site(v, in)
		site.Add(count)
		site.Indexed, site.Index = site.Indexed || in.Indexed, max(site.Index, index)
	}
	p.Regions = append(p.Regions, regions[0])
	for i, loop := range all.Loops {
		if !isReal(loop, v.tally.Regions[i+1]) {
			continue
		}
		regions[i+1].Place = p.placeOf(v.function, loop)
		p.Loops = append(p.Loops, traffic.Loop{
			Function: v.name, Offset: loop.Header - v.address, Place: regions[i+1].Place, Depth: v.depth + loop.Depth,
			Count: counts[i+1], Turns: turns.Of(all, i), Region: len(p.Regions),
		})
		p.Regions = append(p.Regions, regions[i+1])
	}
}

// indexOf tells how an access that is no listed spill gets its address.
func (p *profiler) indexOf(f *flow.Func, in isa.Instruction) traffic.Index {
	inst, found := f.Index(in.Address)
	if p.vectors == nil || !found || in.Cause == traffic.Spill {
		return traffic.Untraced
	}
	return p.vectors.Analyze(f).IndexOf(inst)
}

// note records where an instruction of some kind lies.
func (p *profiler) note(v *visit, region *traffic.Region, address uint64, kind mix.Kind) {
	if region.First[kind].Line != 0 && !kind.IsCopy() {
		return
	}
	at, _ := p.locate(v.function, address)
	if region.First[kind].Line == 0 && at.Line != 0 {
		if region.First == nil {
			region.First = map[mix.Kind]traffic.Place{}
		}
		region.First[kind] = at
	}
	if !kind.IsCopy() {
		return
	}
	key := traffic.Copy{Place: at, Work: kind.Work, Depth: v.depthAt(address)}
	if _, seen := p.copies[key]; !seen {
		p.copies[key], p.Copies = len(p.Copies), append(p.Copies, key)
	}
	p.Copies[p.copies[key]].Moves++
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
