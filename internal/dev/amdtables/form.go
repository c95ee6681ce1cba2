package main

// This file turns what was probed into an opcode's list of operands. A listing does not show which
// are read and which are written, nor the implicit ones, so the lists of names here say that.

import (
	"log"
	"strings"
)

// The numbers of special registers.
const (
	vcc  = 106
	m0   = 124
	mask = 126 // exec
	scc  = 253
)

const (
	use     = "isa.Use"
	def     = "isa.Def"
	update  = "isa.Use | isa.Def"
	partDef = "isa.PartDef"
)

// A condition holds if a field lies in a range. The zero value always holds.
type condition struct {
	field
	least, most int
}

func is(f field, value int) condition { return condition{f, value, value} }

// An operand mirrors the decoder's type of that name.
type operand struct {
	reading     string
	field       field
	role        string
	counts      [2]int // in waves of 32 and of 64
	shift, add  int
	accumulator int
	address     bool
	when        condition
}

func (o operand) sized(count int, when condition) operand {
	o.counts, o.when = [2]int{count, count}, when
	return o
}

var (
	// The registers that these use are chosen at run time. After s_set_gpr_idx_on, that also
	// holds for the vector instructions that follow.
	isIndirect = starts(`[sv]_movrel|v_swaprel|s_set_gpr_idx_(on|idx|mode)|s_cbranch_(._fork|join)|\w+_block$|v_interp`)

	onlyReads    = starts(`s_(cmpk|setreg|waitcnt)_`)
	readsResult  = starts(`[sv]_(pk_|dual_)?(fmac|mac)_|v_dot\dc_|v_dual_dot2acc|v_(smfmac|swmmac)|v_cvt_pkaccum|s_(addk|mulk|cmovk?|bitset[01]|subvector_loop)_`)
	swaps        = starts(`v_swap_|v_permlane\d+_swap`)
	updatesIndex = starts(`ds_bvh_stack`)
	comparesData = starts(`\w+cmpswap`)
	keepsPart    = starts(`v_writelane|v_permlanex?16_(var_)?b32|\w+_mix(lo|hi)_|v_cvt_(scalef32_)?(pk|sr|sr_pk)_(fp8|bf8|fp4)_|v_cvt_(sr|scalef32)_b?f16_|v_ashr_pk_`)
	loadsHalf    = starts(`\w+_(load|read)_(\w+_d16(_hi)?|d16_(hi_)?[uib]\d+|(format_d16|d16_format|d16_hi_format)_x)$`)
	givesHalf    = starts(`v_((add|sub|subrev|mul|mad|mac|fma|min|max|med|div|rcp|rsq|sqrt|log|exp|sin|cos|floor|ceil|trunc|rndne|fract|frexp|ldexp|lshl|lshr|ashr|and|or|xor|not|mov|cndmask|cvt|cvt_norm|dot2)[a-z3]*)(_(nc|lo|fixup|mant|exp|num))*_(bf|[fiub])16|v_sat_pk_u8`)
	// On gfx9, the other instructions with a result of 16 bits clear the upper half.
	keepsHalfOnGFX9  = starts(`v_(mad|fma|div_fixup|min3|max3|med3)_[fiu]16$|v_(add|sub)_i16`)
	keepsHalfOnGFX11 = starts(`v_wmma_b?f16`)

	// These have an address, and move nothing to or from registers.
	onlyTouches = starts(`s_(buffer_)?prefetch_|s_atc_probe|s_dcache_discard`)

	isImage      = starts(`image_(load|store|atomic|sample|gather|get|msaa)`)
	selectsWords = starts(`v_pk_\w+_[fb]32`)
	hasFormats   = starts(`v_mfma\w+f8f6f4`)
	isUnsigned   = starts(`s_cmpk_\w+_u32|s_[gs]etreg|s_wait|s_sendmsg|s_delay|s_version`)
	hasStride    = starts(`\w+(st|stride)64`)
	isVector     = starts(`(v|l?ds|flat|global|scratch|t?buffer)_`)
	ignoresMask  = starts(`v_(read|write)lane_|v_nop`)
)

// implicit lists the special registers that a listing does not name.
var implicit = []struct {
	matches func(string) bool
	number  int
	role    string
}{
	{starts(`v_div_fmas|s_cbranch_vcc|.*v_dual_cndmask`), vcc, use},
	{starts(`s_cbranch_exec`), mask, use},
	{starts(`v_cmpx|s_\w+_(save|wr)exec|s_subvector_loop`), mask, update},
	{starts(`s_(addc|subb|add_co_ci|sub_co_ci)_`), scc, update},
	{starts(`s_(cselect|cmovk?)_|s_cbranch_scc`), scc, use},
	{starts(`s_(add|sub|addk|absdiff|abs|min|max)(_co)?_[iu]32|s_(cmpk?|bitcmp[01])_|s_barrier_(signal_isfirst|leave)|s_alloc_vgpr`), scc, def},
	{starts(`s_(n?and|x?n?or|(and|or)n[12]|not|wqm|quadmask|lshl[1-4]?|lshr|ashr|bfe|bcnt[01])_`), scc, def},
	{starts(`s_sendmsg(halt)?$|s_ttracedata$|ds_(gws|append|consume|ordered)|ds_\w+addtid`), m0, use},
}

// formOf returns the operands of an opcode.
func (s set) formOf(f *finding, class string) []operand {
	opaque := []operand{{reading: "opaque"}}
	if isImage(f.name) {
		return []operand{{reading: "image"}, special(mask, use)}
	}
	if f.format.slots == nil || isIndirect(f.name) {
		return opaque
	}
	var form []operand
	for i, o := range f.operands {
		word, _, _ := strings.Cut(o.text, " ")
		switch {
		case f.slots[i] != nil:
			form = append(form, s.explicit(f, i, class)...)
		case word == "vcc" || word == "vcc_lo":
			role := use
			if i == 0 || i == 1 && len(f.operands) > 3 { // a comparison's result, or a carry
				role = def
			}
			form = append(form, special(vcc, role))
		case (word == "0x0" || word == "0") && f.words > f.format.words:
			form = append(form, operand{reading: "literalWord", role: use})
		case o.file != 0:
			log.Printf("%s: no field holds %s of %s", s.name, o.text, f.name)
			return opaque
		}
	}
	if isAccess(class) || onlyTouches(f.name) {
		form = append(form, s.offsets(f)...)
	}
	if f.format.status != 0 && isAccess(class) {
		form = append(form, operand{reading: "opaque", when: is(at(f.format.status, 1), 1)})
	}
	return append(form, s.implicit(f, class)...)
}

func special(number int, role string) operand {
	o := operand{reading: "fixed", add: number, role: role, counts: [2]int{1, 1}}
	if number == vcc || number == mask {
		o.counts[1] = 2
	}
	return o
}

func (s set) implicit(f *finding, class string) (form []operand) {
	masked := isVector(f.name) && !ignoresMask(f.name)
	for _, row := range implicit {
		if !row.matches(f.name) {
			continue
		}
		o := special(row.number, row.role)
		if row.number == mask {
			masked = false
			if strings.HasSuffix(f.name, "exec_b32") || strings.HasSuffix(f.name, "exec_b64") {
				o = o.sized(f.operands[0].count, condition{})
			}
		}
		if f.name == "s_sendmsg" && s.number >= 11 { // the message that frees the VGPRs takes no data
			const deallocate = 3
			form = append(form, o.sized(1, condition{at(0, 8), 0, deallocate - 1}))
			o.when = condition{at(0, 8), deallocate + 1, 0xff}
		}
		form = append(form, o)
	}
	if class == "isa.AsyncCopy" || s.number == 8 && f.format.name == "ds" && isAccess(class) {
		form = append(form, special(m0, use))
	}
	if masked {
		form = append(form, special(mask, use))
	}
	return form
}

// explicit returns the operand in a field. It returns several if other bits decide between them.
func (s set) explicit(f *finding, i int, class string) []operand {
	listed, slot := f.operands[i], f.slots[i]
	o := operand{
		reading: readingOf(f, listed, slot), field: slot.field, shift: slot.shift, role: s.roleOf(f, i, class),
		counts:  [2]int{listed.count, f.operandIn(f.wide, i).count},
		address: (isAccess(class) || onlyTouches(f.name)) && slot.purpose >= address && slot.purpose <= scalarAddress,
	}
	if f.switched[i] {
		o.accumulator = slot.accumulator
	}
	returns := is(at(f.format.returns, 1), 1)
	switch {
	case slot.purpose == vectorAddress:
		return s.vectorAddresses(f, o)
	case slot.purpose == scalarAddress && s.number <= 10:
		o.when = condition{slot.field, 0, s.null() - 1}
	case class == "isa.Atomic" && slot.purpose == result && f.format.name == "flat":
		o.when = returns
	case class == "isa.Atomic" && slot.purpose == data:
		old := o.sized(listed.count, returns)
		if comparesData(f.name) {
			old = o.sized(listed.count/2, returns)
		}
		old.role = def
		return []operand{o, old}
	case selectsWords(f.name) && i > 0:
		return selectedWords(f, o, i-1)
	case hasFormats(f.name) && (i == 1 || i == 2):
		start := f.slots[0].bit
		size := at(start+[]int{9, 62}[i-1], 2) // of an element, from cbsz or blgp: 8, 6 or 4 bits
		return []operand{o.sized(8, is(size, 0)), o.sized(6, is(size, 1)), o.sized(4, condition{size, 2, 3})}
	}
	return []operand{o}
}

// selectedWords returns what a packed instruction reads of a pair, by op_sel and op_sel_hi.
func selectedWords(f *finding, o operand, source int) []operand {
	selection := field{11 + source, 1, []int{59, 60, 14}[source], 1}
	if f.name == "v_pk_mov_b32" {
		selection.upperBit = selection.bit // it takes one word of each source
	}
	upper := o.sized(1, is(selection, 3))
	upper.add = 1
	return []operand{o.sized(1, is(selection, 0)), o.sized(2, condition{selection, 1, 2}), upper}
}

func readingOf(f *finding, o listed, slot *slot) string {
	short := f.format.words == 1
	switch {
	case slot.purpose == vectorAddress:
		return "vector"
	case slot.purpose == constant && !isUnsigned(f.name):
		return "signed"
	case o.file == 0:
		return "unsigned"
	case slot.paired:
		return "secondResult"
	case slot.size == 9 && o.file == 'a':
		return "accumulatorSource"
	case slot.size == 9 && o.half && short:
		return "halfSource"
	case slot.size == 9 || o.file == 's':
		return "source"
	case o.file == 'a':
		return "accumulator"
	case o.half && short:
		return "halfVector"
	}
	return "vector"
}

func (s set) roleOf(f *finding, i int, class string) string {
	name, o, purpose := f.name, f.operands[i], f.slots[i].purpose
	if _, second, ok := strings.Cut(name, " :: "); ok && o.second {
		name = second
	}
	written := purpose == result && !onlyReads(name) || purpose == data && (class == "isa.Read" || strings.HasSuffix(name, "time"))
	switch {
	case swaps(name), purpose == address && updatesIndex(name):
		return update
	case !written || o.file == 0:
		return use
	case readsResult(name):
		if s.keepsPart(name) {
			return use + " | " + partDef
		}
		return update
	case o.file != 's' && s.keepsPart(name):
		return partDef
	}
	return def
}

func (s set) keepsPart(name string) bool {
	return keepsPart(name) ||
		s.number >= 9 && (loadsHalf(name) || keepsHalfOnGFX9(name)) ||
		s.number >= 10 && givesHalf(name) ||
		s.number == 11 && keepsHalfOnGFX11(name)
}

func (s set) vectorAddresses(f *finding, o operand) []operand {
	indexing, base := f.format.indexing, f.format.slots[len(f.format.slots)-1].field
	switch {
	case f.format.name == "buffer": // an offset, an index, or both
		return []operand{o.sized(1, condition{indexing, 1, 2}), o.sized(2, is(indexing, 3))}
	case strings.HasPrefix(f.name, "flat_"):
		return []operand{o.sized(2, condition{})}
	case strings.HasPrefix(f.name, "global_"): // with a scalar address, it is only an offset
		return []operand{o.sized(1, condition{base, 0, s.null() - 1}), o.sized(2, is(base, s.null())), o.sized(1, condition{base, s.null() + 1, 0xff})}
	case indexing.size > 0:
		return []operand{o.sized(1, is(indexing, 1))}
	}
	return []operand{o.sized(1, is(base, s.null()))}
}

// offsets returns what an access adds to its address.
func (s set) offsets(f *finding) []operand {
	offset := operand{reading: "unsigned", field: f.format.offset, role: use, address: true}
	if f.format.signed {
		offset.reading = "signed"
	}
	if isPaired(f.name) { // they count elements of 4 or 8 bytes
		offset.shift = 1 + widthOf(f.name)/4
		if hasStride(f.name) {
			offset.shift += 6
		}
		second := offset
		offset.field, second.field = at(0, 8), at(8, 8)
		return []operand{offset, second}
	}
	if f.format.name != "smem" {
		return []operand{offset}
	}
	register := operand{reading: "source", field: at(57, 7), role: use, address: true}
	if s.number >= 10 {
		return []operand{register.sized(1, condition{}), offset}
	}
	mode := field{17, 1, 14, 1} // the offset is a constant; there is a register beside it
	instead, zero := register.sized(1, is(mode, 0)), offset
	instead.field = at(32, 7)
	zero.field, zero.when, offset.when = field{}, is(at(17, 1), 0), is(at(17, 1), 1)
	return []operand{instead, register.sized(1, condition{mode, 2, 3}), offset, zero}
}

// classOf returns the Go name of an opcode's class.
func classOf(f *finding) string {
	if f.toLDS {
		return "isa.AsyncCopy"
	}
	return first(classes, f.name)
}
