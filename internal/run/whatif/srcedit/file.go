// Package srcedit finds a kernel's bounds, budgets and loops in C++ text, and words edits to them.
//
// It reads tokens and does not parse. Where that leaves an edit in doubt it returns an error that says
// why, and the compiler has the last word on every edit that it does return.
package srcedit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A File is a source file as one compilation sees it.
type File struct {
	Name string // to show
	Text string

	code       []token // without comments, directives, and the branches of #if that are not taken
	directives []token // one for each
	macros     map[string][]definition
}

type token struct {
	text     string
	at, line int
}

func (t token) end() int { return t.at + len(t.text) }

var (
	// lexeme matches, in this order: comments, the start of a raw string, strings, numbers, characters, names and the rest.
	lexeme = regexp.MustCompile(`^(?s://(?:\\\r?\n|[^\n])*|/\*.*?\*/|(?:u8|[uUL])?R"[^\s()\\]{0,16}\(|"(?:\\\r\n|\\.|[^"\\\n])*"|\d(?:'?[\w.])*|'(?:\\.|[^'\\\n])*'|\w+|::|.)`)
	// directive matches one to its end, which a comment or a backslash may put on a later line.
	directive   = regexp.MustCompile(`^#(?s:/\*.*?\*/|\\\r?\n|"(?:\\.|[^"\\\n])*"|//[^\r\n]*|[^\r\n])*`)
	conditional = regexp.MustCompile(`^#\s*(if|el|endif)`)
	name        = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Parse reads a file. isLive says whether the preprocessor gave any text for a line.
func Parse(fileName, text string, isLive func(line int) bool) *File {
	f := &File{Name: fileName, Text: text, macros: map[string][]definition{}}
	start := 0 // of the code since the last conditional
	endBranch := func() {
		if !slices.ContainsFunc(f.code[start:], func(t token) bool { return isLive(t.line) }) {
			f.code = f.code[:start]
		}
		start = len(f.code)
	}
	for _, t := range tokens(text, token{line: 1}, true) {
		if t.text[0] != '#' {
			f.code = append(f.code, t)
			continue
		}
		f.directives = append(f.directives, t)
		if conditional.MatchString(t.text) {
			endBranch()
		} else if words := t.words(); words.text(1) == "define" && len(words) > 2 {
			hasParameters := words.text(3) == "(" && words[3].at == words[2].end()
			f.macros[words[2].text] = append(f.macros[words[2].text], definition{f, words[3:], hasParameters})
		}
	}
	endBranch()
	return f
}

// tokens takes apart a text that begins where start does.
func tokens(text string, start token, hasDirectives bool) (all []token) {
	for at, line := 0, start.line; at < len(text); {
		word := text[at : at+1]
		if !strings.ContainsAny(word, " \t\r\n\f\v\\") {
			word = firstToken(text[at:], hasDirectives)
			if !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/*") {
				all = append(all, token{word, start.at + at, line})
			}
		}
		at += len(word)
		line += strings.Count(word, "\n")
	}
	return all
}

func firstToken(text string, hasDirectives bool) string {
	if hasDirectives && text[0] == '#' {
		return directive.FindString(text)
	}
	word := lexeme.FindString(text)
	if before, delimiter, _ := strings.Cut(word, `"`); strings.HasSuffix(before, "R") && !strings.HasPrefix(word, "/") && strings.HasSuffix(delimiter, "(") {
		closing := ")" + strings.TrimSuffix(delimiter, "(") + `"`
		if i := strings.Index(text, closing); i >= len(word) {
			return text[:i+len(closing)]
		}
	}
	return word
}

// A run is some tokens that follow each other.
type run []token

// text returns the token at i, or "" beyond either end.
func (r run) text(i int) string {
	if i < 0 || i >= len(r) {
		return ""
	}
	return r[i].text
}

func (r run) has(texts ...string) bool {
	return slices.ContainsFunc(r, func(t token) bool { return slices.Contains(texts, t.text) })
}

// after returns the index behind the bracket that closes the one at i.
func (r run) after(i int) int {
	open := r.text(i)
	closing := map[string]string{"(": ")", "{": "}", "[": "]", "<": ">"}[open]
	for depth := 0; i < len(r); i++ {
		switch r[i].text {
		case open:
			depth++
		case closing:
			depth--
		case ";":
			if open == "<" {
				return len(r)
			}
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(r)
}

// arguments returns those of the list that opens at i.
func (r run) arguments(i int) (all []run) {
	list := r[i:r.after(i)]
	for start, j := 1, 1; j < len(list); {
		switch text := list[j].text; {
		case text == "," || j == len(list)-1:
			if j > start {
				all = append(all, list[start:j])
			}
			j++
			start = j
		case slices.Contains([]string{"(", "{", "[", "<"}, text) && list.after(j) < len(list):
			j = list.after(j)
		default:
			j++
		}
	}
	return all
}

// spell returns the text of some tokens on one line.
func (f *File) spell(r run) string {
	return strings.Join(strings.Fields(f.Text[r[0].at:r[len(r)-1].end()]), " ")
}

func (f *File) place(t token) string { return fmt.Sprintf("%s:%d", f.Name, t.line) }

// An Edit replaces some bytes of a file.
type Edit struct {
	File     *File
	From, To int
	Text     string
}

func (f *File) replace(r run, text string) Edit { return Edit{f, r[0].at, r[len(r)-1].end(), text} }
func (f *File) insert(at int, text string) Edit { return Edit{f, at, at, text} }

// Apply returns the new text of each file, by its name. Of edits that overlap, it makes the first.
func Apply(edits []Edit) map[string]string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.From - b.From })
	texts, last := map[string]string{}, map[*File]Edit{}
	for _, e := range edits {
		if before, ok := last[e.File]; !ok || e.From >= before.To && e.From > before.From {
			texts[e.File.Name] += e.File.Text[before.To:e.From] + e.Text
			last[e.File] = e
		}
	}
	for f, e := range last {
		texts[f.Name] += f.Text[e.To:]
	}
	return texts
}
