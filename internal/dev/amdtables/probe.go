package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// A listing is what llvm-objdump prints for one instruction.
type listing struct {
	name     string // "" if it is no instruction
	operands []listed
	words    int
	flawed   bool // LLVM remarks that an operand is invalid
	toLDS    bool
}

// A listed is one operand of a listing.
type listed struct {
	text          string
	file          byte // 'v', 'a' or 's'; 0 for anything else
	number, count int
	half          bool
	second        bool // it belongs to the second operation of VOPD
}

var (
	probeLine = regexp.MustCompile(`>:\n\t(.*?)\s*// \w+:((?: [0-9A-F]{8})+)`)
	register  = regexp.MustCompile(`^([vas])(?:(\d+)(\.[lh])?|\[(\d+):(\d+)\])`)
	separator = regexp.MustCompile(`(?:\([^)]*\)|\[[^\]]*\]|[^,])+`)
	suffix    = regexp.MustCompile(`_e(32|64)$`)
	remark    = regexp.MustCompile(`/\*.*?\*/`)
)

// disassemble returns the listing of each instruction.
func disassemble(target, features string, probes []instruction) ([]listing, error) {
	var source bytes.Buffer
	for i, in := range probes {
		fmt.Fprintf(&source, "p%d: .long %d, %d, %d, %d\n", i, in[0], in[1], in[2], in[3])
	}
	object, err := run(source.Bytes(), "llvm-mc"+*version, "-triple=amdgcn-amd-amdhsa", "-mcpu="+target, "-filetype=obj")
	if err != nil {
		return nil, err
	}
	text, err := run(object, "llvm-objdump"+*version, "-d", "-z", "--mattr="+features, "-")
	if err != nil {
		return nil, err
	}
	var listings []listing
	for part := range strings.SplitSeq(string(text), " <p") {
		if match := probeLine.FindStringSubmatch(part); match != nil {
			listings = append(listings, parse(match[1], len(match[2])/9))
		}
	}
	if len(listings) != len(probes) {
		return nil, fmt.Errorf("%s: llvm-objdump listed %d of %d probes", target, len(listings), len(probes))
	}
	return listings, nil
}

func run(input []byte, program string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", command, err)
	}
	return output, nil
}

func parse(text string, words int) listing {
	if text == "" || text[0] == '.' {
		return listing{}
	}
	l := listing{words: words, flawed: strings.Contains(text, "/*"), toLDS: strings.Contains(text+" ", " lds ")}
	var names []string
	for i, operation := range strings.Split(remark.ReplaceAllString(text, ""), " :: ") {
		name, rest, _ := strings.Cut(operation, " ")
		names = append(names, suffix.ReplaceAllString(name, ""))
		for _, operand := range separator.FindAllString(rest, -1) {
			l.operands = append(l.operands, parseOperand(strings.TrimSpace(operand), i > 0))
		}
	}
	l.name = strings.Join(names, " :: ")
	return l
}

func parseOperand(text string, second bool) listed {
	o := listed{text: text, second: second}
	match := register.FindStringSubmatch(text)
	if match == nil {
		return o
	}
	o.file, o.half = text[0], match[3] != ""
	o.number, _ = strconv.Atoi(match[2] + match[4])
	last, _ := strconv.Atoi(match[2] + match[5])
	o.count = last - o.number + 1
	return o
}

// A finding is what the probes showed about one opcode.
type finding struct {
	listing
	format   *format
	index    int // of the format
	key      int
	base     instruction
	wide     listing // in waves of 64
	slots    []*slot // for each operand, the field that holds it, or nil
	switched []bool  // for each operand, whether its slot's accumulator bit makes it an AGPR
}

// prefixes returns, for each value of the highest bits, the index of its format plus one.
func prefixes(formats []format) (table [1 << prefixBits]int) {
	for i, f := range formats {
		if f.prefix == "" {
			continue
		}
		first := int(f.start(instruction{})[0] >> (32 - prefixBits))
		for j := range 1 << (prefixBits - len(f.prefix)) {
			table[first+j] = i + 1
		}
	}
	return table
}

// start adds the format's prefix to an instruction.
func (f *format) start(in instruction) instruction {
	value, _ := strconv.ParseUint("0"+f.prefix, 2, 32)
	return in.with(at(32-len(f.prefix), len(f.prefix)), int(value))
}

// probe finds the opcodes of a target, and their operands.
func (s set) probe(target string, formats []format) ([]*finding, error) {
	halves := since(s, "", "", "", ",+real-true16") // or LLVM takes the upper half of v0 for v128
	narrow := since(s, "+wavefrontsize64", "+wavefrontsize64", "+wavefrontsize32") + halves
	findings, err := findOpcodes(target, narrow, formats)
	if err != nil {
		return nil, err
	}
	var bases []instruction
	for _, f := range findings {
		bases = append(bases, f.base)
	}
	wide, err := disassemble(target, "+wavefrontsize64"+halves, bases)
	if err != nil {
		return nil, err
	}
	for i, f := range findings {
		f.wide = wide[i]
	}
	return findings, s.findSlots(target, narrow, findings)
}

// findOpcodes tries every value of every format's key.
func findOpcodes(target, features string, formats []format) ([]*finding, error) {
	var tries []*finding
	var probes []instruction
	owners := prefixes(formats)
	for i := range formats {
		f := &formats[i]
		templates := f.templates
		if templates == nil {
			templates = []instruction{{}}
		}
		for key := range 1 << (f.key.size + f.key.upperSize) {
			for _, template := range templates {
				in := f.start(template).with(f.key, key)
				if f.words > 0 && (f.prefix == "" || owners[in[0]>>(32-prefixBits)] == i+1) {
					tries, probes = append(tries, &finding{format: f, index: i, key: key, base: in}), append(probes, in)
				}
			}
		}
	}
	listings, err := disassemble(target, features, probes)
	if err != nil {
		return nil, err
	}
	var findings []*finding
	for i, try := range tries {
		try.listing = listings[i]
		last := len(findings) - 1
		switch {
		case try.name == "" || try.words < try.format.words:
		case last < 0 || findings[last].index != try.index || findings[last].key != try.key:
			findings = append(findings, try)
		case findings[last].flawed && !try.flawed:
			findings[last] = try
		}
	}
	return findings, nil
}

// findSlots changes one field at a time, and sees which operand follows.
func (s set) findSlots(target, features string, findings []*finding) error {
	const step = 32 // any range of registers may start here
	var probes []instruction
	for _, f := range findings {
		for _, slot := range f.format.slots {
			probes = append(probes, f.base.with(slot.field, step>>slot.shift))
			if s.cdna > 0 && slot.accumulator != 0 {
				probes = append(probes, f.base.with(at(slot.accumulator, 1), 1))
			}
		}
	}
	listings, err := disassemble(target, features, probes)
	if err != nil {
		return err
	}
	for _, f := range findings {
		f.slots, f.switched = make([]*slot, len(f.operands)), make([]bool, len(f.operands))
		for i := range f.format.slots {
			slot := &f.format.slots[i]
			changed, switched := listings[0], listing{}
			listings = listings[1:]
			if s.cdna > 0 && slot.accumulator != 0 {
				switched, listings = listings[0], listings[1:]
			}
			for j, o := range f.operands {
				after := f.operandIn(changed, j)
				if after.number == o.number+step || o.file == 0 && after.text != o.text || o.text == "off" && slot.purpose == vectorAddress {
					f.slots[j], f.switched[j] = slot, o.file == 'v' && f.operandIn(switched, j).file == 'a'
				}
			}
		}
	}
	return nil
}

// operandIn returns an operand of another listing, or the finding's own if that is of another instruction.
func (f *finding) operandIn(other listing, i int) listed {
	if other.name != f.name || len(other.operands) != len(f.operands) {
		return f.operands[i]
	}
	return other.operands[i]
}
