package junit

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWriteReadsBack(t *testing.T) {
	want := []Test{
		{Suite: "a", Class: "c", Name: `<k> & "q"`, Device: "Some Card 9", Seconds: 0.25, Count: 1, Tier: Compiler, Evidence: []string{"launch"}, Kernels: []string{"k<1, 2>", "z"}},
		{Suite: "a", Class: "c", Name: "red", Outcome: Failed, Message: "one\ntwo ]]>", Seconds: -1, Count: 1, Tier: Logic},
		{Suite: "b", Class: "c", Name: "skip", Outcome: Skipped, Message: "no device", Seconds: -1, Count: 1},
		{Suite: "b", Class: "c", Name: "error", Outcome: Errored, Message: "crash", Flaky: true, Seconds: -1, Count: 1},
	}
	var out bytes.Buffer
	if err := Write(&out, want); err != nil {
		t.Fatal(err)
	}
	var got []Test
	notes := Read(&out, "written", func(t *Test) { got = append(got, *t) })
	if d := cmp.Diff(want, got); d != "" || notes.Gaps != nil || notes.Warnings != nil {
		t.Errorf("%+v\n%s", notes, d)
	}
}
