//go:build linux

package telemetry

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A record is what amd-smi says of one device.
type (
	record  map[string]any
	records []record
)

func queryAMD(ctx context.Context, tool string, args ...string) (records, error) {
	out, err := run(ctx, tool, append(args, "--json")...)
	answer, ok := parseAMD(out)
	switch {
	case len(answer) > 0: // one device may have failed after the others answered
		return answer, nil
	case err == nil && !ok:
		err = fmt.Errorf("%s %s: the output is not a list of devices in JSON", tool, strings.Join(args, " "))
	}
	return nil, err
}

// parseAMD reads an array of devices, the same under "gpu_data", or a lone device. Lines of
// warnings may come first.
func parseAMD(text string) (answer records, ok bool) {
	const mostTries = 100 // each may read to the end
	for tries := 0; text != "" && tries < mostTries; _, text, _ = strings.Cut(text, "\n") {
		if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
			continue
		}
		tries++
		var document any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&document) != nil {
			continue
		}
		if object, ok := document.(map[string]any); ok && object["gpu_data"] != nil {
			document = object["gpu_data"]
		}
		elements, isArray := document.([]any)
		if !isArray {
			elements = []any{document}
		}
		for _, element := range elements {
			if r, _ := element.(map[string]any); index(record(r).text("gpu")) != nil {
				answer = append(answer, r)
			}
		}
		if len(answer) > 0 || len(elements) == 0 {
			return answer, true
		}
	}
	return nil, false
}

// of returns a device's record, or nil.
func (all records) of(d *Device) record {
	i := slices.IndexFunc(all, func(r record) bool { return d.SMIIndex != nil && *index(r.text("gpu")) == *d.SMIIndex })
	if i < 0 {
		return nil
	}
	return all[i]
}

// text returns the value at a path of keys, with its unit after a space, or "".
func (r record) text(path ...string) string {
	var value any = map[string]any(r)
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	switch value := value.(type) {
	case json.Number:
		return value.String()
	case string:
		return known(strings.TrimSpace(value))
	case map[string]any:
		if figure := record(value).text("value"); figure != "" {
			return strings.TrimSpace(figure + " " + record(value).text("unit"))
		}
	}
	return ""
}
