package testenv

import (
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
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}
