package ignorelist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A set is the literal that holds a script's names.
type set struct {
	variable       token
	opener, closer token
	call           token // set or frozenset, if the opener is that call's own bracket
}

// No line of a plain list looks like these.
var (
	scriptLine = regexp.MustCompile(`(?m)\A#!.*python|^[ \t]*(?:import [\w., ]+$|from [\w.]+ import |def \w+\()`)
	assignment = regexp.MustCompile(`(?m)^[ \t]*\w+[ \t]*(?::[^=\n]*)?=[ \t]*(?:[{\[(]|set\b|frozenset\b)`)
)

func (l *List) isScript() bool {
	// The searches for a byte spare a long plain list the patterns.
	return strings.ContainsAny(l.flat, "{[(") && assignment.MatchString(l.flat) ||
		(strings.HasPrefix(l.flat, "#!") || strings.Contains(l.flat, "import ") || strings.Contains(l.flat, "def ")) && scriptLine.MatchString(l.flat)
}

// parseScript finds the one literal that is assigned to a set's name. Other
// assignments to that name, of a call or a comprehension, are the script's logic.
func (l *List) parseScript() error {
	variables := []string{"ignored", "IGNORED_VGPR"}
	if l.options.Set != "" {
		variables = []string{l.options.Set}
	}
	tokens := tokenize(l.flat)
	if last := tokens[len(tokens)-1]; last.kind == tokenBad {
		return l.errorf(last.line, "a string is not closed")
	}
	for i, t := range tokens {
		if !t.first || !slices.ContainsFunc(variables, t.is) {
			continue
		}
		if shrinks(tokens[i+1:]) {
			return l.errorf(t.line, "the script takes names out of %s, and is never executed: write the set as one literal", t.text)
		}
		found, items := literalAt(tokens[i:])
		if found == nil {
			continue
		}
		entries, places, err := l.parseItems(found, items)
		switch {
		case err != nil:
			return err
		case len(entries) > 0 && len(l.entries) > 0:
			return l.errorf(t.line, "%s is a second set of names, after %s on line %d: keep one, or choose with --set", t.text, l.set.variable.text, l.set.variable.line)
		case len(entries) > 0 || l.set == nil || len(l.entries) == 0 && l.rank(found) > l.rank(l.set):
			l.set, l.entries, l.places = found, entries, places
		}
	}
	if l.set == nil {
		return fmt.Errorf("%s: the script assigns no set of quoted names to %s; name the set with --set", l.name, strings.Join(variables, " or "))
	}
	return nil
}

// shrinks reports whether the tokens after a set's name remove some of its items. The literal would then
// excuse more than the script does.
func shrinks(after []token) bool {
	if len(after) < 2 {
		return false
	}
	operators := []string{"-=", "&=", "^="}
	methods := []string{"remove", "discard", "pop", "clear", "difference_update", "intersection_update", "symmetric_difference_update"}
	return slices.Contains(operators, after[0].text) || slices.Contains(operators, after[0].text+after[1].text) ||
		after[0].is(".") && slices.ContainsFunc(methods, after[1].is)
}

// rank chooses among empty literals: a set beats a list that some function fills, and
// the module's beats a function's.
func (l *List) rank(s *set) (rank int) {
	if s.opener.text == "{" || s.call.text != "" {
		rank = 2
	}
	if l.lineStart(s.variable.start) == s.variable.start {
		rank++
	}
	return rank
}

var closers = map[string]string{"{": "}", "[": "]", "(": ")"}

// literalAt recognises `name = {`, also with a type annotation, other brackets or
// set() around them, and returns the tokens after the opening bracket.
func literalAt(tokens []token) (_ *set, items []token) {
	s, rest := &set{variable: tokens[0]}, tokens[1:]
	if rest[0].is(":") {
		rest = rest[slices.IndexFunc(rest, func(t token) bool { return t.is("=") || t.first }):]
	}
	if !rest[0].is("=") {
		return nil, nil
	}
	rest = rest[1:]
	if (rest[0].is("set") || rest[0].is("frozenset")) && rest[1].is("(") {
		s.call, rest = rest[0], rest[1:]
		if rest[1].kind == tokenOther && closers[rest[1].text] != "" {
			s.call, rest = token{}, rest[1:]
		}
	}
	s.opener = rest[0]
	closer := closers[s.opener.text]
	if s.opener.kind != tokenOther || closer == "" || !rest[1].is(closer) && (rest[1].kind != tokenString || s.call.text != "") {
		return nil, nil
	}
	return s, rest[1:]
}

func (l *List) parseItems(s *set, tokens []token) (entries []Entry, places []place, err error) {
	separated := true
	for i, t := range tokens {
		last := len(entries) - 1
		switch {
		case t.is(closers[s.opener.text]):
			if next := tokens[i+1]; !next.first && !next.is(")") && !next.is(";") {
				return nil, nil, l.errorf(next.line, "the set is part of an expression, and the script is never executed: write it as one literal")
			}
			s.closer = t
			l.readComments(entries, places)
			return entries, places, nil
		case t.is(",") && !separated:
			places[last].comma, separated = t.span, true
		case t.kind == tokenString && separated:
			entries, places, separated = append(entries, Entry{Name: t.text, Line: t.line}), append(places, place{name: t.span}), false
		case t.kind == tokenString:
			entries[last].Name, places[last].name.end = entries[last].Name+t.text, t.end
			entries[last].Glued = true
			l.warnings = append(l.warnings, Warning{tokens[i-1].line, "no comma follows this name, so Python joins it to the next"})
		case t.kind != tokenEnd:
			return nil, nil, l.errorf(t.line, "found %.40q in the set, which may hold only quoted names", t.text)
		}
	}
	return nil, nil, l.errorf(tokens[0].line, "the set is not closed")
}

// end returns the offset past an entry's name, conditions and comma.
func (p *place) end() int { return max(p.name.end, p.options.end, p.comma.end) }

func (l *List) readComments(entries []Entry, places []place) {
	for i := range entries {
		end := places[i].end()
		places[i].comment = span{end, end}
		if comment, ok := strings.CutPrefix(strings.TrimLeft(l.flat[end:], " \t"), "#"); ok {
			comment, _, _ = strings.Cut(comment, "\n")
			entries[i].Comment = strings.TrimSpace(comment)
			places[i].comment.end += len(strings.TrimRight(l.flat[end:l.nextLine(end)], " \t\n"))
		}
	}
}
