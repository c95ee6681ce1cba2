// Package asm reads the instructions of clang's assembly for AMD targets. Its comments say what
// machine code does not: which accesses are spills.
//
//	scratch_store_b32 off, v4, off offset:320 ; 4-byte Folded Spill
//
// The address of an instruction is the number of its line, among those that are not empty.
package asm

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Module is the assembly of one translation unit for one target.
type Module struct {
	Functions []*Function // by address
	Rows      []lines.Row
	Checksums map[string]traffic.Checksum
}

// A Function is a kernel or a device function.
type Function struct {
	Name    string
	Address uint64
	isa.Body
	Insts []isa.Placed // all its instructions

	Kernel   bool
	Buffered bool // a kernel that is given a buffer for its scratch

	buffers  []bufferAccess
	symbols  []string // that it may call
	indirect bool     // the compiler says that it calls through a pointer
}

// A Reader is written assembly, in UTF-8, and collects its modules.
type Reader struct {
	Modules []*Module // those that have ended

	partial []byte // what was written and not read yet
	number  uint64 // of the line

	module   Module
	files    map[string]string
	byName   map[string]*Function // nil outside a module
	declared string               // by the last .type
	body     *body                // of the function that is open
	kernel   *Function
	classes  map[string]isa.Inst // by mnemonic, where no operand matters
}

// Write reads more of the assembly. It never fails.
func (r *Reader) Write(text []byte) (int, error) {
	end := bytes.LastIndexAny(text, "\r\n") + 1
	r.partial = append(r.partial, text[:end]...)
	if end > 0 {
		r.Flush()
	}
	r.partial = append(r.partial, text[end:]...)
	return len(text), nil
}

// Flush reads what was written so far, even if its last line has no end.
func (r *Reader) Flush() {
	if r.byName != nil || bytes.Contains(r.partial, []byte(moduleStart)) { // a log with no assembly costs little
		for line := range bytes.FieldsFuncSeq(r.partial, func(c rune) bool { return c == '\n' || c == '\r' }) {
			r.line(string(line))
		}
	}
	r.partial = r.partial[:0]
}

const moduleStart = ".amdgcn_target"

func (r *Reader) line(line string) {
	r.number++
	text, comment, _ := strings.Cut(line, ";")
	text = strings.TrimSpace(text)
	word, rest := text, ""
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		word, rest = text[:i], strings.TrimSpace(text[i:])
	}
	label, isLabel := strings.CutSuffix(word, ":")
	switch {
	case word == moduleStart:
		r.startModule()
	case word == "" || r.byName == nil:
	case isLabel:
		r.label(strings.Trim(label, `"`))
	case word[0] == '.':
		r.directive(word, rest, comment)
	case r.body != nil:
		r.body.Insts = append(r.body.Insts, isa.Placed{Inst: r.classify(word, rest, text), Address: r.number})
		r.body.instruction(r.number, word, rest, comment)
	}
}

func (r *Reader) classify(name, operands, text string) isa.Inst {
	if strings.HasPrefix(name, "s_wait") || strings.HasPrefix(name, "v_dual") || strings.Contains(operands, " lds") {
		return amdgpu.Classify(text)
	}
	in, known := r.classes[name]
	if !known {
		in = amdgpu.Classify(name)
		r.classes[name] = in
	}
	return in
}

func (r *Reader) startModule() {
	r.module, r.body, r.kernel = Module{Checksums: map[string]traffic.Checksum{}}, nil, nil
	r.files, r.byName, r.classes = map[string]string{}, map[string]*Function{}, map[string]isa.Inst{}
}

func (r *Reader) label(name string) {
	switch {
	case name == r.declared:
		r.endFunction()
		f := &Function{Name: name, Address: r.number}
		r.module.Functions, r.byName[name] = append(r.module.Functions, f), f
		r.body = &body{Function: f, labels: map[string]uint64{}, branches: map[int]string{}}
	case strings.HasPrefix(name, ".Lfunc_end"):
		r.endFunction()
	case r.body != nil:
		r.body.label(name, r.number)
	}
}

func (r *Reader) endFunction() {
	if r.body == nil {
		return
	}
	r.body.Size = int(r.number - r.body.Address)
	r.body.finish()
	r.module.Rows = append(r.module.Rows, lines.Row{Address: r.number, End: true})
	r.body = nil
}

func (r *Reader) directive(word, rest, comment string) {
	switch word {
	case ".type":
		if name, ok := strings.CutSuffix(rest, ",@function"); ok {
			r.declared = strings.Trim(name, `"`)
		}
	case ".file":
		r.file(rest)
	case ".loc":
		r.location(rest, comment)
	case ".amdhsa_kernel":
		r.kernel = r.byName[strings.Trim(rest, `"`)]
		if r.kernel != nil {
			r.kernel.Kernel = true
		}
	case ".amdhsa_user_sgpr_private_segment_buffer":
		if r.kernel != nil {
			r.kernel.Buffered = rest == "1"
		}
	case ".set":
		name, ok := strings.CutSuffix(strings.TrimPrefix(rest, ".L"), ".has_indirect_call, 1")
		if f := r.byName[name]; ok && f != nil {
			f.indirect = true
		}
	case ".end_amdgpu_metadata":
		r.endModule()
	}
}

func (r *Reader) endModule() {
	r.endFunction()
	for _, f := range r.module.Functions {
		for i := range f.Instructions {
			in := &f.Instructions[i]
			if in.Op == isa.Call {
				in.Op, in.Target = r.callOf(f, in.Target)
			}
		}
		if f.indirect {
			f.Instructions = append(f.Instructions, isa.Instruction{Address: f.Address + uint64(f.Size), Op: isa.IndirectCall})
		}
	}
	module := r.module
	r.Modules, r.byName = append(r.Modules, &module), nil
}

// callOf returns where a call leads, given the target that the tracer found.
func (r *Reader) callOf(f *Function, target uint64) (isa.Op, uint64) {
	if target < firstSymbol { // a label in the middle of the function
		return isa.IndirectCall, 0
	}
	if callee := r.byName[f.symbols[target-firstSymbol]]; callee != nil {
		return isa.Call, callee.Address
	}
	return isa.ExternalCall, 0
}

var (
	quoted    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	inlinedAt = regexp.MustCompile(`@\[ (.+?):(\d+)(?::\d+)? `)
)

// file reads `1 "folder" "name" md5 0x6fec`, where the folder and the checksum are optional.
func (r *Reader) file(rest string) {
	number, _, _ := strings.Cut(rest, " ")
	name := ""
	for _, part := range quoted.FindAllString(rest, 2) {
		part, _ = strconv.Unquote(part)
		if path.IsAbs(part) {
			name = ""
		}
		name = path.Join(name, part)
	}
	r.files[number] = name
	if _, sum, ok := strings.Cut(rest[strings.LastIndex(rest, `"`)+1:], "md5 0x"); ok {
		r.module.Checksums[name] = traffic.Checksum{MD5: fmt.Sprintf("%032s", sum)}
	}
}

// location reads "1 14 19 ; k.hip:14:19 @[ k.hip:22:31 ]". The comment names no function.
func (r *Reader) location(rest, comment string) {
	row := lines.Row{Address: r.number}
	var file string
	if _, err := fmt.Sscan(rest, &file, &row.Line); err != nil || row.Line <= 0 {
		row.Line = 0
	} else {
		row.File = r.files[file]
	}
	for _, match := range inlinedAt.FindAllStringSubmatch(comment, -1) {
		line, _ := strconv.Atoi(match[2])
		row.Inlined = append(row.Inlined, traffic.Frame{CalledAt: traffic.Place{File: path.Clean(match[1]), Line: line}})
	}
	r.module.Rows = append(r.module.Rows, row)
}
