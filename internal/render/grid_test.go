package render

import (
	"io"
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
		columns[1].left = gap == 1
		want := written(t, func(w io.Writer) error { return drawPage(w, columns, gap) })
		got := written(t, func(w io.Writer) error { return drawLongTable(w, columns, gap) })
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}
