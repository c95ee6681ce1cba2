package code

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/code/asm"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// A specimen is a sample that tests damage.
type specimen struct {
	data    []byte
	kernels []metrics.Kernel
	*machineCode
}

func specimenOf(tb testing.TB, name string) specimen {
	tb.Helper()
	s := specimen{data: []byte(testenv.Sample(tb, name))}
	walk.Each(func(item walk.Item) { s.kernels = kernelsOf(tb, item) }).Section(section(s.data), name)
	var err error
	s.machineCode, err = openMachineCode(section(s.data), s.kernels[0].Target)
	must(tb, err)
	return s
}

// codeOf returns a function's bytes within data.
func (s specimen) codeOf(name string) []byte {
	f := &s.symbols[s.byName[name]]
	return s.data[s.Sections[f.Section].Offset+f.Address-s.Base(f.Section):][:f.Size]
}

func (s specimen) bytesOf(section *elf.Section) []byte {
	return s.data[section.Offset:][:section.FileSize]
}

// examine does all that can be done with a file, and returns the kernel filter and the first error.
func examine(tb testing.TB, data []byte, kernels []metrics.Kernel) (filter metrics.Kernel, first error) {
	tb.Helper()
	kernels = append([]metrics.Kernel{}, kernels...)
	o, first := measure(section(data), kernels, metrics.DecodeDigests)
	for i := range kernels {
		all, most := kernels[i].Bounds(metrics.ScratchOps)
		if inLoops, _ := kernels[i].Bounds(metrics.LoopScratchOps); inLoops > all || all > most {
			tb.Errorf("impossible figures: %s", testenv.Describe(&kernels[i]))
		}
		if kernels[i].Name == "filter" {
			filter = kernels[i]
		}
		if o == nil || o.source == nil {
			continue
		}
		if _, err := o.profile(&kernels[i]); first == nil {
			first = err
		}
	}
	return filter, first
}

func TestDamageIsAnErrorAndNeverAnExactFigure(t *testing.T) {
	fill := func(code []byte, pattern ...byte) { copy(code, bytes.Repeat(pattern, len(code))) }
	for _, c := range []struct {
		sample, want string
		damage       func(code []byte)
	}{
		{"code/loops.co", "unknown encoding", func(code []byte) { fill(code[400:800], 0xff) }},
		{"code/loops.co", "has no end", func(code []byte) { fill(code, 0) }},
		{"code/loops.co", "leads to no instruction", func(code []byte) { fill(code[400:800], 0xff, 0x7f, 0x82, 0xbf) }},
		{"code/loops.co", "cut short", func(code []byte) { fill(code[len(code)-4:], 0, 0, 0, 0xdc) }},
		{"code/loops.cubin", "unknown encoding", func(code []byte) { fill(code[400:800], 0xff) }},
		{"code/loops.cubin", "unknown encoding", func(code []byte) { fill(code, 0) }},
		{"code/loops.cubin", "leads to no instruction", func(code []byte) { copy(code[400:], []byte{0x47, 0x79, 0, 0, 0, 0x70, 0, 0}) }},
	} {
		s := specimenOf(t, c.sample)
		c.damage(s.codeOf("filter"))
		filter, err := examine(t, s.data, s.kernels)
		if err == nil || !strings.Contains(err.Error(), "the code of filter is damaged") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got the error %v, want %q", c.sample, err, c.want)
		}
		if _, exact := filter.Get(metrics.LoopScratchOps); exact || filter.Digest() != "" {
			t.Errorf("%s, %s: %s", c.sample, c.want, testenv.Describe(&filter))
		}
	}
}

func TestWhatCannotBeDecodedIsUnknownAndNoDamage(t *testing.T) {
	dropSections := func(s specimen, _ *metrics.Kernel) {
		const tableOffset, count = 40, 60 // in the ELF header
		clear(s.data[tableOffset:][:8])
		clear(s.data[count:][:4])
	}
	for name, change := range map[string]func(s specimen, k *metrics.Kernel){
		"an unknown target": func(_ specimen, k *metrics.Kernel) { k.Target = "gfx1250" },
		"no symbol":         func(_ specimen, k *metrics.Kernel) { k.Name += "2" },
		"no sections":       dropSections,
	} {
		s := specimenOf(t, "code/loops.co")
		for i := range s.kernels {
			change(s, &s.kernels[i])
		}
		if _, err := measure(section(s.data), s.kernels, metrics.DecodeFigures); err != nil {
			t.Errorf("%s: got the error %v", name, err)
		}
		for _, k := range s.kernels {
			if ops, known := k.Get(metrics.ScratchOps); known == k.MayUseScratch() || ops > 0 {
				t.Errorf("%s: %s", name, testenv.Describe(&k))
			}
		}
	}
}

func TestADamagedLineTableLeavesTheFigures(t *testing.T) {
	for _, name := range []string{"code/loops.co", "code/loops.cubin"} {
		s := specimenOf(t, name)
		copy(s.bytesOf(s.Section(".debug_line")), bytes.Repeat([]byte{0x7f}, 16))
		filter, err := examine(t, s.data, s.kernels)
		if inLoops, _ := filter.Get(metrics.LoopScratchOps); inLoops <= 0 || err == nil || !strings.Contains(err.Error(), "the line table is damaged") {
			t.Errorf("%s: %v: %s", name, err, testenv.Describe(&filter))
		}
	}
}

// debug/dwarf would allocate for each count, and no guard survives that.
func TestHugeNumbersAnywhereInALineTablesHeader(t *testing.T) {
	for _, name := range []string{"code/loops.co", "code/loops.cubin"} {
		s := specimenOf(t, name)
		header := s.bytesOf(s.Section(".debug_line"))[:72]
		whole, refused := bytes.Clone(header), 0
		for offset := range len(header) - 6 {
			copy(header, whole)
			copy(header[offset:], []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
			m, err := openMachineCode(section(s.data), s.kernels[0].Target)
			must(t, err)
			if _, err := m.lines(nil); err != nil {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("%s: no damage was noticed", name)
		}
	}
}

// damaged returns a copy of the specimen with edits, each of three bytes: two choose a place in one
// of its sections, or in their headers.
func (s specimen) damaged(part uint8, edits []byte) []byte {
	s.data = bytes.Clone(s.data)
	place := s.data[len(s.data)-64*len(s.Sections):]
	if section := s.Sections[int(part)%len(s.Sections)]; section.FileSize > 0 && section.Type != elf.SHT_NOBITS {
		place = s.bytesOf(section)
	}
	for ; len(edits) >= 3; edits = edits[3:] {
		place[(int(edits[0])<<8|int(edits[1]))%len(place)] = edits[2]
	}
	return s.data
}

func FuzzBinaries(f *testing.F) {
	specimens := []specimen{specimenOf(f, "code/loops.co"), specimenOf(f, "code/loops.cubin"), specimenOf(f, "code/gfx908.co"), specimenOf(f, "nvidia/linked.cubin")}
	random := rand.NewChaCha8([32]byte{})
	for i := range 160 {
		edits := make([]byte, 3<<(i%5))
		_, _ = random.Read(edits) // it never fails
		f.Add(uint8(i), uint8(i/len(specimens)), edits)
	}
	f.Fuzz(func(t *testing.T, which, part uint8, edits []byte) {
		s := specimens[int(which)%len(specimens)]
		_, _ = examine(t, s.damaged(part, edits), s.kernels) // any error will do
	})
}

func FuzzAssembly(f *testing.F) {
	plain, err := gzip.NewReader(strings.NewReader(testenv.Sample(f, "code/gfx908.s.gz")))
	must(f, err)
	text, err := io.ReadAll(plain)
	must(f, err)
	_, body, _ := strings.Cut(string(text), ".type\tpipeline,")
	f.Add(".type\tpipeline," + body[:3000])
	f.Add(".type k,@function\nk:\n.L1:\ns_add_u32 s4, s4, k@rel32@lo+4\ns_swappc_b64 s[30:31], s[4:5]\nscratch_load_b32 v0, v1, off\ns_branch .L1\n.amdhsa_kernel k")
	f.Fuzz(func(t *testing.T, text string) {
		var r asm.Reader
		_, _ = io.WriteString(&r, ".amdgcn_target\n"+text+"\n.end_amdgpu_metadata") // it never fails
		kernels := []metrics.Kernel{{Name: "k"}, {Name: "pipeline"}}
		objects, _ := MeasureAssembly(&r, kernels, metrics.DecodeDigests) // a profile meets any error again
		for i, o := range objects {
			p, err := o.profile(&kernels[i])
			if (p == nil) == (err == nil) {
				t.Errorf("got the profile %v and the error %v", p, err)
			}
		}
	})
}
