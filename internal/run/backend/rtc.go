//go:build linux

package backend

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/spillstat/spillstat/internal/base/binfile"
)

// An rtc is hiprtc or NVRTC, whose calls differ only in name.
type rtc struct {
	libraries []Library
	targets   []string
	headers   map[string]string // stand for those that a compiler at run time lacks
	knows     func(target string) bool
	// options returns those that go before the user's.
	options func(target string) []string

	create            func(program *uintptr, text, name string, n int32, headers, headerNames []*byte) int32
	destroy           func(program *uintptr) int32
	addName           func(program uintptr, expression string) int32
	loweredName       func(program uintptr, expression string, symbol **byte) int32
	compile           func(program uintptr, n int32, options []*byte) int32
	logSize, codeSize func(program uintptr, size *uintptr) int32
	log, code         func(program uintptr, out []byte) int32
	errorString       func(status int32) string
}

// builtinHeaders returns empty headers for those whose declarations are built in, and the
// integer types, whose 64-bit one must be what the compiler itself uses.
func builtinHeaders(int64Type string, empty ...string) map[string]string {
	var types, usings string
	for _, t := range [][2]string{{"8", "char"}, {"16", "short"}, {"32", "int"}, {"64", int64Type}, {"ptr", "long"}} {
		name, base := t[0], t[1]
		types += fmt.Sprintf("typedef signed %[2]s int%[1]s_t; typedef unsigned %[2]s uint%[1]s_t;\n", name, base)
		usings += fmt.Sprintf("using ::int%[1]s_t; using ::uint%[1]s_t;\n", name)
	}
	headers := map[string]string{"stdint.h": types, "cstdint": types + "namespace std {\n" + usings + "}\n"}
	for _, name := range empty {
		headers[name] = "\n"
	}
	return headers
}

func (c *rtc) bind(l *library, output string) error {
	prefix := l.Name
	l.bind(&c.create, prefix+"CreateProgram")
	l.bind(&c.destroy, prefix+"DestroyProgram")
	l.bind(&c.addName, prefix+"AddNameExpression")
	l.bind(&c.loweredName, prefix+"GetLoweredName")
	l.bind(&c.compile, prefix+"CompileProgram")
	l.bind(&c.logSize, prefix+"GetProgramLogSize")
	l.bind(&c.log, prefix+"GetProgramLog")
	l.bind(&c.codeSize, prefix+"Get"+output+"Size")
	l.bind(&c.code, prefix+"Get"+output)
	l.bind(&c.errorString, prefix+"GetErrorString")
	return l.check()
}

func (c *rtc) failure(what string, status int32) error {
	return fmt.Errorf("%s cannot %s: %s (%d)", c.libraries[0].Name, what, c.errorString(status), status)
}

// An output is the result of one compilation.
type output struct {
	image   []byte
	log     string
	lowered string // the symbol of the name expression
}

func (c *rtc) run(src Source, options []string, expression string) (*output, error) {
	const invalidOption, compilation = 5, 6
	var (
		pins     runtime.Pinner
		program  uintptr
		contents []string
	)
	defer pins.Unpin()
	names := slices.Sorted(maps.Keys(c.headers))
	for _, name := range names {
		contents = append(contents, c.headers[name])
	}
	if status := c.create(&program, src.Text, src.Path, int32(len(names)), cStrings(&pins, contents), cStrings(&pins, names)); status != 0 {
		return nil, c.failure("create a program", status)
	}
	defer c.destroy(&program)
	if expression != "" {
		if status := c.addName(program, expression); status != 0 {
			return nil, c.failure("look for "+expression, status)
		}
	}

	status := c.compile(program, int32(len(options)), cStrings(&pins, options))
	log, _ := fetch(program, c.logSize, c.log) // the status still tells
	out := &output{log: strings.TrimSpace(binfile.CString(log))}
	if status == invalidOption || status == compilation {
		return nil, &CompileError{Log: cmp.Or(out.log, c.errorString(status))}
	} else if status != 0 {
		return nil, fmt.Errorf("%w\n%s", c.failure("compile", status), out.log)
	}
	out.image, status = fetch(program, c.codeSize, c.code)
	if status != 0 {
		return nil, c.failure("hand over the code", status)
	}
	if symbol := (*byte)(nil); expression != "" && c.loweredName(program, expression, &symbol) == 0 {
		out.lowered = unix.BytePtrToString(symbol)
	}
	return out, nil
}

func fetch(program uintptr, getSize func(uintptr, *uintptr) int32, get func(uintptr, []byte) int32) ([]byte, int32) {
	var size uintptr
	if status := getSize(program, &size); status != 0 || size == 0 {
		return nil, status
	}
	data := make([]byte, size+1) // whether or not the size counts a NUL
	return data[:size], get(program, data)
}

func cStrings(pins *runtime.Pinner, texts []string) (pointers []*byte) {
	for _, text := range texts {
		p := &terminated([]byte(text))[0]
		pins.Pin(p)
		pointers = append(pointers, p)
	}
	return pointers
}
