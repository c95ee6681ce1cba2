// Package sasslist reads what nvdisasm prints for compiled code. The generator of the NVIDIA
// decoder's table learns from it, and the decoder's tests compare with it.
package sasslist

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// A Line is an instruction.
type Line struct {
	Section  string
	Offset   uint64   // in the section
	Labels   []string // that stand before it
	Guard    string   // such as @!P0
	Name     string   // with its modifiers
	Operands string
	Code     [16]byte
	// Marks has a character for each register of a file (GPR, UGPR, PRED or UPRED), by its number,
	// if the life ranges were asked for: v for a use, ^ for a definition and x for both.
	Marks map[string][]byte
	// Live has the numbers of the GPRs that are live before it, likewise.
	Live []int
}

// LifeRanges are the flags that fill [Line.Marks]. nvdisasm fails on some cubins with them.
var LifeRanges = []string{"-plr", "-lrm", "narrow"}

// Mnemonic returns the name without its modifiers.
func (l *Line) Mnemonic() string {
	mnemonic, _, _ := strings.Cut(l.Name, ".")
	return mnemonic
}

func (l *Line) String() string {
	return fmt.Sprintf("%s %s %s (%016x %016x)", l.Guard, l.Name, l.Operands, binary.LittleEndian.Uint64(l.Code[8:]), binary.LittleEndian.Uint64(l.Code[:]))
}

// Each runs nvdisasm on a cubin and visits its instructions.
func Each(nvdisasm, cubin string, flags []string, visit func(*Line)) error {
	command := exec.Command(nvdisasm, append([]string{"-c", "-hex", cubin}, flags...)...)
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	p := parser{visit: visit}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		p.read(lines.Text())
	}
	if err := errors.Join(lines.Err(), command.Wait()); err != nil {
		return fmt.Errorf("%s: %w: %s", nvdisasm, err, &complaints)
	}
	return nil
}

type parser struct {
	visit   func(*Line)
	section string
	labels  []string
	pending *Line // it lacks the second half of its code, which has a line of its own

	// The heading of the life ranges names the files, and then spells each register's number downwards.
	inHeading bool
	files     []string
	numbers   [][]int // for each file and column; -1 where there is no register
}

func (p *parser) read(line string) {
	text, comment, _ := strings.Cut(line, "//")
	text = strings.TrimSpace(text)
	ranges, hasRanges := strings.CutPrefix(comment, " |")
	switch {
	case strings.HasPrefix(comment, " +-") && text == "":
		p.inHeading = !p.inHeading
		if p.inHeading {
			p.files, p.numbers = nil, nil
		}
	case p.inHeading && hasRanges:
		p.readHeading(strings.Split(ranges, "|"))
	case strings.HasPrefix(text, ".section\t"):
		p.section, _, _ = strings.Cut(strings.TrimSpace(text[len(".section"):]), ",")
		p.inHeading, p.labels = false, nil
	case strings.HasSuffix(text, ":"):
		p.labels = append(p.labels, strings.TrimSuffix(text, ":"))
	case strings.HasPrefix(text, "/* 0x") && p.pending != nil:
		binary.LittleEndian.PutUint64(p.pending.Code[8:], lastWord(text))
		if hasRanges {
			p.mark(p.pending, strings.Split(ranges, "|"))
		}
		p.visit(p.pending)
		p.pending = nil
	case strings.HasPrefix(text, "/*") && strings.Contains(text, ";"):
		p.readInstruction(text)
	}
}

func (p *parser) readInstruction(text string) {
	l := &Line{Section: p.section, Labels: p.labels}
	binary.LittleEndian.PutUint64(l.Code[:], lastWord(text))
	offset, rest, _ := strings.Cut(text[len("/*"):strings.LastIndex(text, ";")], "*/")
	l.Offset, _ = strconv.ParseUint(offset, 16, 64)
	rest = strings.TrimSpace(rest)
	if strings.HasPrefix(rest, "@") {
		l.Guard, rest, _ = strings.Cut(rest, " ")
	}
	l.Name, l.Operands, _ = strings.Cut(strings.TrimSpace(rest), " ")
	p.pending, p.labels = l, nil
}

func lastWord(text string) uint64 {
	word, _ := strconv.ParseUint(strings.TrimSuffix(text[strings.LastIndex(text, "0x")+2:], " */"), 16, 64)
	return word
}

func (p *parser) readHeading(cells []string) {
	if p.files == nil {
		for _, cell := range cells {
			p.files = append(p.files, strings.TrimSpace(cell))
			p.numbers = append(p.numbers, make([]int, len(cell)))
		}
		return
	}
	for i, cell := range cells {
		for column, digit := range []byte(cell) {
			if digit >= '0' && digit <= '9' {
				p.numbers[i][column] = 10*max(p.numbers[i][column], 0) + int(digit-'0')
			} else {
				p.numbers[i][column] = -1
			}
		}
	}
}

func (p *parser) mark(l *Line, cells []string) {
	l.Marks = map[string][]byte{}
	for i, cell := range cells {
		for column, mark := range []byte(cell) {
			if p.files[i] == "GPR" && (mark == ':' || mark == 'v' || mark == 'x') {
				l.Live = append(l.Live, p.numbers[i][column])
			}
			if mark != 'v' && mark != '^' && mark != 'x' {
				continue
			}
			if l.Marks[p.files[i]] == nil {
				l.Marks[p.files[i]] = make([]byte, 256)
			}
			l.Marks[p.files[i]][p.numbers[i][column]] = mark
		}
	}
}
