package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

var errPrinting = errors.New("cannot print the result")

// OutliveReader makes a closed pipe an error of the write and not the end of the process,
// which may have files yet to store.
func OutliveReader() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // not signal.Ignore, which children would inherit
}

func readerLeft(err error) bool { return errors.Is(err, errPrinting) && errors.Is(err, syscall.EPIPE) }
