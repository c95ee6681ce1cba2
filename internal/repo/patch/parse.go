package patch

import (
	"cmp"
	"fmt"
	"mime"
	"regexp"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

var (
	patchStart = regexp.MustCompile(`^From \S+ +\w{3} \w{3} +\d+ \d+:|^commit [0-9a-f]{40}`)
	hunkStart  = regexp.MustCompile(`^@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@`)
	gitHeader  = regexp.MustCompile(`^(?:(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|(?:rename|copy) (from|to)) (.*)`)
	indexLine  = regexp.MustCompile(`^index ([0-9a-f]+)\.\.([0-9a-f]+)`)
	subjectTag = regexp.MustCompile(`^(?:\[[^]]*\] *)+`)
)

// Parse reads the output of git format-patch, git log -p, git diff or diff -u. A
// mailbox gives a patch for each mail, even for a cover letter, which has no files.
func Parse(text, name string) ([]Patch, error) {
	p := parser{lines: strings.Split(strings.TrimSuffix(Newlines(text), "\n"), "\n")}
	var patches []Patch
	for p.at < len(p.lines) {
		patch, cause := p.patch()
		if cause != "" {
			return nil, fmt.Errorf("%s:%d: %s", name, min(p.at+1, len(p.lines)), cause)
		}
		if patch.Subject != "" || len(patch.Files) > 0 {
			patches = append(patches, patch)
		}
	}
	return patches, nil
}

// Newlines ends every line with LF. A lone CR ends one only in a text with no LF: elsewhere
// git takes it for content.
func Newlines(text string) string {
	if !strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\r", "\n")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// BareSubject drops tags such as [PATCH 1/2] from a subject, as git am does.
func BareSubject(subject string) string {
	return subjectTag.ReplaceAllString(strings.Join(strings.Fields(subject), " "), "")
}

type parser struct {
	lines []string
	at    int
}

// starts reports whether the coming lines start with these prefixes.
func (p *parser) starts(prefixes ...string) bool {
	for i, prefix := range prefixes {
		if p.at+i >= len(p.lines) || !strings.HasPrefix(p.lines[p.at+i], prefix) {
			return false
		}
	}
	return true
}

func (p *parser) next() string {
	p.at++
	return p.lines[p.at-1]
}

func (p *parser) patch() (patch Patch, cause string) {
	for first := p.at; p.at < len(p.lines) && (p.at == first || !patchStart.MatchString(p.lines[p.at])); {
		switch {
		case p.starts("diff --git ") || p.starts("--- ", "+++ ", "@@ -"):
			f, cause := p.file()
			if cause != "" {
				return patch, cause
			}
			patch.Files = append(patch.Files, f)
		case p.starts("@@ -") && len(patch.Files) > 0:
			return patch, "the hunk before this one is longer than its header says"
		case p.starts("Subject: ") && patch.Subject == "":
			subject := strings.TrimPrefix(p.next(), "Subject: ")
			for p.starts(" ") {
				subject += p.next()
			}
			if decoded, err := new(mime.WordDecoder).DecodeHeader(subject); err == nil {
				subject = decoded
			}
			patch.Subject = BareSubject(subject)
		default:
			p.at++
		}
	}
	return patch, ""
}

func (p *parser) file() (f File, cause string) {
	var from, to string
	if p.starts("diff --git ") {
		names := strings.TrimPrefix(p.next(), "diff --git ")
		from, to = names[:len(names)/2], strings.TrimPrefix(names[len(names)/2:], " ") // but for a rename, they are equally long
		p.header(&f)
	}
	if p.starts("--- ", "+++ ") {
		from, to = fileName(p.next()), fileName(p.next())
		if !p.starts("@@ -") {
			return f, "the patch is cut short: a hunk should start here"
		}
	}
	if f.New == "" {
		f.New = pathOf(unquote(from), unquote(to))
	}
	f.Old = cmp.Or(f.Old, f.New)
	f.Created, f.Deleted = f.Created || from == devNull, f.Deleted || to == devNull
	for p.starts("@@ -") {
		hunk, cause := p.hunk()
		if cause != "" {
			return f, cause
		}
		f.Hunks = append(f.Hunks, hunk)
	}
	return f, ""
}

func (p *parser) header(f *File) {
	var blobs [2]string
	for ; p.at < len(p.lines); p.at++ {
		line := p.lines[p.at]
		if m := indexLine.FindStringSubmatch(line); m != nil {
			blobs = [2]string{m[1], m[2]}
			continue
		}
		m := gitHeader.FindStringSubmatch(line)
		if m == nil {
			break
		}
		f.Header = append(f.Header, line)
		f.Created, f.Deleted = f.Created || p.starts("new file"), f.Deleted || p.starts("deleted file")
		switch m[1] {
		case "from":
			f.Old = unquote(m[2])
		case "to":
			f.New = unquote(m[2])
		}
	}
	if p.starts("Binary files ") || p.starts("GIT binary patch") {
		f.Blobs = blobs
	}
}

// fileName takes the name from a "--- " or "+++ " line. Git and diff end or quote a name that
// has a space, so without a tab, spaces at the end are not part of it.
func fileName(line string) string {
	name, _, ended := strings.Cut(line[len("--- "):], "\t")
	if ended {
		return name
	}
	return strings.TrimRight(name, " ")
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// pathOf drops the folder that stands for a side, if the diff has such.
func pathOf(from, to string) string {
	if from == devNull || to == devNull {
		name := strings.Replace(from+to, devNull, "", 1)
		if len(name) > 2 && name[1] == '/' {
			return name[2:]
		}
		return name
	}
	fromTop, _, _ := strings.Cut(from, "/")
	if toTop, rest, ok := strings.Cut(to, "/"); ok && (toTop != fromTop || toTop == ".") {
		return rest
	}
	return to
}

func (p *parser) hunk() (hunk []string, cause string) {
	m := hunkStart.FindStringSubmatch(p.lines[p.at])
	if m == nil {
		return nil, "the header of the hunk is damaged"
	}
	before, _ := strconv.Atoi(cmp.Or(m[1], "1"))
	after, _ := strconv.Atoi(cmp.Or(m[2], "1"))
	for p.at++; before > 0 || after > 0 || p.starts(`\`); p.at++ {
		if p.at == len(p.lines) {
			return nil, "the patch is cut short in a hunk"
		}
		line := cmp.Or(p.lines[p.at], " ") // editors and mailers trim an empty line of context
		if line[0] == '\\' {               // no newline at the end of the file
			continue
		}
		if line[0] != '+' {
			before--
		}
		if line[0] != '-' {
			after--
		}
		if before < 0 || after < 0 || !strings.ContainsAny(line[:1], " +-") {
			return nil, "the hunk does not have the lines that its header says"
		}
		hunk = append(hunk, line)
	}
	return hunk, ""
}
