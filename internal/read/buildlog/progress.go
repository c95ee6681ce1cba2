package buildlog

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
)

// This file finds builds that ended early, whatever ended them, by their progress.
//
//	[12/40] Building HIP object k.hip.o    Ninja
//	[28/4/12] Building HIP object k.hip.o  Ninja, where NINJA_STATUS adds the running steps
//	[ 30%] Building HIP object k.hip.o     CMake's Makefiles
//	[1,204 / 4,573] Compiling k.cu; 3s     Bazel
//
// Other programs count too, so only a count with a step that compiles must reach its total.

var (
	// A step compiles if it says so, names an object file, or is a word and a source file. Bazel
	// gives only the number of its steps if several are running.
	compileStep = regexp.MustCompile(`^(Building \w+ object|Compiling) |^\d+ actions\b|\.(o|obj|cubin|hsaco)(["' ]|$)|^\w+ \S+\.(cu|hip|cc|cpp)$`)
	// Docker counts too, and prints its steps in any order.
	dockerStep = regexp.MustCompile(`^(FROM|RUN|COPY|ADD|WORKDIR) `)
	ninjaExtra = regexp.MustCompile(`^[ \d.:%/?]+(sec|s)?`)
	bazelEnd   = regexp.MustCompile(`INFO: (Build completed|Elapsed time)`)
)

type tool uint8

const (
	ninja tool = iota
	ninjaWithThree
	cmake
	bazel
)

// A count is the progress of one build.
type count struct {
	tool        tool
	done, total int
	compiles    bool
	line        int
	text        []byte
}

// mostCounts bounds the builds that can be under way at once.
const mostCounts = 64

type progressReader struct {
	*dialect.Findings
	open []count // short of their totals, the latest last
}

func newProgressReader(f *dialect.Findings) dialect.Reader { return &progressReader{Findings: f} }

func (r *progressReader) Take(line dialect.Line) bool {
	if now, step, ok := lastCount(line.Text); ok {
		r.advance(now, step, line)
	} else if slices.ContainsFunc(r.open, isBazel) && bazelEnd.Match(line.Text) {
		r.open = slices.DeleteFunc(r.open, isBazel) // it prints its count only now and then
	}
	return true
}

func isBazel(c count) bool { return c.tool == bazel }

func (r *progressReader) advance(now count, step []byte, line dialect.Line) {
	if i := r.buildOf(now); i >= 0 {
		now.compiles, now.text = r.open[i].compiles, r.open[i].text
		r.open = slices.Delete(r.open, i, i+1)
	}
	if now.done >= now.total || now.tool <= ninjaWithThree && now.done == now.total-1 && mayTakeTerminal(step) {
		return
	}
	now.compiles = now.compiles || compileStep.Match(step)
	now.line, now.text = line.Number, append(now.text[:0], line.Text...)
	if len(r.open) == mostCounts {
		r.report(r.open[0])
		r.open = slices.Delete(r.open, 0, 1)
	}
	r.open = append(r.open, now)
}

// mayTakeTerminal reports whether a step may be one that Ninja gives the terminal to, as it does
// for installing. It prints the count before such a step, and not after.
func mayTakeTerminal(step []byte) bool {
	return !logline.HasPrefix(step, "Linking ") && !logline.HasPrefix(step, "Generating ") && !compileStep.Match(step)
}

// buildOf returns the open build that now continues, or -1. Ninja's total changes as it
// learns what is out of date, and one Ninja can run inside another.
func (r *progressReader) buildOf(now count) int {
	found := -1
	for i, c := range slices.Backward(r.open) {
		switch {
		case c.tool != now.tool:
		case c.total == now.total || now.tool == bazel || now.tool == ninjaWithThree:
			return i
		case found < 0 && now.done > 1 && now.done >= c.done:
			found = i
		}
	}
	return found
}

func (r *progressReader) report(c count) {
	if c.compiles {
		r.Gaps.Quote(dialect.Unfinished, c.line, c.text)
		r.Compiles = true
	}
}

func (r *progressReader) Finish() {
	for _, c := range r.open {
		r.report(c)
	}
}

// lastCount returns the last count near the start of line, and the step that follows it.
// Those before it are of programs that pass the build's output on.
func lastCount(line []byte) (last count, step []byte, ok bool) {
	const longestPrefix = 200
	head := line[:min(len(line), longestPrefix)]
	for at := 0; ; {
		i := bytes.IndexByte(head[at:], '[')
		if i < 0 {
			return last, step, ok
		}
		before := line[:at+i]
		at += i + 1
		c, rest, isCount := parseCount(line[at:])
		startsWord := len(before) == 0 || !logline.IsLetter(before[len(before)-1])
		if isCount && startsWord && !isDockerStep(rest) && !logline.IsQuoted(logline.TrimPrefixes(before)) {
			last, step, ok = c, rest, true
		}
	}
}

func isDockerStep(step []byte) bool {
	return len(step) > 1 && step[1] < 'a' && dockerStep.Match(step) // the first test spares most lines the pattern
}

// parseCount reads what follows a bracket.
func parseCount(s []byte) (c count, step []byte, ok bool) {
	c.done, s, ok = cutNumber(bytes.TrimLeft(s, " "))
	if ok && logline.HasPrefix(s, "% ") { // NINJA_STATUS can put a percentage before the count
		c.done, s, ok = cutNumber(bytes.TrimLeft(s[1:], " "))
	}
	switch {
	case !ok:
	case logline.HasPrefix(s, "%"):
		c.tool, c.total, s = cmake, 100, s[1:]
	case logline.HasPrefix(s, "/"):
		c.tool = ninja
		c.total, s, ok = cutNumber(s[1:])
		if ok && logline.HasPrefix(s, "/") {
			var third int
			third, s, ok = cutNumber(s[1:])
			ok = ok && !isDate(c.done, c.total, third)
			c = countOfThree(c.done, c.total, third)
		}
		if logline.HasPrefix(s, " ") { // and a rate or a time after it
			s = s[len(ninjaExtra.Find(s)):]
		}
	case logline.HasPrefix(s, " / "):
		c.tool = bazel
		c.total, s, ok = cutNumber(s[len(" / "):])
	default:
		ok = false
	}
	step, isClosed := bytes.CutPrefix(s, []byte("] "))
	return c, step, ok && isClosed
}

// countOfThree takes three of Ninja's numbers, whose order is the user's choice. Either the first
// counts down the steps that are left, or one is the total. At the end only one step is running.
func countOfThree(first, second, third int) count {
	numbers := []int{first, second, third}
	slices.Sort(numbers)
	c := count{tool: ninjaWithThree, done: numbers[1], total: numbers[2]}
	switch {
	case first == 0 && second <= 1:
		c.done = c.total
	case numbers[0] > 1 || first == 0:
		c.done = numbers[0]
	}
	return c
}

// isDate reports whether three numbers are more likely a logger's date, in any order.
func isDate(numbers ...int) bool {
	slices.Sort(numbers)
	return numbers[0] >= 1 && numbers[0] <= 12 && numbers[1] <= 31 && numbers[2]/100 == 20
}

// cutNumber reads the number that s starts with, which may have commas.
func cutNumber(s []byte) (n int, rest []byte, ok bool) {
	const longest = len("100,000,000")
	size := 0
	for size < min(len(s), longest) && (logline.IsDigit(s[size]) || size > 0 && s[size] == ',') {
		if s[size] != ',' {
			n = n*10 + int(s[size]-'0')
		}
		size++
	}
	return n, s[size:], size > 0
}
