package jitcache

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// A module is what Triton's IR says of a kernel. No file names its constexprs, but block sizes
// show as the lengths of ranges and the shapes of block pointers.
type module struct {
	name        string
	file        string
	first, last int      // the lines of its def and of its last statement; 0 if unknown
	types       []string // of its arguments, with :16 after those that are aligned to 16
	blocks      []string
	size        int      // in lines, without those for locations
	digest      []byte   // of the code without its locations and its name
	statements  []uint32 // the checksum of each line
	warps       int      // that the user asked for; only Gluon says so before the IR is optimized
}

var (
	aliasLine      = regexp.MustCompile(`^(#loc\d*) = loc\("((?:[^"\\]|\\.)*)":(\d+):\d+\)`)
	kernelLine     = regexp.MustCompile(`^tt\.func public @"?([^"(]+)"?\((.*)`)
	argument       = regexp.MustCompile(`%[\w$.-]+: (!tt\.ptr<|!tt\.tensordesc<(?:tensor<)?)?!?([\w.]+)([^%]*)`)
	divisibility   = regexp.MustCompile(`tt\.divisibility = (\d+)`)
	rangeOp        = regexp.MustCompile(`tt\.make_range .*: tensor<(\d+)x`)
	blockOp        = regexp.MustCompile(`tt\.make_tensor_(?:ptr|descriptor) .*<(?:tensor<)?((?:\d+x)+)`)
	location       = regexp.MustCompile(` loc\((?:"(?:[^"\\]|\\.)*"|[^"()]|\([^()]*\))*\)`)
	warpsAttribute = regexp.MustCompile(`^module attributes .*\.num-warps" = (\d+)`)
	escape         = regexp.MustCompile(`\\([0-9A-F]{2}|.)`)
)

const longestLine = 16 << 20

func isIR(head []byte) bool {
	return bytes.Contains(head, []byte("#loc = loc(")) || bytes.Contains(head, []byte("tt.func ")) || bytes.Contains(head, []byte(" = #ttg."))
}

// readModule returns nil if r holds no whole kernel.
func readModule(r io.Reader) *module {
	var (
		m        module
		hash     = sha256.New()
		aliases  = map[string][]string{} // each has the file and the line
		inKernel bool
		closed   bool
		returnAt string
		defAt    = "#loc"
	)
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if strings.HasPrefix(line, "#loc") {
			if match := aliasLine.FindStringSubmatch(line); match != nil {
				aliases[match[1]] = match[2:]
			}
			continue
		}
		switch {
		case strings.HasPrefix(line, "tt.func "):
			inKernel = m.takeFunction(line)
			line = strings.Replace(line, "@"+m.name+"(", "(", 1)
		case inKernel && strings.HasPrefix(line, "tt.return"):
			returnAt = strings.TrimSuffix(strings.TrimPrefix(line, "tt.return loc("), ")")
		case inKernel && strings.HasPrefix(lines.Text(), "  } loc("): // a function's location follows its body
			defAt = strings.TrimSuffix(strings.TrimPrefix(line, "} loc("), ")")
		case strings.HasPrefix(line, "module "):
			m.warps = warpsIn(line)
		case strings.Contains(line, "tt.make_"):
			m.takeBlock(line)
		}
		if line != "" {
			closed = strings.HasPrefix(lines.Text(), "}")
			m.size++
			line = withoutLocations(line)
			m.statements = append(m.statements, checksum(line))
			fmt.Fprintln(hash, line)
		}
	}
	if lines.Err() != nil || m.name == "" || !closed {
		return nil
	}
	m.digest = hash.Sum(nil)
	m.locate(aliases[defAt], aliases[returnAt])
	return &m
}

// readWarps returns the num_warps of optimized IR, or 0. Under warp specialization, the metadata has
// the total with the workers' instead.
func readWarps(r io.Reader) int {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte("module ")) {
			return warpsIn(lines.Text())
		}
	}
	return 0
}

func warpsIn(line string) (warps int) {
	if match := warpsAttribute.FindStringSubmatch(line); match != nil {
		warps, _ = strconv.Atoi(match[1]) // too large a number is no count of warps
	}
	return warps
}

// withoutLocations spares most lines the pattern: they end with their only location.
func withoutLocations(line string) string {
	if code, rest, ok := strings.Cut(line, " loc(#loc"); ok && strings.Trim(rest, "0123456789") == ")" && !strings.Contains(code, " loc(") {
		return code
	}
	return location.ReplaceAllString(line, "")
}

// takeFunction reports whether a function is the kernel, and if so records its arguments.
func (m *module) takeFunction(line string) bool {
	match := kernelLine.FindStringSubmatch(line)
	if match == nil || m.name != "" {
		return false
	}
	m.name = match[1]
	for _, arg := range argument.FindAllStringSubmatch(withoutLocations(match[2]), -1) {
		wrapper, name, rest := arg[1], arg[2], arg[3]
		switch {
		case wrapper == "!tt.ptr<":
			name = "*" + name
		case wrapper != "":
			name = "desc<" + name + ">"
		}
		if aligned := divisibility.FindStringSubmatch(rest); aligned != nil {
			name += ":" + aligned[1]
		}
		m.types = append(m.types, name)
	}
	return true
}

func (m *module) takeBlock(line string) {
	if match := rangeOp.FindStringSubmatch(line); match != nil {
		m.blocks = append(m.blocks, match[1])
	} else if match := blockOp.FindStringSubmatch(line); match != nil {
		m.blocks = append(m.blocks, strings.Split(strings.TrimSuffix(match[1], "x"), "x")...)
	}
}

func (m *module) locate(def, lastStatement []string) {
	if def == nil {
		return
	}
	m.file = escape.ReplaceAllStringFunc(def[0], func(escaped string) string {
		if b, err := hex.DecodeString(escaped[1:]); err == nil {
			return string(b)
		}
		return escaped[1:]
	})
	m.first, _ = strconv.Atoi(def[1]) // a line too large for an int is no line of Python
	if lastStatement != nil {
		m.last, _ = strconv.Atoi(lastStatement[1])
	}
}

// fields returns the block sizes and the types, as a variant spells them.
func (m *module) fields() (fields []string) {
	const mostBlocks = 12
	if len(m.blocks) > 0 {
		fields = append(fields, "blocks="+strings.Join(m.blocks[:min(len(m.blocks), mostBlocks)], "x"))
	}
	var runs []string
	for from, to := 0, 1; from < len(m.types); to++ {
		if to < len(m.types) && m.types[to] == m.types[from] {
			continue
		}
		run := m.types[from]
		if to-from > 1 {
			run += fmt.Sprintf("(%d)", to-from)
		}
		runs, from = append(runs, run), to
	}
	if runs != nil {
		fields = append(fields, "types="+strings.Join(runs, ","))
	}
	return fields
}
