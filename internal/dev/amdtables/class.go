package main

// This file says what an instruction does, by its name.

import (
	"regexp"
	"strconv"
)

// starts returns a test for names that begin with a pattern.
func starts(pattern string) func(string) bool {
	return regexp.MustCompile("^(?:" + pattern + ")").MatchString
}

// A rule gives a Go name to the instructions that match. In each list, the first that matches holds.
type rule struct {
	matches func(string) bool
	value   string
}

func first(rules []rule, name string) string {
	for _, r := range rules {
		if r.matches(name) {
			return r.value
		}
	}
	return "0"
}

const memory = `(s_buffer|s_scratch|s|flat|global|scratch|t?buffer|image)_`

var classes = []rule{
	{starts(`v_(mfma|smfmac|wmma|swmmac)`), "isa.Matrix"},
	{starts(`v_\w*f64`), "isa.FP64"},
	{starts(`v_(s_)?rcp_`), "isa.Divide"},
	{starts(`v_accvgpr_|v_(read|write)lane_`), "isa.Park"},
	{starts(`[sv]_mov_b(32|64)$|v_dual_mov_b32 :: v_dual_mov_b32`), "isa.Move"},
	{starts(`s_barrier(_wait)?$`), "isa.Barrier"},
	{starts(`s_waitcnt(_vmcnt)?$|s_wait_loadcnt`), "isa.FullWait"},
	{starts(`s_(c?branch|call|setpc|swappc|endpgm|rfe|subvector_loop)`), "isa.Control"},
	{starts(memory + `(load|store)_lds`), "isa.AsyncCopy"},
	{starts(memory + `load|image_(sample|gather|msaa_load|bvh)|ds_(read|load)|l?ds_(param|direct)_load`), "isa.Read"},
	{starts(memory + `store|ds_(write|store)(_|2)`), "isa.Write"},
	{starts(`ds_(nop|swizzle|b?permute|gws|bvh)`), "isa.Plain"},
	{starts(memory + `atomic|ds_`), "isa.Atomic"},
	{starts(``), "isa.Plain"},
}

var spaces = []rule{
	{starts(`flat_`), "isa.Generic"},
	{starts(`(s_)?scratch_`), "isa.Scratch"},
	{starts(`l?ds_|buffer_store_lds`), "isa.Shared"},
	{starts(`image_`), "isa.Texture"},
	{starts(`s_(buffer_)?load`), "isa.Constant"},
	{starts(``), "isa.Global"},
}

// kinds are the instructions that the decoder treats in their own ways.
var kinds = []rule{
	{starts(`s_branch$`), "jump"},
	{starts(`s_cbranch_(scc|vcc|exec|cdbg)|s_subvector_loop`), "branch"},
	{starts(`s_endpgm`), "stop"},
	{starts(`s_call_`), "call"},
	{starts(`s_getpc_`), "getPC"},
	{starts(`s_setpc_`), "setPC"},
	{starts(`s_swappc_`), "swapPC"},
	{starts(`s_add(_co)?_u32`), "addLow"},
	{starts(`s_(addc|add_co_ci)_u32`), "addHigh"},
	{starts(`s_mov_b(32|64)$`), "scalarMove"},
	{starts(`s_load_(dwordx2|b64)`), "loadPair"},
	{starts(`v_readlane_`), "readLane"},
	{starts(`v_readfirstlane_`), "readFirstLane"},
	{starts(`v_writelane_`), "writeLane"},
	{starts(`scratch_(load|store)`), "scratchAccess"},
	{starts(`buffer_(load_lds|(load|store)_(d16_(hi_)?)?([usib]\d|[us]?(byte|short)|dword))`), "bufferAccess"},
	{starts(`s_sendmsg_rtn`), "withMessage"},
	{starts(`v_mfma_ld_scale`), "loadScale"},
	{starts(`s_waitcnt$`), "waitCounts"},
	{starts(`s_wait_loadcnt_dscnt`), "waitLoadsAndLDS"},
	{starts(`s_waitcnt_vmcnt|s_wait_loadcnt`), "waitLoads"},
	{isPaired, "twoAddresses"},
}

var (
	isPaired  = starts(`ds_(read|load|write|store|wrxchg|storexchg)_?2`)
	hasNoSize = starts(`image_|\w*_(format|block)|l?ds_(param|direct)`)
	isPacked  = starts(`\w*_pk_`)
	sizeName  = regexp.MustCompile(`_(?:[us]?(byte)|[us]?(short)|dword(?:x(\d+))?|[biuf](\d+)|(x2))(?:_|$)`)
)

func isAccess(class string) bool {
	return class == "isa.Read" || class == "isa.Write" || class == "isa.Atomic" || class == "isa.AsyncCopy"
}

// widthOf returns the bytes that each lane accesses at one address.
func widthOf(name string) int {
	match := sizeName.FindStringSubmatch(name)
	switch {
	case hasNoSize(name):
		return 0
	case match == nil || isPacked(name):
		return 4
	case match[1] != "":
		return 1
	case match[2] != "":
		return 2
	case match[5] != "":
		return 8
	case match[4] != "":
		bits, _ := strconv.Atoi(match[4])
		return bits / 8
	}
	words, _ := strconv.Atoi(match[3])
	return 4 * max(words, 1)
}
