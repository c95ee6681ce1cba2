package mix

import (
	"fmt"
	"strconv"
	"strings"
)

// A report stores a kernel's mix as its two digests and then its regions, with semicolons between:
//
//	5f0c11aa9d2e7b40;f0 12 Sg4=1;l1 45 m=4 Lg16=2 Ls4p=1
//
// A region is "l" for a loop or "f" for the rest of a function, its depth, its instructions, and
// then each count. The letters are stored, so they never change.
const (
	workLetters  = "maqdcoLCSAvbwxyz?"
	spaceLetters = " gspkft"
)

// String returns the mix as a report stores it.
func (k *Kernel) String() string {
	out := fmt.Appendf(make([]byte, 0, 256), "%08x%08x", k.Order, k.Opcodes)
	for _, r := range k.Regions {
		form := ";f"
		if r.IsLoop {
			form = ";l"
		}
		out = appendNumber(out, form, r.Depth)
		out = appendNumber(out, " ", r.Instructions)
		for _, c := range r.Counts {
			out = append(out, ' ', workLetters[c.Work])
			if c.Space != NoSpace {
				out = appendNumber(out, spaceLetters[c.Space:][:1], int(c.Width))
			}
			if c.Paired {
				out = append(out, 'p')
			}
			out = appendNumber(out, "=", c.N)
		}
	}
	return string(out)
}

func appendNumber(out []byte, before string, n int) []byte {
	return strconv.AppendInt(append(out, before...), int64(n), 10)
}

// Parse undoes [Kernel.String].
func Parse(text string) (*Kernel, error) {
	head, regions, _ := strings.Cut(text, ";")
	digests, err := strconv.ParseUint(head, 16, 64)
	if err != nil || !strings.HasPrefix(regions, "f") {
		return nil, fmt.Errorf("the mix %.40q does not start with its digests and the kernel's code", text)
	}
	k := &Kernel{Order: uint32(digests >> 32), Opcodes: uint32(digests)}
	for text := range strings.SplitSeq(regions, ";") {
		region, ok := parseRegion(strings.Split(text, " "))
		if !ok {
			return nil, fmt.Errorf("the mix has a damaged part, %.40q", text)
		}
		k.Regions = append(k.Regions, region)
	}
	return k, nil
}

func parseRegion(words []string) (r Region, ok bool) {
	if len(words) < 2 || strings.IndexAny(words[0], "fl") != 0 {
		return r, false
	}
	depth, depthErr := strconv.ParseUint(words[0][1:], 10, 30)
	instructions, err := strconv.ParseUint(words[1], 10, 30)
	r = Region{Mix: Mix{Instructions: int(instructions)}, Depth: int(depth), IsLoop: words[0][0] == 'l'}
	for _, word := range words[2:] {
		name, number, _ := strings.Cut(word, "=")
		kind, isKind := parseKind(name)
		n, err := strconv.ParseUint(number, 10, 30)
		if !isKind || err != nil {
			return r, false
		}
		r.Note(kind, int(n))
	}
	return r, depthErr == nil && err == nil
}

func parseKind(name string) (k Kind, ok bool) {
	if name == "" {
		return k, false
	}
	work := strings.IndexByte(workLetters, name[0])
	k.Work = Work(work)
	if len(name) == 1 {
		return k, work >= 0
	}
	space := strings.IndexByte(spaceLetters, name[1])
	digits, paired := strings.CutSuffix(name[2:], "p")
	width, err := strconv.ParseUint(digits, 10, 8)
	k.Space, k.Width, k.Paired = Space(space), uint8(width), paired
	return k, work >= 0 && space > 0 && err == nil
}
