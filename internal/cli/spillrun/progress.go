//go:build linux

package spillrun

import (
	"context"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
)

// A liveTable is printed as results come, and is kept without colours for -o.
type liveTable struct {
	kept strings.Builder
	w    io.Writer
	stop context.CancelCauseFunc // ends the run if w fails
}

func (t *liveTable) show(write func(io.Writer, render.Style) error) {
	_ = write(&t.kept, render.Style{}) // to memory
	if err := write(t.w, cli.StyleOf(t.w)); err != nil {
		t.stop(cli.StdoutError(err))
	}
}
