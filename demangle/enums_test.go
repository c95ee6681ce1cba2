package demangle

import (
	"strings"
	"testing"
)

const header = `// enum not_this { A };
#define TEXT "enum nor_this { B };"
#ifdef __cplusplus
extern "C" {
#endif
    // NOTE: add new types at the end, (really)
    enum ggml_type {
        GGML_TYPE_F32  = 0,
        GGML_TYPE_F16,
        // GGML_TYPE_Q4_2 = 4, removed
        GGML_TYPE_Q2_K = 10, /* a, b */
        GGML_TYPE_Q3_K,
        GGML_TYPE_HALF = GGML_TYPE_F16,
        GGML_TYPE_MACRO = SOME_MACRO,
        GGML_TYPE_AFTER_MACRO,
        GGML_TYPE_HEX = 0x20u,
#ifdef EXTRA
        GGML_TYPE_EXTRA,
#endif
        GGML_TYPE_AFTER_IF,
    };
    void use(enum ggml_type type) { }
typedef enum { TILE_16 = 1 << 4, TILE_32 = (TILE_16 * 2), TILE_ODD = 1 << 2 + 1 } tile;
namespace n { enum class mode : std::int8_t { fast = -1, slow }; }
namespace a { enum kind { X, Y }; } namespace b { enum kind { X, Z }; }
`

func TestEnums(t *testing.T) {
	var enums Enums
	if err := enums.ReadHeader(strings.NewReader("\ufeff"+strings.ReplaceAll(header, "\n", "\r\n")), "h"); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"k<(ggml_type)10, 64, true>":                  "k<Q2_K, 64, true>",
		"k<(ggml_type)1, (ggml_type)11>":              "k<F16, Q3_K>",
		"k<(ggml_type)32, (ggml_type)33>":             "k<HEX, (ggml_type)33>",
		"k<(ggml_type)2, (ggml_type)4>":               "k<(ggml_type)2, (ggml_type)4>",
		"k<(tile)16, (tile)32, (tile)5, (tile)8>":     "k<TILE_16, TILE_32, (tile)5, (tile)8>",
		"k<(n::mode)-1, (n::mode)0>":                  "k<fast, slow>",
		"k<(a::kind)0, (a::kind)1>":                   "k<X, (a::kind)1>",
		"k<(not_this)0, (nor_this)0, (short)1>(char)": "k<(not_this)0, (nor_this)0, (short)1>(char)",
	} {
		if got := enums.apply(name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if err := enums.ReadHeader(strings.NewReader("int x;"), "h"); err == nil {
		t.Error("a header without enums is accepted")
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add(header)
	f.Fuzz(func(t *testing.T, text string) {
		var enums Enums
		_ = enums.ReadHeader(strings.NewReader(text), "h")
		if got := enums.Short("_Z1kIL9ggml_type1EEvv"); !strings.HasPrefix(got, "k<") || got == "k<>" {
			t.Errorf("got %q", got)
		}
	})
}
