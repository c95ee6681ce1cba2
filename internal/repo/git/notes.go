package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Notes are the notes under one ref, as they were when they were listed.
type Notes struct {
	Ref, Tip string // Tip is empty if the ref does not exist
	// Files has the notes of each commit. Git joins the files if a commit has several.
	Files map[string][]NoteFile
}

// A NoteFile is where a note lies in the tree of its ref.
type NoteFile struct{ Path, Blob string }

// Notes lists the notes under a ref such as refs/notes/commits.
func (r Repo) Notes(ref string) (*Notes, error) {
	n := &Notes{Ref: ref, Files: map[string][]NoteFile{}}
	tip, ok := r.Resolve(ref)
	if !ok {
		return n, nil
	}
	n.Tip = tip
	out, err := r.text("", "ls-tree", "-r", "--full-tree", tip)
	for line := range strings.Lines(out) {
		fields := strings.Fields(line) // mode, type, id and path
		if len(fields) != 4 {
			continue
		}
		commit := strings.ReplaceAll(fields[3], "/", "")
		n.Files[commit] = append(n.Files[commit], NoteFile{Path: fields[3], Blob: fields[2]})
	}
	return n, err
}

// PutNote replaces a commit's note. It fails if the ref has moved since n was listed, where git
// notes add would drop the other writer's note.
func (r Repo) PutNote(n *Notes, commit string, text []byte) error {
	var script bytes.Buffer
	message := "Record " + commit + "\n"
	fmt.Fprintf(&script, "commit %s\ncommitter spillstat <> %d +0000\ndata %d\n%s", n.Ref, time.Now().Unix(), len(message), message)
	if n.Tip != "" {
		fmt.Fprintf(&script, "from %s\n", n.Tip)
	}
	for _, file := range n.Files[commit] {
		fmt.Fprintf(&script, "D %s\n", file.Path)
	}
	fmt.Fprintf(&script, "M 100644 inline %s/%s\ndata %d\n", commit[:2], commit[2:], len(text))
	args := []string{"fast-import", "--quiet", "--done"}
	if len(text) > 1<<20 { // git would pack it tightly, unpack it, and pack it again
		args = append([]string{"-c", "pack.compression=1", "-c", "fastimport.unpackLimit=0"}, args...)
	}
	_, err := r.Run(slices.Concat(script.Bytes(), text, []byte("\ndone\n")), args...)
	return err
}

// EachBlob calls visit with the content of each blob, in order. The content is valid until the next call.
func (r Repo) EachBlob(ids []string, visit func(i int, content []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	output, w := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		w.CloseWithError(r.stream([]byte(strings.Join(ids, "\n")+"\n"), w, "cat-file", "--batch", "--buffer"))
	}()
	defer func() {
		_ = output.Close() // this ends git, if it has more to say
		<-ended
	}()

	in := bufio.NewReader(output)
	var content bytes.Buffer
	for i, id := range ids {
		header, err := in.ReadString('\n')
		if err != nil {
			return err
		}
		var size int64
		if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
			return errors.New("this clone lacks the object " + id)
		}
		if size > maxFileSize {
			return fmt.Errorf("object %s: %w of %d MiB", id, ErrTooLarge, maxFileSize>>20)
		}
		content.Reset()
		content.Grow(int(size) + bytes.MinRead + 1)
		if _, err := io.CopyN(&content, in, size+1); err != nil { // a line end follows
			return err
		}
		visit(i, content.Bytes()[:size])
	}
	return nil
}
