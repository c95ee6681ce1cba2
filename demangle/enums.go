package demangle

import (
	"regexp"
	"strconv"
	"strings"
)

// Enums names the values of enumerations in template arguments: a symbol holds
// only their numbers, and those differ between projects and even forks. The zero
// value, and nil, know none.
type Enums struct {
	names map[string]map[int64]string // by the enumeration's unqualified name
}

// Short is like the function [Short], with enumerators in place of casts.
func (e *Enums) Short(symbol string) string { return e.apply(Short(symbol)) }

// Full is like the function [Full], with enumerators in place of casts.
func (e *Enums) Full(symbol string) string { return e.apply(Full(symbol)) }

var cast = regexp.MustCompile(`\((?:(?:\(anonymous namespace\)|\w+)::)*(\w+)\)(-?\d+)`)

func (e *Enums) apply(name string) string {
	if e == nil || len(e.names) == 0 || !strings.Contains(name, ")") {
		return name
	}
	return cast.ReplaceAllStringFunc(name, func(text string) string {
		match := cast.FindStringSubmatch(text)
		value, err := strconv.ParseInt(match[2], 10, 64)
		if enumerator := e.names[match[1]][value]; err == nil && enumerator != "" {
			return enumerator
		}
		return text
	})
}

// define adds an enumeration. Where another has the same name, a number on which
// they disagree stays a number.
func (e *Enums) define(enum string, names map[int64]string) {
	if e.names == nil {
		e.names = map[string]map[int64]string{}
	}
	earlier, taken := e.names[enum]
	if !taken {
		e.names[enum] = names
		return
	}
	for value, name := range earlier {
		if names[value] != name {
			delete(earlier, value)
		}
	}
}
