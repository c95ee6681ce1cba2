package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestALongTableLooksLikeAShortOne(t *testing.T) {
	columns := []column{
		newColumn("A", []string{"1", "32..64", "?", "7"}),
		newColumn("TARGET", []string{"gfx90a:xnack-", "表", "", "sm_90"}),
		newColumn("KERNEL", []string{"k<1, 2>", "é…表", " padded ", ""}),
	}
	for _, gap := range []int{1, 2} {
		want, err := drawPage(columns, gap)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		if err := drawLongTable(&got, columns, gap); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.String()); diff != "" {
			t.Error(diff)
		}
	}
}
