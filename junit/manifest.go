package junit

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"unique"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
)

//go:embed plugin/spillstat_relevance.py
var plugin string

// PluginFile is the name under which pytest finds the plugin with -p spillstat_relevance.
const PluginFile = "spillstat_relevance.py"

// Plugin returns the source of the pytest plugin that writes a [Manifest].
func Plugin() string { return plugin }

// A Manifest says what each test reached. A nil one is empty.
type Manifest struct {
	entries map[string]manifestEntry // by class, a tab, and name
	// Problems are hooks that could not be installed, or an interrupt. With any,
	// evidence may be missing.
	Problems []string
}

type manifestEntry struct {
	Tier     Tier
	Evidence evidenceList
}

// An evidenceList is stored once, however many tests have it.
type evidenceList struct{ joined unique.Handle[string] }

const evidenceSeparator = "\x00"

func newEvidenceList(evidence []string) (l evidenceList) {
	if len(evidence) > 0 {
		l.joined = unique.Make(strings.Join(evidence, evidenceSeparator))
	}
	return l
}

func (l *evidenceList) all() []string {
	if *l == (evidenceList{}) {
		return nil
	}
	return strings.Split(l.joined.Value(), evidenceSeparator)
}

// UnmarshalJSON is lenient: evidence is for people, and never a reason to refuse a manifest.
func (l *evidenceList) UnmarshalJSON(data []byte) error {
	var items []any
	_ = json.Unmarshal(data, &items) // anything but a list is no evidence
	var evidence []string
	for _, item := range items {
		if s, ok := item.(string); ok {
			evidence = append(evidence, s)
		}
	}
	*l = newEvidenceList(evidence)
	return nil
}

const maxManifestSize = 1 << 30

// ReadFile adds the manifest at path. A test that is there already keeps the stronger
// tier. After an error, m is as it was.
func (m *Manifest) ReadFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read relevance manifest %s: %w", path, files.Cause(err))
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxManifestSize {
		return fmt.Errorf("cannot read relevance manifest %s: %w", path, files.TooLarge(maxManifestSize))
	}
	return m.Read(f, path)
}

// Read is like [Manifest.ReadFile], for a stream. The name is used in errors only.
func (m *Manifest) Read(r io.Reader, name string) error {
	var head struct{ Version json.RawMessage }
	var body struct {
		Tests         map[string]manifestEntry
		InstallErrors []string `json:"install_errors"`
	}
	data, err := files.ReadAll(textenc.Decode(r), maxManifestSize)
	if err == nil && !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		err = errors.New("it is not a JSON object")
	} else if err == nil {
		err = unmarshal(data, &head)
	}
	if version := string(head.Version); err == nil && version != "1" && version != "1.0" {
		if version == "" || version == "null" {
			version = "None"
		}
		return fmt.Errorf("relevance manifest %s is version %.40s, expected 1", name, version)
	} else if err == nil {
		err = unmarshal(data, &body)
	}
	if err != nil {
		return fmt.Errorf("cannot read relevance manifest %s: %w", name, err)
	}

	m.Problems = append(m.Problems, body.InstallErrors...)
	maps.DeleteFunc(body.Tests, func(_ string, e manifestEntry) bool { return !e.Tier.Valid() })
	if m.entries == nil {
		m.entries = body.Tests
		return nil
	}
	for key, e := range body.Tests {
		old := m.entries[key]
		m.entries[key] = manifestEntry{stronger(old.Tier, e.Tier), newEvidenceList(union(old.Evidence.all(), e.Evidence.all()))}
	}
	return nil
}

// unmarshal gives its errors a line.
func unmarshal(data []byte, value any) error {
	err := json.Unmarshal(data, value)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot be a JSON %s", line(wrong.Offset), wrong.Field, wrong.Value)
	}
	return err
}

func (m *Manifest) lookup(class, name string) (manifestEntry, bool) {
	if m == nil {
		return manifestEntry{}, false
	}
	e, ok := m.entries[class+"\t"+name]
	return e, ok
}

// Apply gives t the tier and evidence of its entry, if it has one. A launch that the
// test itself shows still counts.
func (m *Manifest) Apply(t *Test) {
	if e, ok := m.lookup(t.Class, t.Name); ok {
		t.Evidence = union(t.Evidence, e.Evidence.all())
		if len(t.Kernels) == 0 {
			t.Tier = e.Tier
		}
	}
}
