package harm

// This file has the tests on what a kernel computes with.

import "github.com/spillstat/spillstat/internal/model/mix"

// matrix finds that all matrix instructions are gone, or those of one loop, or that a good part has
// given way to more code. Less unrolling also leaves fewer, but with fewer instructions around them.
func (p *pair) matrix() (Harm, bool) {
	h := p.counts(mix.Kind.IsMatrix)
	if h.After >= h.Before || p.HasUnknowns() {
		return h, false
	}
	baseWith, baseWithout := loops(p.Base, mix.Kind.IsMatrix)
	headWith, headWithout := loops(p.Head, mix.Kind.IsMatrix)
	grew := p.head.Instructions > p.base.Instructions
	loopLost := headWith < baseWith && headWithout > baseWithout && grew
	sameData := 10*p.head.Bytes(isGlobal) >= 9*p.base.Bytes(isGlobal) && 9*p.head.Bytes(isGlobal) <= 10*p.base.Bytes(isGlobal)
	replaced := 4*h.After <= 3*h.Before && sameData && p.head.Instructions-p.base.Instructions >= max(h.Before-h.After, p.base.Instructions/20)
	h.Region = p.where(func(m mix.Mix) int { return -m.Count(mix.Kind.IsMatrix) })
	return h, h.After == 0 || loopLost || replaced
}

func isGlobal(k mix.Kind) bool { return k.Space == mix.Global }

// serialized leaves out a lone wgmma where there was none before. The user may as well have put that wait.
func (p *pair) serialized() (Harm, bool) {
	overlaps, waits := p.counts(mix.Is(mix.AsyncMatrix)), p.counts(mix.Is(mix.SerialMatrix))
	for _, at := range p.byPlace() { // another loop may still overlap them
		isLost := at.base.Count(mix.Is(mix.AsyncMatrix)) > 0 && at.head.Count(mix.Is(mix.AsyncMatrix)) == 0
		if isLost && overlaps.After < overlaps.Before && at.head.Count(mix.Is(mix.SerialMatrix)) > at.base.Count(mix.Is(mix.SerialMatrix)) {
			return p.locate(waits, mix.Is(mix.SerialMatrix)), true
		}
	}
	if overlaps.After > 0 || waits.After == 0 || overlaps.Before == 0 && (waits.Before > 0 || waits.After == 1) {
		return waits, false
	}
	return p.locate(waits, mix.Is(mix.SerialMatrix)), true
}

// doubles finds arithmetic in double precision in a kernel that had none. In one that had some, it
// finds floats that are newly converted for it. Conversions alone, as for printf, are no harm.
func (p *pair) doubles() (Harm, bool) {
	isDouble := mix.Is(mix.Double)
	h, converted := p.counts(isDouble), p.counts(mix.Is(mix.Conversion))
	if h.After <= h.Before {
		return h, false
	}
	baseWith, baseWithout := loops(p.Base, isDouble)
	headWith, headWithout := loops(p.Head, isDouble)
	spread := headWith > baseWith && headWithout < baseWithout && converted.After > converted.Before
	if h.Before > 0 && !spread && !p.convertsMore(converted) {
		return h, false
	}
	return p.locate(p.counts(mix.Kind.IsFP64), isDouble), true
}

// convertsMore reports whether the head has conversions that neither unrolling nor new floats from
// memory explain: two, and half as many again as before.
func (p *pair) convertsMore(converted Harm) bool {
	baseBytes, headBytes := p.base.Bytes(mix.Kind.IsData), p.head.Bytes(mix.Kind.IsData)
	growth := max(1, ratio(headBytes, baseBytes), ratio(p.head.Instructions, p.base.Instructions), ratio(p.headLoops.Instructions, p.baseLoops.Instructions))
	expected := growth * float64(converted.Before)
	const floatSize = 4
	surplus := float64(converted.After-max(headBytes-baseBytes, 0)/floatSize) - expected
	return surplus >= max(2, expected/2)
}

// ratio is 1 if there was nothing before.
func ratio(after, before int) float64 {
	if before == 0 {
		return 1
	}
	return float64(after) / float64(before)
}

// copies finds a loop whose share of copies has grown by a tenth. Copies that took the place of
// scratch accesses are a gain, so those count on both sides.
func (p *pair) copies() (worst Harm, done bool) {
	const least, share = 4, 0.1
	parks := func(k mix.Kind) bool { return k.IsCopy() || k.Space == mix.Scratch }
	shareOf := func(m mix.Mix) float64 { return float64(m.Count(parks)) / float64(max(m.Instructions, 1)) }
	if p.headLoops.Count(mix.Kind.IsCopy) < p.baseLoops.Count(mix.Kind.IsCopy)+least {
		return worst, false
	}
	highest, partners := 0.0, p.Partners()
	for i, r := range p.Base.Regions {
		if r.IsLoop {
			highest = max(highest, shareOf(p.Base.Whole(i)))
		}
	}
	most := 0
	for i, r := range p.Head.Regions {
		after, before, was := p.Head.Whole(i), mix.Mix{}, max(highest, shareOf(p.base)) // a new loop may have been any code
		if partners[i] >= 0 {
			before = p.Base.Whole(partners[i])
			was = shareOf(before)
		}
		gained := after.Count(mix.Kind.IsCopy) - before.Count(mix.Kind.IsCopy)
		if r.IsLoop && gained >= max(least, most) && shareOf(after)-was >= share && float64(after.Count(mix.Kind.IsCopy)) >= share*float64(after.Instructions) {
			most = gained
			worst = Harm{Region: i, Is: commonest(after, mix.Kind.IsCopy), Before: before.Count(mix.Kind.IsCopy), After: after.Count(mix.Kind.IsCopy), Of: after.Instructions}
		}
	}
	return worst, most > 0
}
