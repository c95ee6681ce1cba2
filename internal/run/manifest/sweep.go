package manifest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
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

var errExpression = errors.New("an expression has numbers, variables, parentheses and + - * / %")

// evaluate divides whole numbers as C does.
func evaluate(text string, variables map[string]any) (any, error) {
	const maxLength = 200
	tree, err := parser.ParseExpr(text[:min(len(text), maxLength)])
	if err != nil || len(text) > maxLength {
		return nil, errExpression
	}
	value, err := fold(tree, variables)
	if err != nil {
		return nil, err
	}
	if value.Kind() == constant.Float {
		x, _ := constant.Float64Val(value)
		return x, nil
	}
	if n, fits := constant.Int64Val(value); fits {
		return n, nil
	}
	return nil, errors.New("the result is too large")
}

func fold(node ast.Expr, variables map[string]any) (constant.Value, error) {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return fold(n.X, variables)
	case *ast.BasicLit:
		if n.Kind == token.INT || n.Kind == token.FLOAT {
			return constant.MakeFromLiteral(n.Value, n.Kind, 0), nil
		}
	case *ast.Ident:
		switch value := variables[n.Name].(type) {
		case int64:
			return constant.MakeInt64(value), nil
		case float64:
			return constant.MakeFloat64(value), nil
		}
		return nil, fmt.Errorf("%s is no number of the sweep", n.Name)
	case *ast.UnaryExpr:
		return fold(&ast.BinaryExpr{X: &ast.BasicLit{Kind: token.INT, Value: "0"}, Op: n.Op, Y: n.X}, variables)
	case *ast.BinaryExpr:
		x, xErr := fold(n.X, variables)
		y, yErr := fold(n.Y, variables)
		if err := errors.Join(xErr, yErr); err != nil {
			return nil, err
		}
		return apply(x, n.Op, y)
	}
	return nil, errExpression
}

func apply(x constant.Value, op token.Token, y constant.Value) (constant.Value, error) {
	whole := x.Kind() == constant.Int && y.Kind() == constant.Int
	switch {
	case (op == token.QUO || op == token.REM) && constant.Sign(y) == 0:
		return nil, errors.New("it divides by zero")
	case op == token.QUO && whole:
		op = token.QUO_ASSIGN // which go/constant takes for whole division
	case op != token.ADD && op != token.SUB && op != token.MUL && op != token.QUO && (op != token.REM || !whole):
		return nil, errExpression
	}
	return constant.BinaryOp(x, op, y), nil
}
