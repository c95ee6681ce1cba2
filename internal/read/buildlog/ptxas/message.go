package ptxas

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

type kind uint8

const (
	kindUnit         kind = iota // N bytes gmem, which starts the output for one file and target
	kindEntry                    // Compiling entry function 'NAME' for 'TARGET'
	kindProperties               // Function properties for NAME
	kindFrame                    // N bytes stack frame, N bytes spill stores, ...
	kindUsed                     // Used N registers, ...
	kindTime                     // Compile time = N ms
	kindLinkedName               // Function properties for 'NAME': (target: TARGET)
	kindLinked                   // used N registers, ...
	kindUnbounded                // Stack size for entry function 'NAME' cannot be statically determined
	kindSpillWarning             // Registers are spilled to local memory in function 'NAME', N bytes spill stores, ...
	kindStackWarning             // Local memory used for function 'NAME', size of stack frame: N bytes
	kindSlow                     // Potential Performance Loss: ...; the name is all of that text
	kindDamaged

	numKinds
)

const frameCue = " bytes stack frame, "

type message struct {
	kind         kind
	stream       logline.Stream
	line         int
	name, target string
	kernel       int     // of an entry
	callee       *callee // of the properties of a device function

	// These are metrics.Unknown where the message does not give them.
	registers, stack, spills, loads, shared int
}

// parseLine returns false for a line that holds nothing of interest.
func parseLine(line dialect.Line) (message, bool) {
	head, text, ok := cutHead(line.Text)
	if !ok || logline.IsSourceText(logline.TrimPrefixes(head)) {
		return message{}, false
	}
	m, ok := parse(strings.TrimSpace(string(text)))
	isNamed := bytes.Contains(head, []byte("ptxas")) || bytes.Contains(head, []byte("nvlink"))
	if m.kind == kindDamaged && !isNamed && bytes.HasPrefix(bytes.ToLower(bytes.TrimSpace(text)), []byte("used ")) {
		return m, false // some other program's sentence, or else its absence is a gap
	}
	if !ok && line.Unended && isNamed && !bytes.Contains(text, []byte(" bytes ")) {
		m.kind, ok = kindDamaged, true
	}
	if line.Unended && !bytes.Contains(text, []byte(" smem")) {
		m.shared = metrics.Unknown // its item may be what is lost
	}
	m.line = line.Number
	m.stream, _, _ = logline.StreamOf(head)
	return m, ok
}

// cutHead splits a line after "info    :" or its like, or else before the figures of a frame.
func cutHead(line []byte) (head, text []byte, ok bool) {
	for i, c := range slices.Backward(line) { // a logger can put the same words in front
		if c != ':' {
			continue
		}
		word := logline.TrimEnd(line[:i])
		if len(word) < i && (logline.HasSuffix(word, "info") || logline.HasSuffix(word, "warning") || logline.HasSuffix(word, "error")) {
			return word, line[i+1:], true
		}
	}
	head, _, ok = bytes.Cut(line, []byte(frameCue))
	head = bytes.TrimRight(head, "-0123456789")
	return head, line[len(head):], ok && logline.HasSuffix(line, " bytes spill loads")
}

func parse(text string) (m message, ok bool) {
	m = lost // until the text gives a figure
	text, m.target, _ = strings.Cut(text, " (target: ")
	m.target = strings.TrimRight(m.target, "f)") // a cubin for sm_100f says sm_100
	quoted := strings.Split(text, "'")
	if len(quoted) > 2 {
		m.name = quoted[1]
	}
	name, isProperties := strings.CutPrefix(text, "Function properties for ")
	sound := m.name != ""
	switch {
	case strings.HasPrefix(text, "Compiling entry"):
		sound = sound && len(quoted) == 5 && target.IsNVIDIA(quoted[3])
		if sound {
			m.kind, m.target = kindEntry, strings.TrimSuffix(quoted[3], "f")
		}
	case isProperties && strings.HasPrefix(name, "'"):
		m.kind = kindLinkedName
	case isProperties:
		m.kind, m.name, sound = kindProperties, name, true
	case strings.HasSuffix(text, "spill loads") && strings.Contains(text, frameCue):
		sound = m.parseFrame(text)
	case strings.HasPrefix(text, "Used ") || strings.HasPrefix(text, "used "):
		m.parseUsed(text)
		sound = m.registers != metrics.Unknown
	case strings.HasPrefix(text, "Compile time"):
		m.kind, sound = kindTime, true
	case strings.Contains(text, " bytes gmem"):
		m.kind, sound = kindUnit, true
	case strings.HasPrefix(text, "Stack size for entry function '"):
		m.kind = kindUnbounded
	case strings.HasPrefix(text, "Registers are spilled"):
		m.kind, m.spills, m.loads = kindSpillWarning, before(text, " bytes spill stores"), before(text, " bytes spill loads")
		if isNegative(text) {
			return m, false
		}
	case strings.HasPrefix(text, "Local memory used for function '"):
		m.kind, m.stack = kindStackWarning, before(text, " bytes")
	case strings.Contains(text, "Potential Performance Loss"):
		m.kind, m.name, sound = kindSlow, text, true
	default:
		return m, false
	}
	if !sound {
		m.kind = kindDamaged
	}
	return m, true
}

func (m *message) parseFrame(text string) (sound bool) {
	m.kind, m.stack, m.spills = kindFrame, before(text, " bytes stack frame"), before(text, " bytes spill stores")
	if !isNegative(text) {
		m.loads = before(text, " bytes spill loads")
	} else if m.stack == 0 {
		m.spills, m.loads = 0, 0
	}
	return m.stack != metrics.Unknown && (m.spills != metrics.Unknown || isNegative(text))
}

// isNegative reports whether the bytes of spill stores are below zero. That happens when
// ptxas moves spills to shared memory (enable_smem_spilling), and then the figure means
// nothing. Only a frame of 0 still shows that none is left in local memory.
func isNegative(text string) bool {
	text, _, found := strings.Cut(text, " bytes spill stores")
	return found && strings.HasSuffix(strings.TrimRight(text, digits), "-")
}

func (m *message) parseUsed(text string) {
	m.kind, m.stack = kindUsed, before(text, " bytes cumulative stack size")
	if text[0] == 'u' {
		m.kind, m.stack = kindLinked, before(text, " stack,")
	}
	m.registers, m.shared = before(text, " registers"), before(text, " bytes smem")
	// No item means no shared memory, unless the line was cut.
	endings := []string{" registers", " barriers", " stack size", "]", " lmem", " textures", " surfaces", " samplers"}
	if !strings.Contains(text, " smem") && slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(text, e) }) {
		m.shared = 0
	}
}

const digits = "0123456789"

// before returns the number that is the word before label in text. Of an old ptxas's
// "2064+16", the first number is the total, and the second is the system's part of it.
func before(text, label string) int {
	text, _, found := strings.Cut(text, label)
	word := text[len(strings.TrimRight(text, digits+"+-")):]
	total, _, _ := strings.Cut(word, "+")
	n, err := strconv.ParseUint(total, 10, 30)
	if !found || err != nil {
		return metrics.Unknown
	}
	return int(n)
}
