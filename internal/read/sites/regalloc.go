package sites

// With -Rpass-missed=regalloc, clang prints a remark for each loop and then one for the function:
//
//	k.hip:22:3: remark: 418 spills 8.3e+03 total spills cost 419 reloads ... generated in loop
//	k.hip:18:1: remark: 1101 spills 8.9e+03 total spills cost 1104 reloads ... generated in function
//
// It does so for each kind of register in turn, vector registers last. The remarks name no
// function, so they are matched by their place to the remarks of kernel-resource-usage.

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

var (
	// With --save-temps, the word "remark" comes before the place.
	remarkLine = regexp.MustCompile(`^(?:remark: )?(.+?)(?::(\d+):\d+|\((\d+),\d+\) ?): +(?:remark: +)?(.*)`)
	counted    = regexp.MustCompile(`(\d+) (?:folded )?(spills|reloads) `)
	figure     = regexp.MustCompile(`^(Function Name|VGPRs Spill|ScratchSize \[bytes/lane\]): (\S+)`)
)

// A named is a function that the resource remarks name.
type named struct {
	metrics.Kernel
	at   traffic.Place
	last []traffic.Allocation // the last pass at its place since the previous function there
}

type logReader struct {
	loops     []traffic.Allocation // since the last remark for a function
	last      map[traffic.Place][]traffic.Allocation
	spilling  map[traffic.Place]int // how many passes have spilled there
	functions []*named
}

func (w wanted) log(text io.Reader) (matches []Match) {
	r := logReader{last: map[traffic.Place][]traffic.Allocation{}, spilling: map[traffic.Place]int{}}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		for line := range bytes.SplitSeq(lines.Bytes(), []byte("\r")) {
			if bytes.Contains(line, []byte("=regalloc]")) || len(r.last) > 0 && bytes.Contains(line, []byte("=kernel-resource-usage]")) {
				r.line(logline.TrimPrefixes(logline.PlainBlanks(logline.StripEscapes(line))))
			}
		}
	}
	if r.functions == nil {
		return r.unnamed()
	}

	// The instances of a template share a place. Some releases allocate them all before they name
	// the first, and then the later ones are left with no remarks, and none can be told apart.
	unclear := map[traffic.Place]bool{}
	for _, f := range r.functions {
		unclear[f.at] = unclear[f.at] || f.last == nil
	}
	for _, f := range r.functions {
		spilled, _ := f.Get(metrics.VGPRSpill)
		allocations := withSpills(f.last)
		if unclear[f.at] || spilled <= 0 || len(allocations) == 0 { // with no vector spill, any others are of scalar registers
			continue
		}
		for _, k := range w.like(&f.Kernel) {
			matches = append(matches, Match{kernel: k, Profile: &traffic.Profile{Allocations: allocations, Start: f.at}})
		}
	}
	return matches
}

func withSpills(allocations []traffic.Allocation) []traffic.Allocation {
	return slices.DeleteFunc(allocations, func(a traffic.Allocation) bool { return a.Spills+a.Reloads == 0 })
}

// unnamed is for a log with no resource remarks. Its matches have only a place, which the line
// table of a binary can give a kernel. A place at which several passes spilled is left out.
func (r *logReader) unnamed() (matches []Match) {
	for at, allocations := range r.last {
		if allocations := withSpills(allocations); r.spilling[at] == 1 && len(allocations) > 0 {
			matches = append(matches, Match{Profile: &traffic.Profile{Allocations: allocations, Start: at}})
		}
	}
	return matches
}

func (r *logReader) line(line []byte) {
	parts := remarkLine.FindStringSubmatch(string(line))
	if parts == nil {
		return
	}
	number, _ := strconv.Atoi(parts[2] + parts[3])
	at, text := traffic.Place{File: parts[1], Line: number}, parts[4]
	if field := figure.FindStringSubmatch(text); field != nil {
		r.figure(at, field[1], field[2])
		return
	}
	a := traffic.Allocation{Place: at, InLoop: bytes.Contains(line, []byte("generated in loop"))}
	for _, count := range counted.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseUint(count[1], 10, 24)
		if count[2] == "spills" {
			a.Spills += int(n)
		} else {
			a.Reloads += int(n)
		}
	}
	if a.InLoop {
		r.loops = append(r.loops, a)
	} else if bytes.Contains(line, []byte("generated in function")) {
		r.last[at], r.loops = append(r.loops, a), nil
		r.spilling[at] += min(a.Spills, 1)
	}
}

func (r *logReader) figure(at traffic.Place, label, value string) {
	if label == "Function Name" {
		r.functions = append(r.functions, &named{metrics.Kernel{Name: value}, at, r.last[at]})
		r.last[at] = nil
		return
	}
	n, err := strconv.Atoi(value)
	if err != nil || len(r.functions) == 0 || r.functions[len(r.functions)-1].at != at {
		return
	}
	m := metrics.Scratch
	if label == "VGPRs Spill" {
		m = metrics.VGPRSpill
	}
	r.functions[len(r.functions)-1].Set(m, n)
}
