package ignorelist

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

func (l *List) parsePlain() error {
	number, offset := 0, 0
	for line := range strings.Lines(l.flat) {
		number++
		c := cursor{text: l.flat[:offset+len(strings.TrimRightFunc(line, isSpace))], at: offset}
		offset += len(line)
		c.skipSpace()
		if text, ok := strings.CutPrefix(c.rest(), "# "+ruleNote); ok {
			var err error
			if l.rules, err = rule.Append(l.rules, text, false); err != nil {
				return l.errorf(number, "%v", err)
			}
		}
		if c.done() {
			continue
		}
		e, p := Entry{Line: number}, place{}
		if err := c.entry(&e, &p); err != nil {
			return l.errorf(number, "%v", err)
		}
		l.entries, l.places = append(l.entries, e), append(l.places, p)
	}
	return nil
}

// isSpace takes in the byte order marks of joined files.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// A cursor reads a line. Its text ends where the line does.
type cursor struct {
	text string
	at   int
}

func (c *cursor) rest() string { return c.text[c.at:] }
func (c *cursor) done() bool   { return c.at == len(c.text) || c.text[c.at] == '#' }
func (c *cursor) skipSpace()   { c.at = len(c.text) - len(strings.TrimLeftFunc(c.rest(), isSpace)) }

func (c *cursor) word() string {
	word := c.rest()
	if i := strings.IndexFunc(word, func(r rune) bool { return isSpace(r) || r == '#' }); i >= 0 {
		word = word[:i]
	}
	c.at += len(word)
	return word
}

func (c *cursor) entry(e *Entry, p *place) error {
	p.name.start = c.at
	if err := c.name(e); err != nil {
		return err
	}
	p.name.end = c.at
	p.options = span{c.at, c.at}
	for c.skipSpace(); !c.done(); c.skipSpace() {
		if err := c.condition(e, p); err != nil {
			return err
		}
		p.options.end = c.at
	}
	p.comment = span{p.options.end, len(c.text)}
	e.Comment = strings.TrimSpace(strings.TrimPrefix(c.rest(), "#"))
	return nil
}

func (c *cursor) name(e *Entry) error {
	line := c.rest()
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		name, _, closed := strings.Cut(quoted, `"`)
		switch {
		case !closed:
			return errors.New("the quoted name is not closed")
		case isBlank(name) || strings.ContainsRune(name, 0):
			return errors.New("the quoted name is empty or damaged")
		}
		e.Name, e.Quoted = name, true
		c.at += len(name) + 2
		return nil
	}
	e.Name = c.word()
	switch {
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>"):
		return errors.New("a merge conflict is not resolved")
	case strings.ContainsFunc(e.Name, notInSymbol):
		return fmt.Errorf(`%.100q is not a mangled name; a demangled one goes in "double quotes"`, e.Name)
	}
	return nil
}

func notInSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.$@?", r)
}

var conditionKeys = []string{"accept", "target", "variant", "expires"}

var condition = regexp.MustCompile(`^([\w+]+)\s*(<=|>=|=)\s*("[^"]*"|[^\s#]*)`)

func (c *cursor) condition(e *Entry, p *place) error {
	match := condition.FindStringSubmatch(c.rest())
	if match == nil {
		return fmt.Errorf("%.100q is not METRIC<=NUMBER, accept=HARM, target=TARGET, variant=\"FIELDS\" or expires=DATE; a reason goes after #", c.word())
	}
	c.at += len(match[0])
	switch key, operator, value := match[1], match[2], match[3]; {
	case operator != "=":
		p.limits = append(p.limits, span{c.at - len(value), c.at})
		return e.addCeiling(key, operator, value)
	case key == "target" && e.Targets == nil:
		e.Targets = strings.Split(value, ",")
		for _, name := range e.Targets {
			if err := target.CheckName(name); err != nil {
				return err
			}
		}
	case key == "expires" && e.Expires == "":
		if _, err := time.Parse(time.DateOnly, value); err != nil {
			return fmt.Errorf("%.40q is not a date such as 2027-03-01", value)
		}
		e.Expires = value
	case key == "variant" && e.Variant == "":
		return e.setVariant(value)
	case key == "accept" && e.Accepts == nil:
		return e.setAccepts(value)
	case slices.Contains(conditionKeys, key):
		return fmt.Errorf("%s= is given twice", key)
	default:
		if _, err := rule.ParseSum(key); err == nil {
			return fmt.Errorf("a ceiling is written %s<=%.40s", key, value)
		}
		return fmt.Errorf("unknown condition %.40s=%s", key, phrase.Hint(key[:min(len(key), 40)], conditionKeys))
	}
	return nil
}

func (e *Entry) setAccepts(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		if !slices.Contains(diff.Harms(), diff.Harm(name)) {
			known := strings.Split(joinHarms(diff.Harms()), ",")
			return fmt.Errorf("unknown harm %.40q%s", name, cmp.Or(phrase.Hint(name[:min(len(name), 40)], known), "; the harms are "+strings.Join(known, ", ")))
		}
		if !slices.Contains(e.Accepts, diff.Harm(name)) {
			e.Accepts = append(e.Accepts, diff.Harm(name))
		}
	}
	return nil
}

func (e *Entry) setVariant(value string) error {
	switch strings.Count(value, `"`) {
	case 0, 2:
		e.Variant = strings.Join(strings.Fields(strings.Trim(value, `"`)), " ")
	default:
		return errors.New("the quoted variant is not closed")
	}
	if e.Variant == "" || strings.Contains(e.Variant, `"`) {
		return errors.New(`a variant is written as scan shows it, or as some of its fields: variant="warps=4 blocks=64x64"`)
	}
	return nil
}

func (e *Entry) addCeiling(key, operator, value string) error {
	terms, err := rule.ParseSum(key)
	if err != nil {
		return err
	}
	number, open := strings.CutSuffix(value, "+")
	limit, err := strconv.ParseUint(number, 10, 31)
	if err != nil || limit == metrics.Unbounded || open && operator == ">=" {
		return fmt.Errorf("the ceiling of %s must be a whole number, not %.40q", key, value)
	}
	c := rule.Rule{Sum: terms, Limit: int(limit), Min: operator == ">=", Open: open}
	if slices.ContainsFunc(e.Ceilings, c.SameSubject) {
		return fmt.Errorf("%s%s is given twice", terms, operator)
	}
	e.Ceilings = append(e.Ceilings, c)
	return nil
}
