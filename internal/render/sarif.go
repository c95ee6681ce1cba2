package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

// MostResults is how many results of one run GitHub accepts.
const MostResults = 25000

type object = map[string]any

func message(text string) object { return object{"text": text} }

// sarifText keeps brackets from reading as a link, and braces as a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes SARIF 2.1.0. Code scanning needs a file for every result, so one with no source gets
// the file that holds its kernel, or else input.
func (j *Judged) SARIF(w io.Writer, version, input string) error {
	notices := j.notices(finding.Warning) // GitHub would open an alert for each of the others too
	notifications := []object{}
	notify := func(level, text string) {
		notifications = append(notifications, object{"level": level, "message": message(sarifText.Replace(text))})
	}
	var missing []notice // results too, or an upload would close every alert and show none
	for _, gap := range j.Gaps {
		notify("error", gapText(gap))
		missing = append(missing, notice{level: finding.Error, kind: gate.MissingEvidence, title: "Missing evidence", text: gapText(gap)})
	}
	for _, warning := range j.Warnings {
		notify("warning", warning)
	}
	notices = append(missing, notices...)
	if len(notices) > MostResults {
		notify("warning", fmt.Sprintf("the mildest %d results were cut", len(notices)-MostResults))
		notices = notices[:MostResults]
	}

	rules, results := []object{}, []object{}
	ruleIndex := map[string]int{}
	for i, fingerprint := range fingerprints(notices) {
		n := &notices[i]
		if _, known := ruleIndex[n.kind.Name]; !known {
			ruleIndex[n.kind.Name] = len(rules)
			rules = append(rules, sarifRule(n.kind))
		}
		results = append(results, n.result(ruleIndex[n.kind.Name], fingerprint, location(n, input, j.locate)))
	}

	encoder := jsondoc.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "spillstat", "version": version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": len(j.Gaps) == 0, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

func sarifRule(kind *gate.Kind) object {
	help := strings.Join(kind.Help, "\n\n")
	return object{
		"id": kind.Name, "shortDescription": message(kind.Description), "fullDescription": message(kind.Description),
		"help": object{"text": strings.ReplaceAll(help, "`", ""), "markdown": help},
	}
}

func (n *notice) result(ruleIndex int, fingerprint string, location object) object {
	// GitHub reads only primaryLocationLineHash. upload-sarif computes that from a source line,
	// and warns of any other value. Without a source line, all the kernels of a file would share it.
	prints := object{"spillstat/v1": fingerprint}
	if _, line := splitSource(n.source); line == 0 {
		prints["primaryLocationLineHash"] = fingerprint
	}
	return object{
		"ruleId": n.kind.Name, "ruleIndex": ruleIndex,
		"level":               n.severity(),
		"message":             message(sarifText.Replace(n.heading() + ": " + strings.Join(append([]string{n.text}, n.nextSteps()...), "\n"))),
		"locations":           []object{location},
		"partialFingerprints": prints,
	}
}

func location(n *notice, input string, locate func(string) string) object {
	file, line := splitSource(n.source)
	if n.card != nil && n.card.Kernel.Origin != nil {
		input = cmp.Or(filepath.ToSlash(n.card.Kernel.Origin.Path), input)
	}
	uri := url.URL{Path: locate(cmp.Or(file, input))}
	if strings.HasPrefix(uri.Path, "/") {
		uri.Scheme = "file"
	}
	region := object{"startLine": max(line, 1)} // code scanning requires one
	l := object{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}
	if n.symbol != "" {
		l["logicalLocations"] = []object{{"kind": "function", "fullyQualifiedName": n.title, "decoratedName": n.symbol}}
	}
	return l
}

// fingerprints rest on the rule, the target and the kernel's name with its template
// arguments and variant. So one survives a change of figures, line or parameters. Notices
// that share all three are numbered in the order of their symbols and files.
func fingerprints(notices []notice) []string {
	order := make([]int, len(notices))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(strings.Compare(notices[i].symbol, notices[j].symbol), strings.Compare(notices[i].source, notices[j].source))
	})
	out, seen := make([]string, len(notices)), map[string]int{}
	for _, i := range order {
		n := &notices[i]
		key := n.kind.Name + "\x00" + n.target + "\x00" + WithVariant(cmp.Or(demangle.Short(n.symbol), n.title), n.variant)
		seen[key]++
		hash := sha256.Sum256([]byte(key))
		out[i] = fmt.Sprintf("%x:%d", hash[:16], seen[key])
	}
	return out
}
