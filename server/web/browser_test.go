package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/servertest"
)

const patience = time.Minute

// browser is a real Chromium, signed in to a site. Any error in its console fails the test.
type browser struct {
	site
	t   *testing.T
	ctx context.Context
}

func browse(t *testing.T, s site) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		shareddata.Missing(t, "chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	servertest.Must(t, chromedp.Do(ctx))
	servertest.Must(t, chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Errorf("uncaught: %v", e.ExceptionDetails)
		case *log.EventEntryAdded:
			// The browser also logs the refusals that a journey asks for.
			if e.Entry.Level == "error" && !strings.Contains(e.Entry.Text, "status of 400") {
				t.Errorf("console: %s %s", e.Entry.Text, e.Entry.URL)
			}
		}
	}))
	b := browser{s, t, ctx}
	b.visit(s.ui.SignInPath())
	return b
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	servertest.Must(b.t, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	servertest.Must(b.t, err)
	return value
}

func (b browser) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.URL + path))
	b.until("true")
}

// until waits for an expression to hold on a page whose scripts have started, across reloads.
func (b browser) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean(document.body?.dataset.ready && ("+expression+"))")); holds {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s on: %.900q", expression, evaluate[string](b, "location + document.querySelector('#toast').innerText + document.querySelector('main').innerText"))
		}
	}
}

func (b browser) see(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => e.textContent.includes(%q))", selector, text))
}

func (b browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	b.see(selector, "")
	at := evaluate[[]float64](b, fmt.Sprintf(`{
		const e = document.querySelector(%q); e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2] }`, selector))
	return at[0], at[1]
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.centre(selector)))
}

func (b browser) drag(selector string, dx, dy float64) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.do(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseMoved", x+dx, y+dy, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x+dx, y+dy, chromedp.ButtonLeft))
}

func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.see(selector, "")
	evaluate[string](b, fmt.Sprintf("{ const e = document.querySelector(%q); e.focus(); e.value = '' }", selector))
	b.do(chromedp.KeyEvent(text))
}

func (b browser) upload(name, text string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	servertest.Must(b.t, os.WriteFile(path, []byte(text), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}
