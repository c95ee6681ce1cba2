// Generate writes the table of internal/code/sass from the listings of compiled code.
//
//	go run ./internal/dev/sasslist/generate -tools CUDA/bin -o internal/code/sass/table.go LIBRARY...
//
// It compiles rare.txt for each family of targets, and then reads each function of the libraries
// that has an opcode which it has not met yet. The table in the repository comes from the tools of
// CUDA 13.2 and these: cuRAND 10.4, cuBLASLt 13.3, libggml-cuda.so of llama.cpp 7880, libcudadevrt.a,
// the samples, and internal/code/testdata/shapes.hip compiled with and without -c for each family.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/spillstat/spillstat/internal/dev/sasslist"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics/nvidia"
)

func main() {
	tools := flag.String("tools", "", "the folder of ptxas and nvdisasm")
	output := flag.String("o", "table.go", "the file to write")
	flag.Parse()
	if err := generate(*tools, *output, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func generate(tools, output string, libraries []string) error {
	folder, err := os.MkdirTemp("", "sasslist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	l := &learner{nvdisasm: filepath.Join(tools, "nvdisasm"), mnemonics: map[string]bool{}}
	for _, target := range sasslist.RareTargets {
		if err := l.learnRare(filepath.Join(tools, "ptxas"), target, folder); err != nil {
			return err
		}
	}
	for _, library := range libraries {
		if _, err := os.Stat(library); err != nil {
			return err
		}
		walk.Each(func(item walk.Item) {
			if err == nil && item.Kind == walk.Cubin {
				err = l.sample(item, filepath.Join(folder, "sample.cubin"))
			}
		}).Path(library)
		if err != nil {
			return fmt.Errorf("%s: %w", library, err)
		}
	}
	l.spread()
	source, err := l.source()
	if err != nil {
		return err
	}
	return os.WriteFile(output, source, 0o600)
}

const opcodes = 1 << 12

// families holds the oldest target of each family. They are those of sass.For.
var families = [...]int{70, 80, 90, 100, 120}

func familyOf(target string) (family int) {
	for i, oldest := range families {
		if sasslist.Number(target) >= oldest {
			family = i
		}
	}
	return family
}

func opcodeOf(code []byte) int { return (int(code[0]) | int(code[1])<<8) % opcodes }

type learner struct {
	nvdisasm  string
	table     [opcodes][len(families)]string
	mnemonics map[string]bool
}

// learnRare compiles rare.txt with and without optimization, since some opcodes come only of one.
func (l *learner) learnRare(ptxas, target, folder string) error {
	for _, level := range []string{"-O3", "-O0"} {
		cubin, err := sasslist.CompileRare(ptxas, target, folder, level)
		if err != nil {
			return err
		}
		if err := l.learn(cubin, target, nil); err != nil {
			return err
		}
	}
	return nil
}

// sample learns from a cubin of a library, by way of a file.
func (l *learner) sample(item walk.Item, file string) error {
	cubin, err := nvidia.ReadCubin(item.Code, item.Code.Size())
	if err != nil || len(cubin.Kernels) == 0 || sasslist.Number(cubin.Kernels[0].Target) < families[0] {
		return err
	}
	data, err := io.ReadAll(io.NewSectionReader(item.Code, 0, item.Code.Size()))
	if err != nil {
		return err
	}
	target := cubin.Kernels[0].Target
	family := familyOf(target)
	var met [opcodes]bool
	flags, err := sasslist.Novel(data, func(code []byte) bool {
		opcode := opcodeOf(code)
		isNew := l.table[opcode][family] == "" && !met[opcode]
		met[opcode] = true
		return isNew
	})
	if flags == nil {
		return err
	}
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return err
	}
	return l.learn(file, target, flags)
}

func (l *learner) learn(cubin, target string, flags []string) error {
	var conflict error
	err := sasslist.Each(l.nvdisasm, cubin, flags, func(line *sasslist.Line) {
		mnemonic := line.Mnemonic()
		l.mnemonics[mnemonic] = true
		if tensorMMA.MatchString(mnemonic) {
			mnemonic = "UTCHMMA"
		}
		known := &l.table[opcodeOf(line.Code[:])][familyOf(target)]
		if *known != "" && *known != mnemonic {
			conflict = fmt.Errorf("%s: %v has the opcode of %s", target, line, *known)
		}
		*known = mnemonic
	})
	return errors.Join(err, conflict)
}

// spread fills the two kinds of gap that are safe to fill. NVIDIA gives old opcodes to new
// instructions, so nothing is carried on to a later family.
func (l *learner) spread() {
	// The lowest 9 bits name an arithmetic instruction, and the next 3 only say what its operands are.
	const formShift, lastArithmetic = 9, 0x113
	for opcode, row := range l.table {
		operation := opcode % (1 << formShift)
		for family, mnemonic := range row {
			for other := operation + 1<<formShift; other < opcodes && operation <= lastArithmetic; other += 1 << formShift {
				if l.table[other][family] == "" && hasForms.MatchString(mnemonic) {
					l.table[other][family] = mnemonic
				}
			}
		}
	}
	// An opcode that means the same in an older and a newer family does so between them.
	for opcode := range l.table {
		row, last := &l.table[opcode], 0
		for family, mnemonic := range row {
			if mnemonic == "" {
				continue
			}
			for between := last + 1; between < family && row[last] == mnemonic; between++ {
				row[between] = mnemonic
			}
			last = family
		}
	}
}
