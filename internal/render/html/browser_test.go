package html_test

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// The tests share one browser, which the first of them starts, and one tab, since each is a process.
var (
	browser     context.Context
	stopBrowser = func() {}
	current     atomic.Pointer[tab]
)

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func startBrowser(tb testing.TB) {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(tb, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		if p := current.Load(); p != nil {
			p.watch(event)
		}
	}))
	stopBrowser = func() { stop(); release() }
	if err := chromedp.Do(ctx); err != nil {
		tb.Fatal(err)
	}
	browser = ctx
}

// A tab shows one file, until the next is opened. Its test fails if the page logs, throws or asks for anything.
type tab struct {
	testing.TB
	ctx     context.Context
	address string
	size    int

	mu     sync.Mutex
	faults []string
}

func open(tb testing.TB, write func(io.Writer) error) *tab {
	tb.Helper()
	if browser == nil {
		startBrowser(tb)
	}
	path, text := filepath.Join(tb.TempDir(), "page.html"), written(tb, write)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	p := &tab{TB: tb, size: len(text), address: (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()}
	ctx, cancel := context.WithTimeout(browser, 5*time.Minute)
	p.ctx = ctx
	current.Store(p)
	tb.Cleanup(func() {
		cancel()
		if faults := p.takeFaults(); faults != nil {
			tb.Errorf("the page is not quiet: %q", faults)
		}
	})
	p.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(p.address))
	return p
}

func (p *tab) watch(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.faults = append(p.faults, fmt.Sprint("exception ", e.ExceptionDetails.Exception.Description))
	case *runtime.EventConsoleAPICalled:
		p.faults = append(p.faults, fmt.Sprint("console ", e.Type))
	case *log.EventEntryAdded:
		p.faults = append(p.faults, "log "+e.Entry.Text)
	case *network.EventRequestWillBeSent:
		if e.Request.URL != p.address && e.Request.URL != "data:," {
			p.faults = append(p.faults, "request "+e.Request.URL)
		}
	}
}

func (p *tab) takeFaults() (faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults, p.faults = p.faults, nil
	return faults
}

func written(tb testing.TB, write func(io.Writer) error) string {
	tb.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

func run[T any](p *tab, action chromedp.Action[T]) T {
	p.Helper()
	result, err := chromedp.Run(p.ctx, action)
	if err != nil {
		p.Fatal(err)
	}
	return result
}

func (p *tab) texts(selector string) []string {
	p.Helper()
	return run(p, chromedp.Evaluate[[]string](fmt.Sprintf("Array.from(document.querySelectorAll(%q), (node) => node.textContent)", selector)))
}

func (p *tab) want(selector string, want ...string) {
	p.Helper()
	if d := cmp.Diff(want, p.texts(selector), cmpopts.EquateEmpty()); d != "" {
		p.Errorf("%s (-want +got):\n%s", selector, d)
	}
}

func (p *tab) wantIn(selector, part string) {
	p.Helper()
	if got := strings.Join(p.texts(selector), "\n"); !strings.Contains(got, part) {
		p.Errorf("%s lacks %q:\n%s", selector, part, got)
	}
}

// need fails at once where chromedp would wait for the element.
func (p *tab) need(selector string) chromedp.CSS {
	p.Helper()
	if len(p.texts(selector)) == 0 {
		p.Fatalf("nothing matches %s", selector)
	}
	return chromedp.CSS(selector)
}

func (p *tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(p.need(selector)))
}

func (p *tab) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search presses the slash and types. KeyEvent would send the slash's character apart
// from its key, which no keyboard does.
func (p *tab) search(text string) {
	p.Helper()
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"}); err != nil {
		p.Fatal(err)
	}
	p.press(text)
}

// choose types in a menu, which picks the option that starts so.
func (p *tab) choose(selector, start string) {
	p.Helper()
	p.do(chromedp.Focus(p.need(selector)))
	p.press(start)
}

func (p *tab) scheme(name string) {
	p.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.Fatal(err)
	}
}

// settle waits until what changed has been drawn.
func (p *tab) settle() {
	p.Helper()
	p.do(chromedp.Evaluate[chromedp.Void]("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))", func(e *runtime.EvaluateParams) { e.AwaitPromise = new(true) }))
}

func (p *tab) eval(script string) string {
	p.Helper()
	return run(p, chromedp.Evaluate[string]("String("+script+")"))
}

func (p *tab) wantValue(script, want string) {
	p.Helper()
	if got := p.eval(script); got != want {
		p.Errorf("%s is %q, want %q", script, got, want)
	}
}

// wantInView checks that all of an element is in the window, and that nothing covers its middle.
func (p *tab) wantInView(selector string) {
	p.Helper()
	p.need(selector)
	p.wantValue(isInView(selector), "true")
}

func isInView(selector string) string {
	return fmt.Sprintf(`[document.querySelector(%q)].every((node) => {
		const box = node.getBoundingClientRect();
		return box.top >= -1 && box.left >= 0 && box.bottom <= innerHeight + 1 && box.right <= innerWidth &&
			node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})`, selector)
}

// travel presses Back (-1) or Forward (1), within the page.
func (p *tab) travel(steps int) {
	p.Helper()
	script := fmt.Sprintf(`new Promise((done) => { addEventListener("popstate", () => setTimeout(done), {once: true}); history.go(%d) })`, steps)
	p.do(chromedp.Evaluate[chromedp.Void](script, func(e *runtime.EvaluateParams) { e.AwaitPromise = new(true) }))
}
