package render

import (
	"cmp"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Document is what a command has to tell people, in no format yet. Its texts may come straight from
// an input: each format escapes them.
type Document struct {
	// A terminal ends with the verdict, and the other formats open with it.
	Word, Summary string
	Tone          Tone
	Counts        string // lesser figures, beside the verdict
	// Title and Subject head a comment, in place of Word.
	Title, Subject string

	Gaps     []metrics.Gap // a terminal gets these two from [Problems]
	Warnings []string
	Blocks   []Block

	hint    string // for a terminal that leaves something out
	compact bool   // a terminal gets no blank line after a list
}

// A Block is a part of a document: a [Grid], a list, accounts of kernels, a note, or lines to copy.
type Block interface {
	text(*sheet)
	markdown(*comment)
}

// newDocument starts a document whose verdict is a status.
func newDocument(verdict rule.Status, summary string, gaps []metrics.Gap, warnings []string) *Document {
	word := map[rule.Status]string{rule.Fail: "FAIL", rule.Pass: "PASS"}[verdict]
	return &Document{Word: cmp.Or(word, "CANNOT TELL"), Tone: StatusTones[verdict], Summary: summary, Gaps: gaps, Warnings: warnings}
}

func (d *Document) add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// So many items of a list are shown to people. JSON has them all.
const (
	mostListed = 10
	mostRed    = 100 // of failing tests
)

// A list words its items on demand, since it can be a library long.
type list struct {
	title string // a terminal shows it only if headed
	count int
	item  func(i int) Item

	minor   bool // a comment folds it, and gives each item one line
	mixed   bool // its items differ in their labels, so a comment shows those
	headed  bool
	kernels bool // a terminal may shorten its names and paths

	// These are for a terminal.
	most      int                    // items that it shows
	more      func(shown int) string // counts the others; nil for "and N more"
	indent    int                    // of details, and the least width of a label
	nameWidth int
}

// An Item is one entry of a list, or a detail of one. Any part may be empty.
type Item struct {
	Label    string
	Tone     Tone   // of the label, or of a detail that has none
	Name     string // shown as code
	Text     string
	Details  []Item
	Remedies []advice.Advice

	form  form
	parts *list // if it is minor, the rest of a family, which a terminal only mentions
}

// A form says how much room an item takes.
type form uint8

const (
	usual   form = iota // a line, and one for each detail
	oneLine             // a comment joins the details to the line
	whole               // a paragraph, with the text under the name
)

// A note is a sentence or two that stand alone.
type note string

// copyable is lines for a reader to copy, which no format breaks, and notes on them.
type copyable struct {
	heading      string
	lines, notes []string
}

// commentOnly is a block that a terminal neither shows nor waits for.
type commentOnly func() Block
