package sasslist

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed rare.txt
var rare string

// RareTargets has a target of each family of encodings that ptxas 13 compiles for.
var RareTargets = []string{"sm_75", "sm_80", "sm_89", "sm_90a", "sm_100a", "sm_110a", "sm_120a"}

var (
	choice       = regexp.MustCompile(`<([^<>]*)>`)
	registerList = regexp.MustCompile(`([rl])(\d+)\.\.(\d+)`)
	variable     = regexp.MustCompile(`\b[rlhp]\d+\b`)
)

// CompileRare compiles the instructions of rare.txt to a cubin in a folder, and returns its path.
func CompileRare(ptxas, target, folder string, flags ...string) (string, error) {
	source, cubin := filepath.Join(folder, target+".ptx"), filepath.Join(folder, target+".cubin")
	if err := os.WriteFile(source, []byte(rarePTX(target)), 0o600); err != nil {
		return "", err
	}
	if log, err := exec.Command(ptxas, append(flags, "-arch", target, "-o", cubin, source)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", ptxas, err, log)
	}
	return cubin, nil
}

// rarePTX makes a kernel of each line that the target has.
func rarePTX(target string) string {
	const start = `.entry k%d(.param .b64 a, .param .b64 b, .param .b64 c, .param .b32 d, .param .b32 e, .param .b32 f, .param .b32 g) .maxnreg 168 {
.reg .b32 r<64>, u<4>, t; .reg .b64 l<16>, w<2>, at; .reg .b16 h<4>; .reg .pred p<4>; .reg .b128 q;
ld.param.b64 w0, [b]; ld.param.b64 w1, [c]; ld.param.b32 u0, [d]; ld.param.b32 u1, [e]; ld.param.b32 u2, [f]; ld.param.b32 u3, [g];
ld.param.b64 at, [a]; mov.u32 t, %%tid.x; mad.wide.u32 at, t, 8, at;
`
	var ptx strings.Builder
	fmt.Fprintf(&ptx, ".version 9.0\n.target %s\n.address_size 64\n", target)
	number := Number(target)
	for i, line := range strings.Split(rare, "\n") {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || fields[0] == "#" || number < Number(fields[0]) || number > Number(fields[1]) {
			continue
		}
		fmt.Fprintf(&ptx, start, i+1)
		for _, statements := range choices(registerList.ReplaceAllStringFunc(fields[2], spellOut)) {
			writeKept(&ptx, strings.ReplaceAll(statements, "!", "|"))
		}
		ptx.WriteString("}\n")
	}
	return ptx.String()
}

// writeKept writes statements between loads and stores of their registers, so that ptxas keeps them.
func writeKept(ptx *strings.Builder, statements string) {
	registers := slices.Compact(slices.Sorted(slices.Values(variable.FindAllString(statements, -1))))
	sizes := map[byte]int{'h': 16, 'r': 32, 'l': 64}
	var stores strings.Builder
	for _, r := range registers {
		if r[0] == 'p' {
			fmt.Fprintf(ptx, "ld.volatile.global.b32 t, [at]; setp.ne.u32 %s, t, 0;\n", r)
			fmt.Fprintf(&stores, "@%s st.volatile.global.b32 [at], t;\n", r)
			continue
		}
		fmt.Fprintf(ptx, "ld.volatile.global.b%d %s, [at];\n", sizes[r[0]], r)
		fmt.Fprintf(&stores, "st.volatile.global.b%d [at], %s;\n", sizes[r[0]], r)
	}
	fmt.Fprintf(ptx, "%s\n%s", statements, &stores)
}

func choices(text string) (all []string) {
	m := choice.FindStringSubmatchIndex(text)
	if m == nil {
		return []string{text}
	}
	for one := range strings.SplitSeq(text[m[2]:m[3]], "|") {
		all = append(all, choices(text[:m[0]]+one+text[m[1]:])...)
	}
	return all
}

func spellOut(list string) string {
	m := registerList.FindStringSubmatch(list)
	var names []string
	for i := Number(m[2]); i <= Number(m[3]); i++ {
		names = append(names, m[1]+strconv.Itoa(i))
	}
	return strings.Join(names, ", ")
}

// Number returns the number in the name of a target or a register, or 0 if there is none.
func Number(name string) int {
	number, _ := strconv.Atoi(strings.TrimFunc(name, func(r rune) bool { return r < '0' || r > '9' }))
	return number
}
