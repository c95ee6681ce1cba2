package buildlog

import (
	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/metrics"
)

// A label says which line of a block a message is. Labels are in print order.
type label uint8

const (
	labelName label = iota
	labelSGPR
	labelVGPR
	labelAGPR
	labelScratch
	labelDynamicStack
	labelOccupancy
	labelSGPRSpill
	labelVGPRSpill
	labelLDS

	numLabels
	firstFigure = labelSGPR
)

var labels = [numLabels]struct {
	text     string
	metric   metrics.Metric
	optional bool // a whole block can lack it
}{
	labelName:         {text: "Function Name"},
	labelSGPR:         {text: "SGPRs", metric: metrics.SGPR},
	labelVGPR:         {text: "VGPRs", metric: metrics.VGPR},
	labelAGPR:         {text: "AGPRs", metric: metrics.AGPR, optional: true}, // by target
	labelScratch:      {text: "ScratchSize [bytes/lane]", metric: metrics.Scratch},
	labelDynamicStack: {text: "Dynamic Stack", metric: metrics.DynamicStack, optional: true}, // before clang 18
	labelOccupancy:    {text: "Occupancy [waves/SIMD]", metric: metrics.Occupancy},
	labelSGPRSpill:    {text: "SGPRs Spill", metric: metrics.SGPRSpill},
	labelVGPRSpill:    {text: "VGPRs Spill", metric: metrics.VGPRSpill},
	labelLDS:          {text: "LDS Size [bytes/block]", metric: metrics.LDS, optional: true}, // in device functions
}

// cutLabel finds the label that s ends with, and returns the text before it.
func cutLabel(s []byte) (head []byte, l label, ok bool) {
	const shortest = len("VGPRs")
	n := len(s)
	if n < shortest {
		return nil, 0, false
	}
	switch s[n-2] {
	case 'm':
		l = labelName
	case 'R':
		l = byRegisterKind(s[n-len("VGPRs")], labelSGPR, labelVGPR, labelAGPR)
	case 'e':
		l = labelScratch
	case 'c':
		l = labelDynamicStack
	case 'D':
		l = labelOccupancy
	case 'l':
		l = byRegisterKind(s[max(n-len("VGPRs Spill"), 0)], labelSGPRSpill, labelVGPRSpill, labelVGPRSpill)
	case 'k':
		l = labelLDS
	default:
		return nil, 0, false
	}
	head, ok = logline.CutSuffix(s, labels[l].text)
	if !ok {
		return nil, 0, false
	}
	if l == labelSGPR {
		head, _ = logline.CutSuffix(head, "Total") // clang 20 and later
	}
	// Figures are indented, so a letter makes it another word, such as NumVGPRs.
	// A name is not, and can directly follow another compiler's output.
	return head, l, l == labelName || len(head) == 0 || !logline.IsLetter(head[len(head)-1])
}

func byRegisterKind(initial byte, scalar, vector, other label) label {
	switch initial {
	case 'S':
		return scalar
	case 'V':
		return vector
	}
	return other
}
