package manifest

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A point is one value for each variable of a sweep.
type point struct {
	values map[string]any
	label  string // of the variables that were given as lists
}

// points varies the last variable in the alphabet fastest.
func (b *builder) points(sweep map[string]any, most int) []point {
	points := []point{{values: map[string]any{}}}
	for _, name := range slices.Sorted(maps.Keys(sweep)) {
		values, varies := sweep[name].([]any)
		if !varies {
			values = []any{sweep[name]}
		}
		if len(values) == 0 || slices.ContainsFunc(values, isCompound) {
			b.fail("sweep."+name, "%s must be a number, a string, or a list of some", name)
			return nil
		}
		if len(points)*len(values) > most {
			most = 0
			break
		}
		var longer []point
		for _, p := range points {
			for _, value := range values {
				q := point{maps.Clone(p.values), p.label}
				q.values[name] = value
				if varies {
					q.label = strings.TrimPrefix(fmt.Sprintf("%s,%s=%v", p.label, name, value), ",")
				}
				longer = append(longer, q)
			}
		}
		points = longer
	}
	if most == 0 {
		b.fail("sweep", "the manifest has more than the limit of %d cases", maxCases)
		return nil
	}
	return points
}

func isCompound(value any) bool {
	switch value.(type) {
	case int64, float64, string, bool:
		return false
	}
	return true
}

var placeholder = regexp.MustCompile(`\{[A-Za-z_]\w*\}`)

// text replaces each {variable} of s.
func (b *builder) text(key, s string) string {
	return placeholder.ReplaceAllStringFunc(s, func(braced string) string {
		value, known := b.point.values[strings.Trim(braced, "{}")]
		if !known {
			b.fail(key, "%s is no variable of the sweep", braced)
		}
		return fmt.Sprint(value)
	})
}

// number returns an int64 or a float64. A string is an expression over the sweep.
func (b *builder) number(key string, value any) any {
	switch value := value.(type) {
	case int64, float64:
		return value
	case string:
		result, err := evaluate(b.text(key, value), b.point.values)
		if err == nil {
			return result
		}
		b.fail(key, "%q: %v", value, err)
	default:
		b.fail(key, "expected a number, or an expression in a string")
	}
	return int64(1)
}

func (b *builder) whole(key string, value any, least, most int64) int {
	number := b.number(key, value)
	n, isWhole := number.(int64)
	if !isWhole || n < least || n > most {
		b.fail(key, "%s must be a whole number from %d to %d, not %v", key[strings.LastIndexByte(key, '.')+1:], least, most, number)
		return int(least)
	}
	return int(n)
}

var errExpression = errors.New("an expression has numbers, numeric variables of the sweep, parentheses and + - * / %")

var arithmetic = regexp.MustCompile(`^[\pL\w\s.()+*/%-]{1,200}$`)

// evaluate reads text as a constant expression of Go, in which whole numbers divide as in C.
func evaluate(text string, variables map[string]any) (any, error) {
	if !arithmetic.MatchString(text) {
		return nil, errExpression
	}
	sweep := types.NewPackage("", "sweep")
	for name, value := range variables {
		switch value := value.(type) {
		case int64:
			sweep.Scope().Insert(types.NewConst(token.NoPos, sweep, name, types.Typ[types.UntypedInt], constant.MakeInt64(value)))
		case float64:
			sweep.Scope().Insert(types.NewConst(token.NoPos, sweep, name, types.Typ[types.UntypedFloat], constant.MakeFloat64(value)))
		}
	}

	result, err := types.Eval(token.NewFileSet(), sweep, token.NoPos, text)
	if mistake, ok := errors.AsType[types.Error](err); ok {
		return nil, fmt.Errorf("%s; %w", mistake.Msg, errExpression)
	}
	switch result.Type {
	case types.Typ[types.UntypedFloat]:
		x, _ := constant.Float64Val(result.Value)
		return x, nil
	case types.Typ[types.UntypedInt]:
		if n, fits := constant.Int64Val(result.Value); fits {
			return n, nil
		}
		return nil, errors.New("the result is too large")
	}
	return nil, errExpression
}
