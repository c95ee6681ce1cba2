package srcedit

import (
	"fmt"
	"slices"
	"strconv"
)

// A Project is the user's own files among those that one compilation reads.
type Project []*File

// File returns the one with a name, or nil.
func (p Project) File(fileName string) *File {
	if i := slices.IndexFunc(p, func(f *File) bool { return f.Name == fileName }); i >= 0 {
		return p[i]
	}
	return nil
}

// A declaration is one of a function, with or without a body.
type declaration struct {
	*File
	head       run // all before the parameters
	name       int // in head, of its first qualifier if it has any
	parameters int
	body       run // nil if there is none
}

// A Kernel is a kernel's definition, and its other declarations.
type Kernel struct {
	declaration
	project    Project
	prototypes []declaration
}

// Kernel finds the definition of a function that starts at a line of a file. The place may be unknown.
func (p Project) Kernel(function, fileName string, line int) (*Kernel, error) {
	var all, defined []declaration
	for _, f := range p {
		all = append(all, f.declarations(function)...)
	}
	for _, d := range all {
		if d.body != nil && d.Name == fileName && d.head[0].line <= line && line <= d.body[len(d.body)-1].line {
			defined = append(defined, d)
		}
	}
	if defined == nil {
		defined = slices.DeleteFunc(slices.Clone(all), func(d declaration) bool { return d.body == nil || !d.isGlobal() })
	}
	switch {
	case len(defined) > 1:
		return nil, fmt.Errorf("%s has several definitions, and the line table does not tell which is compiled", function)
	case len(defined) == 0 && p.File(fileName) != nil:
		return nil, fmt.Errorf("a macro seems to define the kernel, at %s:%d", fileName, line)
	case len(defined) == 0 && fileName != "":
		return nil, fmt.Errorf("the kernel is defined outside the project, at %s:%d", fileName, line)
	case len(defined) == 0:
		return nil, fmt.Errorf("no file of the project defines %s", function)
	}
	k := &Kernel{declaration: defined[0], project: p}
	for _, d := range all {
		if d.body == nil && d.isGlobal() && d.parameters == k.parameters && d.isTemplate() == k.isTemplate() && !d.isInstance() {
			k.prototypes = append(k.prototypes, d)
		}
	}
	return k, nil
}

func (d declaration) isGlobal() bool   { return d.head.has("__global__", "global") }
func (d declaration) isTemplate() bool { return d.head.has("template") }

// isInstance reports whether the declaration is an explicit instantiation.
func (d declaration) isInstance() bool {
	i := slices.IndexFunc(d.head, func(t token) bool { return t.text == "template" })
	return i >= 0 && d.head.text(i+1) != "<"
}

func (f *File) declarations(function string) (all []declaration) {
	code := run(f.code)
	for i := range code {
		if code[i].text != function {
			continue
		}
		open := i + 1
		if code.text(open) == "<" {
			open = code.after(open)
		}
		if code.text(open) != "(" {
			continue
		}
		end := code.after(open)
		for name.MatchString(code.text(end)) || code.text(end) == "(" || code.text(end) == "-" || code.text(end) == ">" {
			if end++; code[end-1].text == "(" {
				end = code.after(end - 1)
			}
		}
		start, qualified := i, i
		for start > 0 && !code[start-1:start].has(";", "{", "}") {
			start--
		}
		for qualified-2 >= start && code[qualified-1].text == "::" {
			qualified -= 2
		}
		d := declaration{File: f, head: code[start:open], name: qualified - start, parameters: len(code.arguments(open))}
		if code.text(end) == "{" {
			d.body = code[end:code.after(end)]
		}
		if d.body != nil || code.text(end) == ";" {
			all = append(all, d)
		}
	}
	return all
}

// Launches returns the places at which the project's files launch the kernel by its name.
func (k *Kernel) Launches(function string) (places []string) {
	for _, f := range k.project {
		code := run(f.code)
		for i, t := range code {
			if t.text != function {
				continue
			}
			next := i + 1
			if code.text(next) == "<" && code.text(next+1) != "<" {
				next = code.after(next)
			}
			if code.text(next) == "<" && code.text(next+1) == "<" || code[max(i-4, 0):i].has("hipLaunchKernelGGL") {
				places = append(places, f.place(t))
			}
		}
	}
	return places
}

// A definition is that of a macro or a constant.
type definition struct {
	*File
	value         run
	hasParameters bool
}

// macros returns each #define of a name.
func (p Project) macros(symbol string) (all []definition) {
	for _, f := range p {
		all = append(all, f.macros[symbol]...)
	}
	return all
}

// definitions returns those, and each "const ... NAME = VALUE;".
func (p Project) definitions(symbol string) []definition {
	all := p.macros(symbol)
	for _, f := range p {
		code := run(f.code)
		for i, t := range code {
			if t.text != symbol || code.text(i+1) != "=" || !code[max(i-4, 0):i].has("const", "constexpr") {
				continue
			}
			if n := slices.IndexFunc(code[i+2:], func(t token) bool { return t.text == ";" }); n > 0 {
				all = append(all, definition{File: f, value: code[i+2 : i+2+n]})
			}
		}
	}
	return all
}

// words takes a directive apart.
func (t token) words() run { return tokens(t.text, t, false) }

// uses returns the places that name a symbol, with its definitions, and without the #ifndef around those.
func (p Project) uses(symbol string) (places []string) {
	for _, f := range p {
		all := slices.Clone(f.code)
		for _, d := range f.directives {
			if words := d.words(); words.text(1) != "ifndef" {
				all = append(all, words...)
			}
		}
		for _, t := range all {
			if t.text == symbol {
				places = append(places, f.place(t))
			}
		}
	}
	return places
}

// number returns the value of a literal, or 0.
func (r run) number() int {
	for r.text(0) == "(" && r.after(0) == len(r) && len(r) > 2 {
		r = r[1 : len(r)-1]
	}
	if len(r) != 1 {
		return 0
	}
	digits := r[0].text
	for len(digits) > 1 && slices.Contains([]byte("uUlL"), digits[len(digits)-1]) {
		digits = digits[:len(digits)-1]
	}
	n, _ := strconv.ParseInt(digits, 0, 32)
	return int(n)
}

// literal follows an argument to the number that can be changed for it. That is the argument itself, or the
// definition of a name that has only so many other uses.
func (k *Kernel) literal(f *File, argument run, uses int) (definition, error) {
	text := f.spell(argument)
	if argument.number() > 0 {
		return definition{File: f, value: argument}, nil
	}
	if open := slices.IndexFunc(k.head, func(t token) bool { return t.text == "template" }) + 1; open > 0 && k.head.text(open) == "<" {
		for _, parameter := range k.head.arguments(open) {
			if i := slices.IndexFunc(parameter, func(t token) bool { return t.text == "=" }); i > 0 {
				parameter = parameter[:i]
			}
			if symbol := parameter[len(parameter)-1].text; text == symbol {
				return definition{}, fmt.Errorf("%s is a template argument", text)
			} else if argument.has(symbol) {
				return definition{}, fmt.Errorf("%s depends on the template argument %s", text, symbol)
			}
		}
	}
	if len(argument) > 1 {
		return definition{}, fmt.Errorf("%s is an expression", text)
	}
	found := k.project.definitions(text)
	switch {
	case len(found) == 0:
		return definition{}, fmt.Errorf("%s is a macro or constant that the project's source does not define", text)
	case len(found) > 1 || found[0].value.number() == 0:
		return definition{}, fmt.Errorf("%s is a macro or constant that is no single number", text)
	case len(k.project.uses(text)) > uses+1:
		return definition{}, fmt.Errorf("%s is a macro or constant that other code uses too", text)
	}
	return found[0], nil
}
