package report_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

var update = flag.Bool("update", false, "write the metrics into the published schema")

// The other schemas take any metric. None is added to "required", since older reports lack it.
func TestTheSchemaListsEveryMetric(t *testing.T) {
	const path = "../docs/schema/scan.schema.json"
	var want strings.Builder
	for _, m := range metrics.All() {
		kind := `"$ref": "#/$defs/figure"`
		if m.Info().Boolean {
			kind = `"type": ["boolean", "null"]`
		}
		fmt.Fprintf(&want, "        %q: {%s},\n", m, kind)
	}
	schema := strings.ReplaceAll(testenv.ReadFile(t, path), "\r", "")
	block := regexp.MustCompile(`(?s)( +"vgpr": \{.*?\n) +"ambiguous": \{`).FindStringSubmatch(schema)[1]
	switch {
	case block == want.String():
	case !*update:
		t.Errorf("%s does not follow the table of metrics; run go test ./report -update", path)
	default:
		if err := os.WriteFile(path, []byte(strings.Replace(schema, block, want.String(), 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
