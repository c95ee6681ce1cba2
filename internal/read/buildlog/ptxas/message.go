package ptxas

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

type kind uint8

const (
	kindEntry      kind = iota // Compiling entry function 'NAME' for 'TARGET'
	kindProperties             // Function properties for NAME
	kindFrame                  // N bytes stack frame, N bytes spill stores, ...
	kindUsed                   // Used N registers, ...
	kindLinkedName             // Function properties for 'NAME': (target: TARGET)
	kindLinked                 // used N registers, ...
	kindUnbounded              // Stack size for entry function 'NAME' cannot be statically determined
	kindDamaged

	numKinds
)

type message struct {
	kind         kind
	line         int
	name, target string
	kernel       int // of an entry

	// These are metrics.Unknown where the message does not give them.
	registers, stack, spills, shared int
}

// parse returns false for a message that holds nothing of interest.
func parse(text string) (m message, ok bool) {
	m = lost // until the text gives a figure
	text, m.target, _ = strings.Cut(strings.TrimSpace(text), " (target: ")
	m.target = strings.TrimRight(m.target, "f)")
	sound := true
	switch name, isProperties := strings.CutPrefix(text, "Function properties for "); {
	case strings.HasPrefix(text, "Compiling entry"):
		quoted := strings.Split(text, "'")
		if sound = len(quoted) == 5 && quoted[1] != "" && target.IsNVIDIA(quoted[3]); sound {
			m.kind, m.name, m.target = kindEntry, quoted[1], strings.TrimSuffix(quoted[3], "f") // a cubin for sm_100f says sm_100
		}
	case strings.HasPrefix(text, "Stack size for entry function '"):
		m.kind, m.name = kindUnbounded, strings.Split(text, "'")[1]
	case isProperties && strings.HasPrefix(name, "'"):
		m.kind, m.name = kindLinkedName, strings.Trim(name, "':")
	case isProperties:
		m.kind, m.name = kindProperties, name
	case strings.HasSuffix(text, "spill loads") && strings.Contains(text, " stack frame, "):
		m.kind, m.stack, m.spills = kindFrame, before(text, " bytes stack frame"), before(text, " bytes spill stores")
		sound = m.stack != metrics.Unknown && m.spills != metrics.Unknown
	case strings.HasPrefix(text, "Used ") || strings.HasPrefix(text, "used "):
		m.parseUsed(text)
		sound = m.registers != metrics.Unknown
	default:
		return m, false
	}
	if !sound {
		m.kind = kindDamaged
	}
	return m, true
}

func (m *message) parseUsed(text string) {
	m.kind, m.stack = kindUsed, before(text, " bytes cumulative stack size")
	if text[0] == 'u' {
		m.kind, m.stack = kindLinked, before(text, " stack,")
	}
	m.registers, m.shared = before(text, " registers"), before(text, " bytes smem")
	// No item means no shared memory, unless the line was cut.
	endings := []string{" registers", " barriers", " stack size", "]", " lmem", " textures", " surfaces", " samplers"}
	if m.shared == metrics.Unknown && slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(text, e) }) {
		m.shared = 0
	}
}

// before returns the number that precedes label in text.
func before(text, label string) int {
	text, _, found := strings.Cut(text, label)
	n, err := strconv.ParseUint(text[len(strings.TrimRight(text, "0123456789")):], 10, 30)
	if !found || err != nil {
		return metrics.Unknown
	}
	return int(n)
}
