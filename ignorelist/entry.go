package ignorelist

import (
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// An Entry accepts the kernels of one name, within its conditions. In a script it
// has none, and is never quoted.
type Entry struct {
	// Name is a symbol, or if Quoted a demangled name in which * is any text and
	// \* an asterisk.
	Name   string
	Quoted bool
	// Glued says that the name is several, which a script has with no comma between.
	Glued bool

	// Accepts has the harms that a diff may find in the kernels. An entry with any excuses no rule.
	Accepts []diff.Harm

	Ceilings []rule.Rule // the most, or the least, of a sum of metrics that it accepts
	Targets  []string    // if empty, every target
	Variant  string      // fields that a kernel's variant must all have; if empty, every variant
	Expires  string      // the last day on which it holds, as 2006-01-02; or empty

	Comment string   // on its line
	Notes   []string // the comment lines right above it
	Line    int      // counted from 1
}

// Expired reports whether the entry's last day, in UTC, is over at the given time.
func (e *Entry) Expired(now time.Time) bool {
	return e.Expires != "" && e.Expires < now.UTC().Format(time.DateOnly)
}

// String returns the entry as a line of a plain list, without its notes.
func (e Entry) String() string { return e.spelled() + e.conditions() + commentText(e.Comment) }

// Key is equal for entries that speak of the same kernels: the same name, targets and variant,
// and of the same harms. Its text may change between releases.
func (e *Entry) Key() string {
	key := e.NameKey() + "\n" + strings.Join(slices.Sorted(slices.Values(e.Targets)), ",")
	if e.Variant != "" {
		key += "\n" + strings.Join(slices.Sorted(strings.FieldsSeq(e.Variant)), " ")
	}
	if e.IsForHarms() {
		key += "\naccept=" + joinHarms(slices.Sorted(slices.Values(e.Accepts)))
	}
	return key
}

// IsForHarms reports whether the entry accepts harms of a diff, and so is no excuse in a check.
func (e *Entry) IsForHarms() bool { return len(e.Accepts) > 0 }

func joinHarms(harms []diff.Harm) string {
	names := make([]string, len(harms))
	for i, h := range harms {
		names[i] = string(h)
	}
	return strings.Join(names, ",")
}

// NameKey is equal for entries of one name, whatever their conditions.
func (e *Entry) NameKey() string {
	if e.Quoted {
		return `"` + compile(e.Name)
	}
	return symbol.Stable(e.Name)
}

// HasWildcard reports whether the entry's name has a * that stands for any text.
func (e *Entry) HasWildcard() bool { return e.Quoted && strings.Contains(compile(e.Name), wildcard) }

func (e *Entry) spelled() string {
	if e.Quoted {
		return `"` + e.Name + `"`
	}
	return e.Name
}

// conditions returns what follows the name, with the space before it.
func (e *Entry) conditions() string {
	var text string
	if e.IsForHarms() {
		text = "  accept=" + joinHarms(e.Accepts)
	}
	for _, c := range e.Ceilings {
		text += "  " + c.String()
	}
	if len(e.Targets) > 0 {
		text += "  target=" + strings.Join(e.Targets, ",")
	}
	if e.Variant != "" {
		text += `  variant="` + e.Variant + `"`
	}
	if e.Expires != "" {
		text += "  expires=" + e.Expires
	}
	return text
}

func commentText(comment string) string {
	comment = oneLine(comment)
	if comment == "" {
		return ""
	}
	return "  # " + comment
}

// oneLine keeps a comment from ending, and so from becoming an entry or code.
func oneLine(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, s))
}

// EntryFor returns the entry that names a kernel in this list: its symbol. Where
// the compiler has put a hash of path and options in that, a plain list gets the
// signature instead, which lasts.
func (l *List) EntryFor(mangled string) Entry {
	if full := demangle.Full(mangled); !l.IsScript() && symbol.Trim(mangled) != mangled && full != mangled && !strings.Contains(full, `"`) {
		return Entry{Name: strings.ReplaceAll(strings.TrimPrefix(full, "void "), "*", `\*`), Quoted: true}
	}
	return Entry{Name: mangled}
}

// LineFor returns the entry for a kernel as a line of this list, without indentation.
// In a script it belongs first in the set, since the last name may lack its comma.
func (l *List) LineFor(symbol string) string {
	e := l.EntryFor(symbol)
	if l.IsScript() {
		return l.spell(&e, 0) + ","
	}
	return e.String()
}

// Readable returns the entry's name for display: a symbol demangled, or as quoted.
func (e *Entry) Readable(enums *demangle.Enums) string {
	if e.Quoted {
		return e.spelled()
	}
	return enums.Short(e.Name)
}
