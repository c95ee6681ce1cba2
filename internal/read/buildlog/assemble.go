package buildlog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// An assembler turns the messages of a log, in order, into kernels.
//
// It works in episodes. An episode starts with a name and lasts until no block
// is open, so in a serial build it is one block. Only when an episode is over is
// it known whether its lines tore, and so whether its locations can be trusted.
type assembler struct {
	blocks    []metrics.Kernel // with those of device functions
	limit     int
	full      atomic.Bool // the limit is reached; read by the goroutine that reads input
	input     string
	gaps      dialect.Gaps
	dialects  *readers // of the lines that are not clang's
	allocator allocator
	chunks    int // that the log has, if that is known
	lines     int // before the current batch

	episode []message
	tally   tally
	lanes   [][]message // scratch space of untangle

	marked     bool    // some message had the marker
	last       message // of the batches so far
	lastOrphan label   // of the last figure without a name, or labelName
}

func newAssembler(input string, limit int) *assembler {
	return &assembler{input: input, limit: limit, dialects: newReaders(), allocator: newAllocator()}
}

func (a *assembler) addBatch(b *batch) {
	if a.full.Load() {
		return
	}
	a.reserve(len(b.names))
	for _, o := range b.others {
		o.Number += a.lines
		if o.damaged {
			a.gaps.Quote(dialect.Damaged, o.Number, o.Text)
			continue
		}
		a.dialects.take(o.Line, o.cued)
		if o.cued != 0 && a.dialects.kernels() > a.limit {
			a.refuse(o.Number)
			return
		}
	}
	messages := b.messages
	if b.tail != nil {
		messages = a.checkTail(b)
	}
	from := 0
	for _, remark := range b.allocations {
		to := min(remark.after, len(messages))
		a.addMessages(messages[from:to], b.names)
		a.allocator.add(remark.Allocation)
		from = to
	}
	a.addMessages(messages[from:], b.names)
	if n := len(messages); n > 0 {
		a.last = messages[n-1]
	}
	a.lines += b.lines
}

// reserve makes room for the blocks of a batch. Touching fresh memory is a large part of the time of
// a scan, so the first batch with any foresees those of the whole log.
func (a *assembler) reserve(blocks int) {
	const mostForeseen = 1 << 21 // the rest of the log may be about something else
	if len(a.blocks)+blocks <= cap(a.blocks) {
		return
	}
	room := 2*len(a.blocks) + blocks
	if a.blocks == nil && a.chunks > 1 {
		room = min(blocks*a.chunks*9/8, mostForeseen)
	}
	a.blocks = append(make([]metrics.Kernel, 0, room), a.blocks...)
}

func (a *assembler) addMessages(messages []message, names []string) {
	for i := 0; i < len(messages) && !a.full.Load(); i++ {
		m := &messages[i]
		m.line += a.lines
		a.marked = a.marked || m.marked
		if m.label == labelName {
			a.addName(m, names[m.value])
		} else {
			a.addFigure(m)
		}
	}
}

// checkTail looks at a last line that has no line end, and returns the batch's
// messages without one whose value may have lost digits.
func (a *assembler) checkTail(b *batch) []message {
	messages, line := b.messages, b.lines+1
	before := func(n int) message {
		if n == 0 {
			return a.last
		}
		return messages[n-1]
	}
	n := len(messages)
	var cut bool
	if n > 0 && messages[n-1].line == line {
		cut = !messages[n-1].marked && before(n-1).marked
		if cut {
			messages = messages[:n-1]
		}
	} else {
		cut = startsRemark(b.tail, before(n).location)
	}
	if cut {
		a.gaps.Add(dialect.CutShort, a.lines+line, "the log ends in the middle of a remark: "+dialect.Excerpt(b.tail))
	}
	return messages
}

// startsRemark reports whether s could be the first part of a remark that
// follows one at the given location.
func startsRemark(s []byte, location string) bool {
	const word = "remark:"
	s = logline.TrimPrefixes(s)
	return len(s) > 0 && (bytes.Contains(s, []byte(word)) || strings.HasPrefix(word, string(s)) ||
		location != "" && (strings.HasPrefix(location, string(s)) || logline.HasPrefix(s, location)))
}

func (a *assembler) addName(m *message, name string) {
	if a.tally.whole() {
		a.endEpisode()
	}
	if len(a.blocks) == a.limit {
		a.refuse(m.line)
		return
	}
	m.value = int32(len(a.blocks))
	a.allocator.name(len(a.blocks), m.location)
	a.blocks = append(a.blocks, metrics.Kernel{Name: name})
	a.lastOrphan = labelName
	a.episode = append(a.episode, *m)
	a.tally.add(m)
}

func (a *assembler) refuse(line int) {
	a.gaps.Add(dialect.Unreadable, line, fmt.Sprintf("the log has more than the limit of %d kernels", a.limit))
	a.full.Store(true)
}

func (a *assembler) addFigure(m *message) {
	t := &a.tally
	if t.count[m.label] >= t.blocks() || m.label != labelLDS && t.ended() && t.whole() {
		a.orphan(m)
		// While a block is open, the stray figure may be an earlier one and this
		// one real, so it stays a candidate. Their number must not follow the
		// size of the log, though.
		if t.whole() || t.count[m.label] > 2*t.blocks() {
			return
		}
	}
	a.episode = append(a.episode, *m)
	t.add(m)
}

// orphan records a figure that no block can own: once for each run of them.
func (a *assembler) orphan(m *message) {
	if a.lastOrphan == labelName || m.label <= a.lastOrphan {
		a.gaps.Add(dialect.Orphan, m.line, fmt.Sprintf("a %q figure belongs to no kernel: its %q line is missing",
			labels[m.label].text, labels[labelName].text))
	}
	a.lastOrphan = m.label
}

func (a *assembler) endEpisode() {
	if a.tally.blocks() == 1 && oneLocation(a.episode) {
		a.settle(a.episode, &a.tally)
	} else if streams := byStream(a.episode); streams != nil {
		for _, messages := range streams {
			a.untangle(messages, true)
		}
	} else if len(a.episode) > 0 {
		a.untangle(a.episode, a.tally.whole())
	}
	a.episode, a.tally = a.episode[:0], tally{}
}

func oneLocation(messages []message) bool {
	return !slices.ContainsFunc(messages, func(m message) bool { return m.location != messages[0].location })
}

func (a *assembler) finish() *Log {
	a.endEpisode()
	log := a.withoutFunctions()
	if len(a.blocks) == 0 {
		log.Unnamed = a.allocator.unnamed()
	}
	log.HasRemarks = a.marked || a.gaps.Has(dialect.Damaged) || a.gaps.Has(dialect.CutShort)
	a.dialects.finish(log, &a.gaps)
	log.HasRemarks = log.HasRemarks || len(log.Forms) > 0
	log.Gaps = a.gaps.All(a.input)
	for i, warning := range log.Warnings {
		log.Warnings[i] = a.input + ": " + warning
	}
	return log
}
