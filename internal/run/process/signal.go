//go:build linux

package process

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

type interruption struct{ signal string }

func (i interruption) Error() string { return "interrupted by " + i.signal }

type hurryKey struct{}

// Interruptible returns a context that ends on SIGINT, SIGTERM or SIGHUP. A second signal
// only cuts short the grace of what is being stopped. A closed standard output becomes an
// error of the write, so that cleaning up still happens.
func Interruptible() (ctx context.Context, release func()) {
	hurry, released := make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), hurryKey{}, hurry))
	signals, ignored := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Notify(ignored, syscall.SIGPIPE) // not signal.Ignore, which children would inherit
	go func() {
		for _, act := range []func(os.Signal){
			func(s os.Signal) { cancel(interruption{unix.SignalName(s.(syscall.Signal))}) },
			func(os.Signal) { close(hurry) },
		} {
			select {
			case s := <-signals:
				act(s)
			case <-released:
				return
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(released)
		cancel(nil)
	}
}

// Interruption returns the name of the signal that ended ctx, or "".
func Interruption(ctx context.Context) string {
	i, _ := errors.AsType[interruption](context.Cause(ctx))
	return i.signal
}

func hurried(ctx context.Context) <-chan struct{} {
	hurry, _ := ctx.Value(hurryKey{}).(chan struct{})
	return hurry
}
