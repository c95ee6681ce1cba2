package xmltok

import "bytes"

const (
	other = iota
	space
	nameRest  // may follow the first byte of a name
	nameFirst // may also be the first
)

var class = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			table[c] = space
		case c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80:
			table[c] = nameFirst
		case c >= '0' && c <= '9' || c == '-' || c == '.' || c == ':':
			table[c] = nameRest
		}
	}
	return table
}()

// nameEnd returns the offset past the name at s[i], which is i if there is none.
func nameEnd(s []byte, i int) int {
	if i < len(s) && class[s[i]] != nameFirst {
		return i
	}
	for i < len(s) && class[s[i]] >= nameRest {
		i++
	}
	return i
}

func spaceEnd(s []byte, i int) int {
	for i < len(s) && class[s[i]] == space {
		i++
	}
	return i
}

func (t *Tokenizer) stray(s []byte) int {
	t.token.Kind, t.token.Data = Stray, s[:1]
	return 1
}

func (t *Tokenizer) scanEnd(s []byte) int {
	end := nameEnd(s, 2)
	switch i := spaceEnd(s, end); {
	case i == len(s):
		return 0
	case end > 2 && s[i] == '>':
		t.token.Kind, t.token.Data = End, s[2:end]
		return i + 1
	}
	return t.stray(s)
}

func (t *Tokenizer) scanStart(s []byte) int {
	tok, i := &t.token, nameEnd(s, 1)
	if i == 1 {
		return t.stray(s)
	}
	tok.Kind, tok.Data, tok.Attrs = Start, s[1:i], tok.Attrs[:0]
	for {
		i = spaceEnd(s, i)
		if i == len(s) || s[i] == '/' && i+1 == len(s) {
			return 0
		}
		tok.Closed = s[i] == '/' && s[i+1] == '>'
		if tok.Closed {
			return i + 2
		}
		if s[i] == '>' {
			return i + 1
		}

		end := nameEnd(s, i)
		equals := spaceEnd(s, end)
		if equals < len(s) && (end == i || s[equals] != '=') {
			return t.stray(s)
		}
		quote := spaceEnd(s, equals+1)
		if quote >= len(s) {
			return 0
		} else if s[quote] != '"' && s[quote] != '\'' {
			return t.stray(s)
		}
		size := bytes.IndexByte(s[quote+1:], s[quote])
		if size < 0 {
			return 0
		}
		tok.Attrs = append(tok.Attrs, Attr{s[i:end], s[quote+1 : quote+1+size]})
		i = quote + size + 2
	}
}

// Local returns a name without its namespace prefix.
func Local(name []byte) []byte { return name[bytes.LastIndexByte(name, ':')+1:] }
