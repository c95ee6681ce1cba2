package binfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func setTempDir(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestSpoolGivesBackEveryByte(t *testing.T) {
	random := make([]byte, mostInMemory+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	dir := t.TempDir()
	setTempDir(t, dir)
	for _, test := range []struct {
		size, expected int64
		inFile         bool
	}{{100, 0, false}, {100, 1 << 30, true}, {mostInMemory, mostInMemory, false}, {mostInMemory + 77, 0, true}} {
		data := random[:test.size]
		held, release, err := Spool(bytes.NewReader(data), test.expected)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(io.NewSectionReader(held, 3, held.Size()))
		if err != nil || !bytes.Equal(got, data[3:]) {
			t.Errorf("%+v: got other bytes, and the error %v", test, err)
		}
		store, _, _ := held.Outer()
		if _, inFile := store.(*os.File); inFile != test.inFile {
			t.Errorf("%+v: got a %T", test, store)
		}
		release()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%+v: it left %v", test, left)
		}
	}
}

func TestSpoolReportsACutStream(t *testing.T) {
	for _, expected := range []int64{0, 1 << 30} {
		cut := io.MultiReader(strings.NewReader("start"), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, _, err := Spool(cut, expected); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("expecting %d bytes: got the error %v", expected, err)
		}
	}
}

func TestSpoolNamesAnUnusableFolder(t *testing.T) {
	setTempDir(t, filepath.Join(t.TempDir(), "absent"))
	if _, _, err := Spool(strings.NewReader("large"), 1<<30); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got the error %v", err)
	}
}
