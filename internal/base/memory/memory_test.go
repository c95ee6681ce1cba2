package memory

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
)

func TestMakeGivesZeros(t *testing.T) {
	for _, n := range []int{0, 1, hugePage} {
		s := Make[int32](n)
		if len(s) != n || slices.ContainsFunc(s, func(v int32) bool { return v != 0 }) {
			t.Errorf("Make(%d) has %d elements, or some that are not zero", n, len(s))
		}
	}
}

func TestStringsOutliveTheirText(t *testing.T) {
	var (
		strings Strings
		all     []string
	)
	textOf := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, i*37%5000) }
	for i := range 5000 {
		text := textOf(i)
		all = append(all, strings.Copy(text))
		clear(text)
	}
	for i, got := range all {
		if got != string(textOf(i)) {
			t.Fatalf("string %d has changed", i)
		}
	}
}

func ExampleStrings() {
	var names Strings
	fmt.Println(names.Copy([]byte("saxpy")))
	// Output: saxpy
}
