package binfile

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestSpoolGivesBackEveryByte(t *testing.T) {
	data := make([]byte, plainPages*pageSize+mostPacked+5*pageSize+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	dir := t.TempDir()
	for expected, temp := range map[int64]string{0: dir, 1 << 30: dir, 1 << 31: filepath.Join(dir, "absent")} {
		usable := temp == dir
		t.Setenv("TMPDIR", temp)
		t.Setenv("TMP", temp)
		held, release, err := Spool(bytes.NewReader(data), expected)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, len(data)-3)
		if _, err := io.ReadFull(io.NewSectionReader(held, 3, held.Size()), got); err != nil || !bytes.Equal(got, data[3:]) {
			t.Errorf("in %s: got other bytes, and the error %v", temp, err)
		}
		if s, _, _ := held.Outer(); (s.(*spool).file != nil) != usable {
			t.Errorf("in %s: want a temporary file: %t", temp, usable)
		}
		release()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}
