package mix

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = "5f0c11aa9d2e7b40;f0 12 Sg4=1;l1 45 m=4 Lg16=2 Ls4p=1;l2 7 d=2;f1 30 Lf8=1"

func ExampleKernel_Whole() {
	k, _ := Parse(sample)
	loop := k.Whole(1)
	fmt.Println(loop.Instructions, loop.Count(Kind.IsFP64), loop.Bytes(Is(Load)))
	// Output: 52 2 40
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, "", "1;f", "1;f0 1 L=1", "1;f0 1 Lg=1", "1;f0 1 =", "1;f0 1;x1 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		k, err := Parse(text)
		if err != nil {
			if text == sample {
				t.Fatal(err)
			}
			return
		}
		again, err := Parse(k.String())
		if diff := cmp.Diff(k, again); err == nil && diff != "" || text == sample && k.String() != text {
			t.Errorf("%q is written as %q:\n%s", text, k, diff)
		}
	})
}
