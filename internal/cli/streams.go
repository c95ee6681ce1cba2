package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spillstat/spillstat/internal/render"
	"golang.org/x/term"
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

var errPrinting = errors.New("cannot print the result")

// OutliveReader makes a closed pipe an error of the write and not the end of the process,
// which may have files yet to store.
func OutliveReader() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // not signal.Ignore, which children would inherit
}

func readerLeft(err error) bool { return errors.Is(err, errPrinting) && errors.Is(err, syscall.EPIPE) }

// StdoutError words a failure to write to standard output.
func StdoutError(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", errPrinting, err)
	}
	return nil
}

// Terminal returns the descriptor of a stream that is a terminal.
func Terminal(stream any) (fd int, ok bool) {
	f, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

// StyleOf returns what w can show. COLUMNS overrides its width.
func StyleOf(w io.Writer) render.Style {
	var style render.Style
	if fd, ok := Terminal(w); ok {
		style.Width, _, _ = term.GetSize(fd)
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		style.Width = columns
	}
	return style
}
