package render

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Progress draws a bar on the terminal w from what poll says, unless stop is
// called within delay. stop wipes the bar.
func Progress(w io.Writer, delay time.Duration, poll func() (done, total int64)) (stop func()) {
	const cells, wipe = 20, "\r\x1b[K"
	stopped, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(finished)
		for drawn := false; ; delay = 100 * time.Millisecond {
			select {
			case <-stopped:
				if drawn {
					fmt.Fprint(w, wipe)
				}
				return
			case <-time.After(delay):
			}
			if done, total := poll(); total > 0 {
				full := int(cells * min(done, total) / total)
				fmt.Fprintf(w, "%s[%s%s] %d of %d MB", wipe, strings.Repeat("#", full), strings.Repeat(" ", cells-full), done/1e6, total/1e6)
				drawn = true
			}
		}
	}()
	return func() {
		close(stopped)
		<-finished
	}
}
