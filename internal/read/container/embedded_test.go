package container

import (
	"io"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func embeddedIn(data string) (parts []string, _ error) {
	err := embedded(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))), ".data", func(p Part) error {
		code, err := io.ReadAll(p.Data)
		parts = append(parts, string(code))
		return err
	})
	return parts, err
}

func TestCodeIsFoundAcrossTheEdgeOfAWindow(t *testing.T) {
	for _, sample := range []string{"nvidia/small.cubin", "nvidia/small.fatbin", "amd/model.co"} {
		code := testenv.Sample(t, sample)
		for padding := searchWindow - 70; padding < searchWindow+10; padding++ {
			parts, err := embeddedIn(strings.Repeat("-", padding) + code + "more")
			if err != nil || len(parts) != 1 || parts[0] != code {
				t.Fatalf("%s after %d bytes: got %d parts and %v", sample, padding, len(parts), err)
			}
		}
	}
}

func FuzzEmbedded(f *testing.F) {
	f.Add("-" + testenv.Sample(f, "nvidia/small.cubin") + testenv.Sample(f, "nvidia/small.fatbin"))
	f.Add(testenv.Sample(f, "amd/small.obj"))
	f.Fuzz(func(t *testing.T, data string) {
		parts, _ := embeddedIn(data)
		if len(strings.Join(parts, "")) > len(data) {
			t.Error("the parts overlap")
		}
	})
}
