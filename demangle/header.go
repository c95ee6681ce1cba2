package demangle

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"io"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
)

const maxHeaderSize = 16 << 20

var (
	commentOrString = regexp.MustCompile(`//[^\n]*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"`)
	directive       = regexp.MustCompile(`(?m)^[ \t]*#(?:.*\\\n)*.*`)
	enumeration     = regexp.MustCompile(`\benum\b([^{};()]*)\{([^{}]*)\}\s*(\w*)`)
	enumerator      = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)\s*(?:\[\[.*?\]\]\s*)?(?:=(.*))?$`)
	integerSuffix   = regexp.MustCompile(`\b(0[xX][[:xdigit:]]+|\d+)[uUlL]+\b`)
)

// ReadHeader adds the named enumerations of a C or C++ header. Each enumerator
// loses the prefix that it shares with the others, so GGML_TYPE_Q2_K reads Q2_K.
//
// Nothing is preprocessed. A value that depends on a macro or an #if stays a
// number. A header with no enumeration is an error, which starts with name.
func (e *Enums) ReadHeader(r io.Reader, name string) error {
	data, err := files.ReadAll(textenc.Decode(r), maxHeaderSize)
	if err != nil {
		return fmt.Errorf("%s: cannot read the header: %w", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	text = directive.ReplaceAllStringFunc(commentOrString.ReplaceAllString(text, " "), markDirective)

	found := false
	for _, match := range enumeration.FindAllStringSubmatch(text, -1) {
		head, _, _ := strings.Cut(strings.ReplaceAll(match[1], "::", " "), ":")
		enum := match[3] // typedef enum { ... } name
		if words := strings.Fields(head); len(words) > 0 {
			enum = words[len(words)-1]
		}
		if enum != "" {
			e.define(enum, readEnumerators(match[2]))
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%s: the header defines no named enum", name)
	}
	return nil
}

// markDirective makes a directive an item of its own in an enumeration's body.
func markDirective(line string) string {
	switch word := strings.TrimLeft(line, "# \t"); {
	case strings.HasPrefix(word, "if"):
		return ",#if,"
	case strings.HasPrefix(word, "endif"):
		return ",#endif,"
	case strings.HasPrefix(word, "include"):
		return ",#include,"
	}
	return ""
}

func readEnumerators(body string) map[int64]string {
	var (
		all         []string
		values      = map[string]constant.Value{}
		next        = constant.MakeInt64(0)
		conditional int
	)
	for item := range strings.SplitSeq(body, ",") {
		item = strings.TrimSpace(item)
		match := enumerator.FindStringSubmatch(item)
		switch item {
		case "":
			continue
		case "#if":
			conditional++
		case "#endif":
			conditional--
		}
		if match == nil || conditional > 0 {
			next = constant.MakeUnknown()
			continue
		}
		if strings.Contains(item, "=") {
			next = evaluate(match[2], values)
		}
		all, values[match[1]] = append(all, match[1]), next
		next = constant.BinaryOp(next, token.ADD, constant.MakeInt64(1))
	}

	names, prefix := map[int64]string{}, sharedPrefix(all)
	for _, name := range all {
		if value, exact := constant.Int64Val(values[name]); exact && names[value] == "" { // of aliases, the first
			names[value] = name[len(prefix):]
		}
	}
	return names
}

// sharedPrefix returns the words that all names start with, as far as what is
// left cannot be taken for a number.
func sharedPrefix(names []string) string {
	if len(names) < 2 {
		return ""
	}
	prefix := names[0]
	for fits := false; !fits && prefix != ""; {
		prefix = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '_')+1]
		fits = true
		for _, name := range names {
			rest, ok := strings.CutPrefix(name, prefix)
			fits = fits && ok && rest != "" && (rest[0] < '0' || rest[0] > '9')
		}
	}
	return prefix
}

// evaluate computes the simple expressions that C and Go read alike: a literal or
// an earlier enumerator, negated or with one operator. Precedence differs, so more
// operators need brackets.
func evaluate(text string, values map[string]constant.Value) constant.Value {
	const longest = 200
	if len(text) > longest {
		return constant.MakeUnknown()
	}
	expr, err := parser.ParseExpr(integerSuffix.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1"))
	if err != nil {
		return constant.MakeUnknown()
	}
	return evaluateTree(expr, values)
}

func evaluateTree(expr ast.Expr, values map[string]constant.Value) constant.Value {
	switch e := expr.(type) {
	case *ast.BasicLit:
		if e.Kind == token.INT || e.Kind == token.CHAR {
			return constant.MakeFromLiteral(e.Value, e.Kind, 0)
		}
	case *ast.Ident:
		if value := values[e.Name]; value != nil {
			return value
		}
	case *ast.ParenExpr:
		return evaluateTree(e.X, values)
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.ADD {
			return constant.UnaryOp(e.Op, evaluateTree(e.X, values), 0)
		}
	case *ast.BinaryExpr:
		_, leftIsBinary := e.X.(*ast.BinaryExpr)
		_, rightIsBinary := e.Y.(*ast.BinaryExpr)
		x, y := evaluateTree(e.X, values), evaluateTree(e.Y, values)
		_, small := constant.Int64Val(x)
		shift, alsoSmall := constant.Int64Val(y)
		switch {
		case leftIsBinary || rightIsBinary || !small || !alsoSmall:
		case e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL || e.Op == token.OR:
			return constant.BinaryOp(x, e.Op, y)
		case e.Op == token.SHL && shift >= 0 && shift < 64:
			return constant.Shift(x, e.Op, uint(shift))
		}
	}
	return constant.MakeUnknown()
}
