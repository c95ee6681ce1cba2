package xmltok

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// Both spell a document as its tags and text. Attributes lose their white space,
// which encoding/xml does not normalise.

func spellAttribute(name, value string) string {
	return fmt.Sprintf(" %s=%q", name, strings.Join(strings.Fields(value), " "))
}

func spell(text string) (string, error) {
	var out strings.Builder
	for tokens := New(strings.NewReader(text)); ; {
		t, err := tokens.Next()
		if err != nil {
			return out.String(), err
		}
		switch t.Kind {
		case Start:
			out.WriteString("<" + string(t.Data))
			for _, a := range t.Attrs {
				out.WriteString(spellAttribute(string(a.Name), a.String()))
			}
			if out.WriteString(">"); t.Closed {
				out.WriteString("</" + string(t.Data) + ">")
			}
		case End:
			out.WriteString("</" + string(t.Data) + ">")
		case Text, CData, Stray:
			out.WriteString(t.Text())
		}
	}
}

func spellByStandardLibrary(text string) (string, error) {
	var out strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.RawToken()
		if err != nil {
			return out.String(), err
		}
		switch t := token.(type) {
		case xml.StartElement:
			out.WriteString("<" + t.Name.Local)
			for _, a := range t.Attr {
				out.WriteString(spellAttribute(a.Name.Local, a.Value))
			}
			out.WriteString(">")
		case xml.EndElement:
			out.WriteString("</" + t.Name.Local + ">")
		case xml.CharData:
			out.Write(t)
		}
	}
}

var leadingColon = regexp.MustCompile(`[</ ]:`)

func TestANameCannotStartWithAColon(t *testing.T) {
	if token, err := New(strings.NewReader("<: >")).Next(); err != nil || token.Kind != Stray {
		t.Errorf("%+v, %v", token, err)
	}
}

func FuzzAgreesWithStandardLibrary(f *testing.F) {
	f.Add(testenv.Sample(f, "junit/retry.xml"))
	f.Add("<?xml version='1.0'?><a b = '&#x3c;&quot;>' c=\"\"/><!-- <x> --><a>&lt;\r\n<![CDATA[&amp;<]]></a >")
	f.Fuzz(func(t *testing.T, text string) {
		got, gotErr := spell(text)
		want, err := spellByStandardLibrary(text)
		// The standard library takes any <!word> for a directive, and splits prefixes off. It also lets
		// a name start with a colon, which namespaces forbid, and which to us is damage.
		plain := strings.NewReplacer("<!--", "", "<![CDATA[", "").Replace(text)
		if !errors.Is(err, io.EOF) || strings.Contains(plain, "<!") || leadingColon.MatchString(want) || strings.Count(want, ":") != strings.Count(got, ":") {
			return
		}
		if diff := cmp.Diff(want, got); diff != "" || !errors.Is(gotErr, io.EOF) {
			t.Errorf("error %v; (-encoding/xml +ours):\n%s", gotErr, diff)
		}
	})
}

func BenchmarkTokenize(b *testing.B) {
	text := strings.Repeat(testenv.Sample(b, "junit/first.xml"), 1000)
	b.Run("xmltok", func(b *testing.B) {
		for b.SetBytes(int64(len(text))); b.Loop(); {
			tokens := New(strings.NewReader(text))
			for _, err := tokens.Next(); err == nil; _, err = tokens.Next() {
				continue
			}
		}
	})
	b.Run("encoding-xml", func(b *testing.B) {
		for b.SetBytes(int64(len(text))); b.Loop(); {
			decoder := xml.NewDecoder(strings.NewReader(text))
			for _, err := decoder.RawToken(); err == nil; _, err = decoder.RawToken() {
				continue
			}
		}
	})
}
