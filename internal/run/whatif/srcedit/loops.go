package srcedit

// This file edits how loops are unrolled.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Whole stands for the count of a loop that is unrolled whole.
const Whole = -1

// A Loop is a for, while or do statement.
type Loop struct {
	File  *File
	Line  int
	Count int // that its pragma asks for: Whole, a number, or 0 if there is no pragma or no literal

	at     int
	pragma token // a directive, a _Pragma or a macro; empty if there is none
}

// Place returns "file:line".
func (l Loop) Place() string { return l.File.place(token{line: l.Line}) }

var (
	unrollPragma = regexp.MustCompile(`^#\s*pragma\s+(nounroll|unroll|GCC\s+unroll|clang\s+loop\s+unroll)`)
	unrollMacro  = regexp.MustCompile(`^[A-Z_]*UNROLL[A-Z_0-9]*$`)
	rolledUp     = regexp.MustCompile(`(?i)no_?unroll|disable`)
	unrollCount  = regexp.MustCompile(`(?i)unroll(?:_count)?[\s(]*(\w*)`)
)

// LoopsAround returns the loops that hold a line, the innermost first.
func (f *File) LoopsAround(line int) (loops []Loop) {
	code := run(f.code)
	for i, t := range code {
		isLoop := t.text == "for" || t.text == "do" || t.text == "while" && code.text(code.after(i+1)) != ";"
		if isLoop && t.line <= line && line <= code[code.statementEnd(i, 0)-1].line {
			l := Loop{File: f, Line: t.line, at: t.at, pragma: f.pragmaBefore(i)}
			l.Count = countOf(l.pragma.text)
			loops = append(loops, l)
		}
	}
	slices.Reverse(loops)
	return loops
}

// statementEnd returns the index behind the statement that starts at i.
func (r run) statementEnd(i, depth int) int {
	const deepest = 100
	switch text := r.text(i); {
	case i >= len(r) || depth > deepest:
		return min(i+1, len(r))
	case text == "{":
		return r.after(i)
	case text == "do":
		return r.statementEnd(r.statementEnd(i+1, depth+1), depth+1)
	case text == "if" && r.text(i+1) == "constexpr":
		i++
		fallthrough
	case text == "for" || text == "while" || text == "if" || text == "switch" || text == "_Pragma":
		end := r.statementEnd(r.after(i+1), depth+1)
		if text == "if" && r.text(end) == "else" {
			return r.statementEnd(end+1, depth+1)
		}
		return end
	case unrollMacro.MatchString(text) && r.text(i+1) != "(":
		return r.statementEnd(i+1, depth+1)
	}
	for i < len(r) && r[i].text != ";" && r[i].text != "}" {
		if i++; r[i-1].text == "(" || r[i-1].text == "{" {
			i = r.after(i - 1)
		}
	}
	return min(i+1, len(r))
}

// pragmaBefore returns what sets the unrolling of the loop at i.
func (f *File) pragmaBefore(i int) token {
	code, before := run(f.code), 0
	if i > 0 {
		before = code[i-1].end()
	}
	for _, d := range f.directives {
		if d.at >= before && d.at < code[i].at && unrollPragma.MatchString(d.text) {
			words := d.words() // a comment behind it stays
			d.text = f.Text[d.at:words[len(words)-1].end()]
			return d
		}
	}
	for _, start := range []int{i - 1, i - 4} {
		isCall := start == i-4 && code.text(start+1) == "(" && code.text(i-1) == ")"
		isPragma := code.text(start) == "_Pragma" && strings.Contains(code.text(start+2), "unroll")
		if (start == i-1 || isCall) && (isPragma || unrollMacro.MatchString(code.text(start))) {
			return token{f.Text[code[start].at:before], code[start].at, code[start].line}
		}
	}
	return token{}
}

func countOf(pragma string) int {
	m := unrollCount.FindStringSubmatch(pragma)
	switch {
	case m == nil:
		return 0
	case rolledUp.MatchString(pragma):
		return 1
	case m[1] == "" || m[1] == "full":
		return Whole
	}
	count, _ := strconv.Atoi(m[1])
	return count
}

// Pragma spells the directive for a count.
func Pragma(count int) string {
	if count == Whole {
		return "#pragma unroll"
	}
	return "#pragma unroll " + strconv.Itoa(count)
}

// Unroll gives the loop a count.
func (l Loop) Unroll(count int) Edit {
	text, pragma := l.File.Text, Pragma(count)
	from, to := l.at, l.at
	if l.pragma.text != "" {
		from, to = l.pragma.at, l.pragma.end()
	}
	lineStart := strings.LastIndexByte(text[:from], '\n') + 1
	restOfLine, _, _ := strings.Cut(text[to:], "\n")
	isFirst := strings.TrimSpace(text[lineStart:from]) == ""
	switch {
	case strings.HasPrefix(l.pragma.text, "#"), isFirst && from < to && strings.TrimSpace(restOfLine) == "":
		return Edit{l.File, from, to, pragma}
	case isFirst && from == to && strings.HasSuffix(restOfLine, "\r"):
		return l.File.insert(lineStart, pragma+"\r\n")
	case isFirst && from == to:
		return l.File.insert(lineStart, pragma+"\n")
	}
	operator := `_Pragma("` + strings.TrimPrefix(pragma, "#pragma ") + `")`
	if from == to {
		operator += " "
	}
	return Edit{l.File, from, to, operator}
}
