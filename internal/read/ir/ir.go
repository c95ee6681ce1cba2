// Package ir names the kernels of code that has no figures yet: PTX, LLVM bitcode and SPIR-V. The
// names tell whether an input also holds the machine code that was made from it.
package ir

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/files"
)

// A Module is what one file of such code says. The zero value is code of which nothing is known.
type Module struct {
	Kernels []string
	Listed  bool // Kernels has them all
	NVIDIA  bool // they are for NVIDIA's GPUs
}

const (
	maxSize     = 1 << 30 // of bitcode or SPIR-V, which is read whole
	maxLineSize = 16 << 20
)

// Read reads any of the three forms. Of code that is damaged or in another form, nothing is known.
func Read(r io.Reader) Module {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(len(spirvMagic))
	var parse func([]byte) Module
	switch string(magic) {
	case bitcodeMagic:
		parse = bitcode
	case spirvMagic:
		parse = spirv
	default:
		return ptx(buffered)
	}
	data, err := files.ReadAll(buffered, maxSize)
	if err != nil {
		return Module{}
	}
	return parse(data)
}

var (
	ptxTarget = regexp.MustCompile(`^\s*\.target\s+sm_`)
	ptxEntry  = regexp.MustCompile(`^\s*(?:\.\w+\s+)*\.entry\s+([\w$%.]+)`)
)

func ptx(r io.Reader) (m Module) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLineSize)
	for lines.Scan() {
		line := lines.Bytes()
		m.NVIDIA = m.NVIDIA || ptxTarget.Match(line)
		if !bytes.Contains(line, []byte(".entry")) {
			continue
		}
		if entry := ptxEntry.FindSubmatch(line); entry != nil {
			m.Kernels = append(m.Kernels, string(entry[1]))
		}
	}
	m.Listed = m.NVIDIA && lines.Err() == nil
	return m
}

const spirvMagic = "\x03\x02\x23\x07"

// spirv leaves out shaders, which no build turns into a kernel.
func spirv(data []byte) (m Module) {
	const headerSize, opEntryPoint, modelKernel, nameOffset = 20, 15, 6, 12
	le := binary.LittleEndian
	for rest := data[min(headerSize, len(data)):]; len(rest) >= 4; {
		size := 4 * int(le.Uint16(rest[2:]))
		if size == 0 || size > len(rest) {
			return Module{}
		}
		if le.Uint16(rest) == opEntryPoint && size > nameOffset && le.Uint32(rest[4:]) == modelKernel {
			name, _, _ := bytes.Cut(rest[nameOffset:size], []byte{0})
			m.Kernels = append(m.Kernels, string(name))
		}
		rest = rest[size:]
	}
	m.Listed = len(data) > headerSize
	return m
}
