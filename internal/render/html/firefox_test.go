package html_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/gate"
)

// A firefox is driven through Marionette, whose messages are JSON after their length and a colon.
type firefox struct {
	*testing.T
	out io.Writer
	in  *bufio.Reader
}

// The browser picks a free port, and looks up no name.
const preferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(t *testing.T) *firefox {
	t.Helper()
	profile := t.TempDir()
	browser := exec.Command(testenv.Program(t, "firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile)
	browser.Env = append(os.Environ(), "HOME="+profile, "MOZ_HEADLESS_WIDTH=1280", "MOZ_HEADLESS_HEIGHT=900")
	f := &firefox{T: t}
	f.must(os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600))
	f.must(browser.Start())
	t.Cleanup(func() {
		late := time.AfterFunc(30*time.Second, func() { _ = browser.Process.Kill() })
		_ = browser.Wait() // it was told to quit, or is killed
		late.Stop()
	})
	deadline := time.Now().Add(5 * time.Minute)
	var port []byte
	for len(port) == 0 && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort")) // it is written once the browser listens
	}
	conn, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	f.must(err)
	f.must(conn.SetDeadline(deadline))
	f.out, f.in = conn, bufio.NewReader(conn)
	f.receive() // the greeting
	f.call("WebDriver:NewSession", object{})
	t.Cleanup(func() {
		defer conn.Close()
		f.call("Marionette:Quit", object{})
	})
	return f
}

type object = map[string]any

func (f *firefox) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *firefox) receive() []byte {
	f.Helper()
	var size int
	_, err := fmt.Fscanf(f.in, "%d:", &size)
	f.must(err)
	message := make([]byte, size)
	_, err = io.ReadFull(f.in, message)
	f.must(err)
	return message
}

// call returns the value of a command's result.
func (f *firefox) call(command string, parameters object) any {
	f.Helper()
	message, err := json.Marshal([]any{0, 1, command, parameters})
	f.must(err)
	_, err = fmt.Fprintf(f.out, "%d:%s", len(message), message)
	f.must(err)
	var reply [4]any // its kind, its id, an error and a result
	f.must(json.Unmarshal(f.receive(), &reply))
	if reply[2] != nil {
		f.Fatalf("%s: %v", command, reply[2])
	}
	result, _ := reply[3].(object)
	return result["value"]
}

func (f *firefox) open(write func(io.Writer) error) {
	f.Helper()
	path := filepath.Join(f.TempDir(), "page.html")
	f.must(os.WriteFile(path, []byte(written(f, write)), 0o600))
	f.call("WebDriver:Navigate", object{"url": (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()})
}

func (f *firefox) eval(script string) any {
	f.Helper()
	return f.call("WebDriver:ExecuteScript", object{"script": "return String(" + script + ")", "args": []any{}})
}

// WebDriver's codes of keys.
const tabKey, enterKey, downKey = "\ue004", "\ue006", "\ue015"

func (f *firefox) press(keys string) {
	f.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.call("WebDriver:PerformActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}})
}

func (f *firefox) want(selector string, want ...string) {
	f.Helper()
	got := f.eval(fmt.Sprintf(`Array.from(document.querySelectorAll(%q), (node) => node.textContent).join("|")`, selector))
	if got != strings.Join(want, "|") {
		f.Errorf("%s is %q, want %q", selector, got, want)
	}
}

func (f *firefox) wantInView(selector string) {
	f.Helper()
	if f.eval(isInView(selector)) != "true" {
		f.Errorf("%s is not in view", selector)
	}
}

func TestThePagesWorkInFirefox(t *testing.T) {
	f := startFirefox(t)

	f.open(scanOf(manySpills()))
	f.wantInView(names)
	f.press("/void k119")
	f.want(spilled, "120")

	f.open(checkOf(manySpills(), gate.Policy{}))
	f.want("#spillers li:first-child button", "k119")
	f.eval(focusAboveThePager)
	f.press(tabKey)
	f.wantInView("thead :focus")
	f.eval(`document.querySelector(".grid thead th:last-child button").focus()`)
	f.press(tabKey + strings.Repeat(downKey, 20))
	f.want(":focus", "k99")
	f.wantInView(":focus")
	f.eval(`document.querySelector("#findings a").focus()`)
	f.press(enterKey)
	f.want("tbody :focus", "k119")
	f.wantInView(":focus")

	f.open(explainOf(templates(), t.TempDir()))
	f.press("/lone" + enterKey)
	f.want(ranked, "lone")
	f.wantInView(":target .advice")

	f.open(explainLoops(t, "filter"))
	f.press(tabKey + enterKey)
	f.want(":target td.plain", "6")
	f.wantInView(":target .over")

	f.open(recorded(t, spilling(0), spilling(7), spilling(5)))
	f.wantInView(firstPlot + ".move.bad text")
	f.press(tabKey + enterKey)
	f.want("#steps tbody span.badge", "improved")
	f.wantInView("tbody :focus")
}
