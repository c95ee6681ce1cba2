package render

import (
	"strings"

	"github.com/spillstat/spillstat/diff"
)

// This file holds what SARIF says of each kind of result. The advice for one kernel is in its result.

const (
	cureScratch = "Run `spillstat explain INPUT KERNEL` to see the lines that touch scratch, and whether they lie in a loop. " +
		"The usual cures are a `__launch_bounds__` that fits the block, fewer live values, constant indexes into arrays, and inlined callees."
	cureOccupancy = "`spillstat scan INPUT --filter KERNEL` shows under NEXT-WAVE how many registers or bytes of LDS must go."
	acceptChange  = "No list excuses a regression. To let one pass, use --threshold or --fail-on."
	acceptRule    = "To accept the kernel, copy the line at the end of the result into an ignore list, and give your reason."
)

// A ruleText describes a kind of result, and says in Markdown what to do about one.
type ruleText struct {
	description string
	help        []string // paragraphs
}

var ruleTexts = map[string]ruleText{
	string(diff.MoreInLoops):   {"A kernel makes more scratch accesses in its loops.", []string{cureScratch, acceptChange}},
	string(diff.NewSpill):      {"A kernel spills vector registers, and did not before.", []string{cureScratch, acceptChange}},
	string(diff.LostOccupancy): {"Fewer waves of a kernel fit on a SIMD.", []string{cureOccupancy, acceptChange}},
	string(diff.MoreSpills):    {"A kernel spills more registers.", []string{cureScratch, acceptChange}},
	string(diff.MoreScratch):   {"A kernel needs more scratch memory.", []string{cureScratch, acceptChange}},

	"kernel":           {"A kernel was added, removed or changed.", []string{"It is reported because `--fail-on` names such changes."}},
	"test":             {"A test's result changed.", []string{"Run the test on the base and on the change. `--fail-on` says which changes fail the diff."}},
	"timing":           {"A case's time moved by more than its noise.", []string{"Time it again on an idle GPU. `--threshold time=PERCENT%` tolerates more."}},
	"stale-entry":      {"An entry of an ignore list is of no use.", []string{"`spillstat ignore prune LIST INPUT` removes the entries that are not needed."}},
	"missing-evidence": {"Evidence is missing, so the build cannot pass.", []string{"Some kernels may not have been checked. The result says what is missing, and how to get it."}},
}

// sarifRule describes the rule of a notice.
func sarifRule(n *notice) object {
	text, known := ruleTexts[n.rule]
	if !known {
		text.description = "A kernel must meet " + n.rule + "."
		if n.card.limits(n.rule, isOfScratch) {
			text.help = append(text.help, cureScratch)
		} else if n.card.limits(n.rule, isOfOccupancy) {
			text.help = append(text.help, cureOccupancy)
		}
		text.help = append(text.help, acceptRule)
	}
	help := strings.Join(text.help, "\n\n")
	return object{
		"id": n.rule, "shortDescription": message(text.description), "fullDescription": message(text.description),
		"help": object{"text": strings.ReplaceAll(help, "`", ""), "markdown": help},
	}
}
