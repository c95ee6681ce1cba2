package patch

import (
	"strings"
	"testing"
)

func TestRemains(t *testing.T) {
	for _, test := range []struct {
		why, before, after, later string
		remains, telling          bool
	}{
		{"one of two new lines is left", "a", "a x y", "b y", true, true},
		{"only a brace is left", "a", "a x }", "a }", false, true},
		{"only a common line is left", "a ret", "a ret x ret", "a ret ret", false, true},
		{"the change was only a common line", "a ret", "ret a ret", "ret b ret", true, true},
		{"the file is gone", "a", "a x", "", false, true},
		{"a removed line is still gone", "a x", "a", "b", true, true},
		{"a removed line is back", "a x", "a", "b x", false, true},
		{"lines only moved", "a b", "b a", "c", false, false},
	} {
		lines := func(words string) []byte { return []byte(strings.ReplaceAll(words, " ", "\n")) }
		remains, telling := Remains(lines(test.before), lines(test.after), lines(test.later))
		if remains != test.remains || telling != test.telling {
			t.Errorf("%s: got %t and %t", test.why, remains, telling)
		}
	}
}
