package textenc

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestTextIsWrittenBackAsItWas(t *testing.T) {
	const text = "sørce/k.hip 😀\r\n"
	for _, e := range append([]Encoding{{}}, marked...) {
		saved := e.Encode(text)
		streamed, err := ReadAll(bytes.NewReader(saved), 100)
		if string(streamed) != text || err != nil || string(DecodeBytes(saved)) != text {
			t.Errorf("mark %q: got %q, %q and the error %v", e.mark, streamed, DecodeBytes(saved), err)
		}
		if again := Sniff(saved).Encode(text); !bytes.Equal(again, saved) {
			t.Errorf("mark %q: wrote %q for %q", e.mark, again, saved)
		}
	}
}

func TestUTF16NeedsItsMark(t *testing.T) {
	for _, e := range marked[1:] {
		for _, text := range []string{"sørce/k.hip:1:1: remark:", "\r\nmake", `{"schema":1}`, "\x1b[1mk.hip\n"} {
			unmarked := e.Encode(text)[len(e.mark):]
			if _, err := ReadAll(bytes.NewReader(unmarked), 100); !errors.Is(err, ErrNoMark) {
				t.Errorf("%q: got the error %v", unmarked, err)
			}
		}
	}
}

func TestNumbersAreNoUTF16(t *testing.T) {
	for name, data := range map[string]string{
		"ones in half precision": strings.Repeat("\x00\x3c", 100),
		"small integers":         strings.Repeat("\x01\x00\x20\x00\x0a\x00", 100),
		"32-bit integers":        strings.Repeat("\x20\x00\x00\x00", 100),
	} {
		if LacksMark([]byte(data)) {
			t.Errorf("%s are taken for text", name)
		}
	}
}
