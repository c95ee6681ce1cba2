package srcedit

// This file edits the budgets of setmaxnreg.

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

var (
	budgetInString = regexp.MustCompile(`setmaxnreg\.\w+\.sync\.aligned\.u32\s+(\d+|%0)`)
	// budgetTemplate matches the templates around the instruction, as CUTLASS and ThunderKittens name them.
	budgetTemplate = regexp.MustCompile(`(?i)reg_?(de)?alloc|(in|de)crease_registers|set_?max_?n?reg|reg_(inc|dec)`)
)

// SetBudget changes the registers that setmaxnreg gives a role. It looks in the kernel's body, and then
// for a single place in the project.
func (k *Kernel) SetBudget(from, to int) ([]Edit, error) {
	edits, doubt := k.budgets(k.File, k.body, from, to)
	if edits != nil {
		return edits, nil
	}
	for _, f := range k.project {
		more, err := k.budgets(f, f.code, from, to)
		edits = append(edits, more...)
		doubt = cmp.Or(doubt, err)
	}
	switch {
	case len(edits) == 1:
		return edits, nil
	case len(edits) > 1:
		return nil, fmt.Errorf("several places outside the kernel set a budget of %d", from)
	}
	return nil, cmp.Or(doubt, fmt.Errorf("the project's source does not spell the budget of %d", from))
}

// budgets returns an edit for each place in code that sets a budget. doubt is about one that may.
func (k *Kernel) budgets(f *File, code run, from, to int) (edits []Edit, doubt error) {
	for i, t := range code {
		var operand run
		if m := budgetInString.FindStringSubmatchIndex(t.text); m != nil && t.text[m[2]:m[3]] != "%0" {
			operand = run{{t.text[m[2]:m[3]], t.at + m[2], t.line}}
		} else if m != nil {
			operand = code[i:].asmOperand()
		} else if code.text(i+1) == "<" && budgetTemplate.MatchString(t.text) && len(code.arguments(i+1)) == 1 {
			operand = code.arguments(i + 1)[0]
		}
		if operand == nil {
			continue
		}
		number, err := k.literal(f, operand, 1)
		if err != nil {
			doubt = cmp.Or(doubt, fmt.Errorf("%w, at %s", err, f.place(t)))
		} else if number.value.number() == from {
			edits = append(edits, number.replace(number.value, strconv.Itoa(to)))
		}
	}
	return edits, doubt
}

// asmOperand returns the first constant operand of the asm statement that r starts in, or nil.
func (r run) asmOperand() run {
	for i := 0; i < len(r) && r[i].text != ";"; i++ {
		if r[i].text == `"n"` && r.text(i+1) == "(" && len(r.arguments(i+1)) == 1 {
			return r.arguments(i + 1)[0]
		}
	}
	return nil
}
