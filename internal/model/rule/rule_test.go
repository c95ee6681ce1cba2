package rule

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("vgpr + vgpr_spill = 256")
	f.Add("dynamic_stack=false")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := Parse(text, false)
		if err != nil {
			return
		}
		again, err := Parse(strings.Replace(rule.String(), "<=", "=", 1), false)
		if err != nil || again.String() != rule.String() {
			t.Errorf("%q is %s, which reads back as %s, %v", text, rule, again, err)
		}
	})
}
