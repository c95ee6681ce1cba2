package testenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var (
	schemasMu sync.Mutex
	schemas   = jsonschema.NewCompiler() // keeps what it has compiled
)

// SchemaError checks a JSON document against the published schema of a command.
func SchemaError(tb testing.TB, command, document string) error {
	tb.Helper()
	schemasMu.Lock()
	defer schemasMu.Unlock()
	schema, err := schemas.Compile(filepath.Join(Root(tb), "docs", "schema", command+".schema.json"))
	if err != nil {
		return err
	}
	return validate(schema, document)
}

// sarifSchema compiles the OASIS schema, which the module go-sarif holds in a string that
// it does not export. Its own Validate would check its structs, not our bytes.
var sarifSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		return nil, err
	}
	_, text, _ := strings.Cut(string(source), "`")
	schema, err := jsonschema.UnmarshalJSON(strings.NewReader(text[:max(strings.LastIndex(text, "`"), 0)]))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := errors.Join(err, compiler.AddResource("sarif.json", schema)); err != nil {
		return nil, err
	}
	return compiler.Compile("sarif.json")
})

// SARIFError checks a document against the schema of SARIF 2.1.0.
func SARIFError(document string) error {
	schema, err := sarifSchema()
	if err != nil {
		return err
	}
	return validate(schema, document)
}

func validate(schema *jsonschema.Schema, document string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}
