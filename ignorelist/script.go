package ignorelist

import (
	"fmt"
	"regexp"
	"slices"
)

// No line of a plain list looks like these.
var scriptLine = regexp.MustCompile(`(?m)\A#!.*python|^[ \t]*(?:(?:ignored|IGNORED_VGPR)[ \t]*[:=]|(?:import|from|def)[ \t]+\w)`)

func isScript(text string) bool { return scriptLine.MatchString(text) }

// parseScript finds the one literal that is assigned to a set's name. Other
// assignments to that name, of a call or a comprehension, are the script's logic.
func (l *List) parseScript(text string) error {
	tokens := tokenize(text)
	if last := tokens[len(tokens)-1]; last.kind == tokenBad {
		return l.errorf(last.line, "a string is not closed")
	}
	var found, filled *token
	for i := range tokens {
		items, closer, ok := literalAt(tokens[i:])
		if !ok {
			continue
		}
		entries, err := l.parseItems(items, closer)
		if err != nil {
			return err
		}
		if found = &tokens[i]; len(entries) == 0 {
			continue
		}
		if filled != nil {
			return l.errorf(found.line, "%s is a second set of names, after %s on line %d: keep one", found.text, filled.text, filled.line)
		}
		filled, l.entries = found, entries
	}
	if found == nil {
		return fmt.Errorf("%s: the script assigns no set of quoted names to ignored or IGNORED_VGPR", l.name)
	}
	return nil
}

var closers = map[string]string{"{": "}", "[": "]", "(": ")"}

// literalAt recognises `ignored = {`, also with a type annotation, other brackets
// or set() around them, and returns the tokens after the opening bracket.
func literalAt(tokens []token) (items []token, closer string, ok bool) {
	if name := tokens[0]; !name.first || !name.is("ignored") && !name.is("IGNORED_VGPR") {
		return nil, "", false
	}
	rest := tokens[1:]
	if rest[0].is(":") {
		rest = rest[slices.IndexFunc(rest, func(t token) bool { return t.is("=") || t.first }):]
	}
	if !rest[0].is("=") {
		return nil, "", false
	}
	rest = rest[1:]
	if (rest[0].is("set") || rest[0].is("frozenset")) && rest[1].is("(") {
		if rest = rest[1:]; rest[1].kind == tokenOther && closers[rest[1].text] != "" {
			rest = rest[1:]
		}
	}
	closer = closers[rest[0].text]
	if rest[0].kind != tokenOther || closer == "" {
		return nil, "", false
	}
	return rest[1:], closer, rest[1].kind == tokenString || rest[1].is(closer)
}

func (l *List) parseItems(tokens []token, closer string) ([]Entry, error) {
	var entries []Entry
	separated := true
	for i, t := range tokens {
		switch {
		case t.is(closer):
			if next := tokens[i+1]; !next.first && !next.is(")") && !next.is(";") {
				return nil, l.errorf(next.line, "the set is part of an expression, and the script is never executed: write it as one literal")
			}
			return entries, nil
		case t.is(",") && !separated:
			separated = true
		case t.kind == tokenString && separated:
			entries, separated = append(entries, Entry{Name: t.text, Line: t.line}), false
		case t.kind == tokenString:
			entries[len(entries)-1].Name += t.text
			l.warnings = append(l.warnings, fmt.Sprintf("%s:%d: no comma follows this name, so Python joins it to the next", l.name, tokens[i-1].line))
		case t.kind != tokenEnd:
			return nil, l.errorf(t.line, "found %.40q in the set, which may hold only quoted names", t.text)
		}
	}
	return nil, l.errorf(tokens[0].line, "the set is not closed")
}
