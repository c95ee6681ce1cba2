package render

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyForALongScan(t *testing.T) {
	for duration, want := range map[time.Duration]string{
		999 * time.Millisecond:  "",
		1050 * time.Millisecond: "\r\x1b[K[#####               ] 25 of 100 MB\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			stop := Progress(&out, time.Second, func() (int64, int64) { return 25e6, 100e6 })
			time.Sleep(duration)
			if stop(); out.String() != want {
				t.Errorf("after %v: got %q, want %q", duration, out.String(), want)
			}
		})
	}
}
