package buildlog

// With -Rpass-missed=regalloc, clang prints a remark for each loop and then one for the function:
//
//	k.hip:22:3: remark: 418 spills 8.3e+03 total spills cost 419 reloads ... generated in loop
//	k.hip:18:1: remark: 1101 spills 8.9e+03 total spills cost 1104 reloads ... generated in function
//
// That is one pass. It makes one for each kind of register in turn, vector registers last. The
// remarks name no function, so they are matched by their place to the blocks that do.

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// The search for the cues of dialects finds these remarks too, so they cost other lines nothing.
const (
	allocatorCue           = "=regalloc]"
	allocatorMarker        = " [-Rpass-missed" + allocatorCue
	allocatorRow    rowSet = 1 << len(dialects)
)

// An allocation is one remark of the allocator.
type allocation struct {
	traffic.Allocation
	after int // how many messages of its batch precede it
}

// scanAllocation takes a line that has the allocator's cue.
func (t *tokenizer) scanAllocation(line []byte) {
	s := line[:max(logline.LastIndex(line, allocatorMarker, len(" [-")), 0)]
	// Most remarks count only copies. That of a function still ends a pass.
	spills := bytes.Contains(s, []byte("spills cost")) || bytes.Contains(s, []byte("reloads cost"))
	a := traffic.Allocation{InLoop: logline.HasSuffix(s, "generated in loop")}
	if !logline.HasSuffix(s, "generated in function") && (!a.InLoop || !spills) {
		return
	}
	start := logline.LastIndex(s, ": ", 0) + 1
	location, _ := t.locate(s[:start])
	if location == "" {
		return
	}
	a.Place = placeOf(location)
	if spills {
		a.Spills, a.Reloads = countAccesses(s[start:])
	}
	t.allocations = append(t.allocations, allocation{a, len(t.messages)})
}

// countAccesses adds up phrases such as "3 spills" and "2 folded reloads".
func countAccesses(text []byte) (spills, reloads int) {
	var count int32 // the word before, if that is a number
	for word := range bytes.FieldsSeq(text) {
		switch string(word) {
		case "folded":
			continue
		case "spills":
			spills += int(count)
		case "reloads":
			reloads += int(count)
		}
		count, _ = parseNumber(word)
	}
	return spills, reloads
}

func placeOf(location string) traffic.Place {
	colon := strings.LastIndexByte(location, ':')
	line, _ := strconv.Atoi(location[colon+1:]) // no location is the unknown place
	return traffic.Place{File: location[:max(colon, 0)], Line: line}
}

// An allocator gives passes to the blocks that follow them.
type allocator struct {
	remarks  int
	loops    []traffic.Allocation                   // of the pass that is under way
	waiting  map[traffic.Place][]traffic.Allocation // the last pass at a place, until a block takes it
	spilling map[traffic.Place]int                  // how many passes have spilled there
	taken    map[int]*traffic.Profile               // by block
	// The instances of a template share a place. Some releases allocate them all before they name
	// the first. Then the later ones find no pass waiting, and none can be told apart.
	unclear map[traffic.Place]bool
}

func newAllocator() allocator {
	return allocator{
		waiting: map[traffic.Place][]traffic.Allocation{}, spilling: map[traffic.Place]int{},
		taken: map[int]*traffic.Profile{}, unclear: map[traffic.Place]bool{},
	}
}

func (al *allocator) add(a traffic.Allocation) {
	al.remarks++
	if al.remarks > maxKernels { // memory must not follow the size of the log
		return
	}
	if a.Spills+a.Reloads > 0 {
		al.loops = append(al.loops, a)
	}
	if a.InLoop {
		return
	}
	al.waiting[a.Place], al.loops = al.loops, nil
	if a.Spills > 0 {
		al.spilling[a.Place]++
	}
}

// name notes that a block starts at a location.
func (al *allocator) name(block int, location string) {
	if al.remarks == 0 {
		return
	}
	at := placeOf(location)
	if pass, waits := al.waiting[at]; !waits {
		al.unclear[at] = true
	} else if pass != nil {
		al.taken[block] = &traffic.Profile{Allocations: pass, Start: at}
	}
	delete(al.waiting, at)
}

// passOf returns the pass that spilled the vector registers of a block, or nil. If it spills none,
// its last pass was of scalar registers.
func (al *allocator) passOf(block int, k *metrics.Kernel) *traffic.Profile {
	pass := al.taken[block]
	if spilled, _ := k.Get(metrics.VGPRSpill); pass == nil || spilled <= 0 || al.unclear[pass.Start] {
		return nil
	}
	return pass
}

// unnamed returns the passes that still wait, except at a place where several have spilled.
func (al *allocator) unnamed() (passes Unnamed) {
	for at, pass := range al.waiting {
		if al.spilling[at] == 1 && pass != nil {
			passes = append(passes, &traffic.Profile{Allocations: pass, Start: at})
		}
	}
	return passes
}

// Unnamed holds the allocator's remarks of logs that name no kernel. Those of several logs can
// be appended to each other.
type Unnamed []*traffic.Profile

// At returns the remarks for the kernel that starts at a place of a binary's line table. Folders
// do not count, as the two may spell them differently. It returns nil if remarks for the place disagree.
func (u Unnamed) At(start traffic.Place) (found []traffic.Allocation) {
	for _, pass := range u {
		if start.Line == 0 || pass.Start.Base() != start.Base() {
			continue
		}
		if found != nil && !slices.Equal(found, pass.Allocations) {
			return nil
		}
		found = pass.Allocations
	}
	return found
}
