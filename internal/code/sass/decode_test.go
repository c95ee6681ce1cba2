package sass

import (
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func encode(high, low uint64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)
}

func TestAnOpcodeThatNoListingHadIsUnknown(t *testing.T) {
	var set isa.Set = For("sm_80")
	wgmma := encode(0x000fe60008002818, 0x04400000041879f0)
	if in := set.Decode(wgmma); in != (isa.Inst{Len: Length}) || set.Name(in) != "" {
		t.Errorf("got %+v", in)
	}
	if _, known := set.Operands(nil, wgmma); known {
		t.Error("its operands are known")
	}
	if in := For("sm_90a").Decode(wgmma); in.Class != isa.AsyncMatrix {
		t.Errorf("sm_90a: got %+v", in)
	}
}

func TestCodeThatIsCutShortOrBlank(t *testing.T) {
	set := For("sm_90")
	if in := set.Decode(make([]byte, 3)); in != (isa.Inst{Len: Length}) {
		t.Errorf("cut short: got %+v", in)
	}
	if in := set.Decode(make([]byte, Length)); in.Len != 0 {
		t.Errorf("blank: got %+v", in)
	}
}

func TestOperandsOfASpill(t *testing.T) {
	got, known := For("sm_90").Operands(nil, encode(0x000fe40000100a00, 0x0000081601008387)) // @!P0 STL.64 [R1+0x8], R22
	want := []isa.Operand{
		{File: isa.Vector, Role: isa.Use, Address: true, Count: 1, Number: 1},
		{Role: isa.Use, Address: true, Value: 8},
		{File: isa.Vector, Role: isa.Use, Count: 2, Number: 22},
		{File: isa.Predicate, Role: isa.Use, Count: 1},
	}
	if diff := cmp.Diff(want, got); diff != "" || !known {
		t.Errorf("known is %v\n%s", known, diff)
	}
}

// sections returns the sections of a cubin whose names have a prefix, one after another.
func sections(tb testing.TB, cubin, prefix string) (all []byte) {
	tb.Helper()
	f, err := elf.Open(cubin)
	if err != nil {
		tb.Fatal(err)
	}
	defer f.Close()
	for _, s := range f.Sections {
		if strings.HasPrefix(s.Name, prefix) {
			data, err := s.Data()
			if err != nil {
				tb.Fatal(err)
			}
			all = append(all, data...)
		}
	}
	return all
}

func sampleCode(tb testing.TB) []byte {
	tb.Helper()
	return sections(tb, filepath.Join(testenv.Root(tb), "testdata/dialects/callees-sm_90.cubin"), ".text.")
}

func FuzzDecode(f *testing.F) {
	code := sampleCode(f)
	for offset := 0; offset < len(code); offset += 32 * Length {
		f.Add(uint8(sm90), code[offset:offset+Length])
	}
	registers := map[isa.File]int{isa.Vector: 255, isa.Scalar: 255, isa.Predicate: 15}
	f.Fuzz(func(t *testing.T, number uint8, code []byte) {
		set := &Generation{family(number) % families}
		in := set.Decode(code)
		operands, known := set.Operands(nil, code)
		unknown := in.Class == isa.Unknown
		if unknown != (set.Name(in) == "") || unknown != (in.Opcode == 0) || unknown && known {
			t.Errorf("%+v: known is %v", in, known)
		}
		for _, o := range operands {
			if o.Role == 0 || (o.File == isa.Immediate) != (o.Count == 0) || int(o.Number)+int(o.Count) > registers[o.File] {
				t.Errorf("%s has %+v", set.Name(in), o)
			}
		}
	})
}

// benchmark visits each instruction through the interface, as an analysis does.
func benchmark(b *testing.B, visit func(set isa.Set, code []byte)) {
	b.Helper()
	code, set := sampleCode(b), For("sm_90")
	for b.Loop() {
		visit(set, code)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(code)/Length), "ns/instruction")
}

func BenchmarkDecode(b *testing.B) {
	var classes [256]int
	benchmark(b, func(set isa.Set, code []byte) {
		for ; len(code) > 0; code = code[Length:] {
			classes[set.Decode(code).Class]++
		}
	})
}

func BenchmarkOperands(b *testing.B) {
	var operands []isa.Operand
	benchmark(b, func(set isa.Set, code []byte) {
		for ; len(code) > 0; code = code[Length:] {
			operands, _ = set.Operands(operands[:0], code)
		}
	})
}
