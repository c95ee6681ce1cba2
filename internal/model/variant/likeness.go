package variant

import "strings"

// Likeness is higher the more two configurations have in common. Each field counts 1 if it is
// equal, and otherwise the share of its items that both have in the same order.
func Likeness(a, b string) (sum float64) {
	others := map[string]string{}
	for field := range strings.FieldsSeq(b) {
		key, value, _ := strings.Cut(field, "=")
		others[key] = value
	}
	for field := range strings.FieldsSeq(a) {
		key, value, _ := strings.Cut(field, "=")
		ours, theirs := items(value), items(others[key])
		sum += float64(inCommon(ours, theirs)) / float64(max(len(ours), len(theirs), 1))
	}
	return sum
}

// items splits a list of block sizes or types. It leaves out how often a type repeats.
func items(value string) []string {
	const most = 32 // which bounds the work on a stored report's text
	all := strings.FieldsFunc(value, func(r rune) bool { return r == 'x' || r == ',' })
	all = all[:min(len(all), most)]
	for i := range all {
		all[i], _, _ = strings.Cut(all[i], "(")
	}
	return all
}

// inCommon returns the length of the longest sequence that both lists hold.
func inCommon(a, b []string) int {
	lengths := make([]int, len(b)+1)
	for _, item := range a {
		diagonal := 0
		for j, other := range b {
			above := lengths[j+1]
			lengths[j+1] = max(above, lengths[j])
			if item == other {
				lengths[j+1] = diagonal + 1
			}
			diagonal = above
		}
	}
	return lengths[len(b)]
}
