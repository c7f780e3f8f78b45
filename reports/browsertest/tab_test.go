package browsertest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this `folder`")

var (
	binary  string
	browser context.Context
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	var chromium string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && chromium == "" {
			chromium = path
		}
	}
	switch {
	case chromium == "" && os.Getenv("CI") == "true":
		return errors.New("CI needs Chromium for these tests; install the chromium package")
	case chromium != "":
		dir, err := os.MkdirTemp("", "browsertest")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "simrun")
		if out, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/simrun").
			CombinedOutput(); err != nil {
			return fmt.Errorf("building simrun: %w\n%s", err, out)
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.NoSandbox,
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
		allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
		defer stop()
		var quit func()
		browser, quit = chromedp.NewContext(allocator)
		defer quit()
		if err := chromedp.Do(browser, chromedp.Navigate("about:blank")); err != nil {
			return fmt.Errorf("starting %s: %w", chromium, err)
		}
	}
	if m.Run() != 0 {
		return errors.New("the browser tests failed")
	}
	return nil
}

// folder is where a test runs simrun.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	if browser == nil {
		t.Skip("Chromium is not installed")
	}
	return folder{t, t.TempDir()}
}

func (f folder) write(name, content string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o666); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) simrun(exit int, args ...string) {
	f.t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "GITHUB_ACTIONS=")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exit {
		f.t.Fatalf("simrun %q exits %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), exit, out)
	}
}

// page has simrun write a page, and opens it.
func (f folder) page(exit int, args ...string) *tab {
	f.t.Helper()
	f.simrun(exit, append(args, "--html", "report.html")...)
	return f.open("report.html")
}

// tab is an open page. When its test ends, it must have made no complaint and no request.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu         sync.Mutex
	complaints []string
}

func (f folder) open(name string) *tab {
	f.t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	p := &tab{t: f.t, ctx: ctx}
	address := (&url.URL{Scheme: "file", Path: filepath.Join(f.dir, name)}).String()
	f.t.Cleanup(func() {
		cancel()
		closeTab()
		for _, c := range p.takeComplaints() {
			f.t.Errorf("%s: %s", name, c)
		}
	})
	p.must(chromedp.Listen(ctx, func(event any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			p.complaints = append(p.complaints, fmt.Sprint("exception: ", e.ExceptionDetails.Exception.Description))
		case *runtime.EventConsoleAPICalled:
			p.complaints = append(p.complaints, fmt.Sprint("console.", e.Type))
		case *log.EventEntryAdded:
			p.complaints = append(p.complaints, "log: "+e.Entry.Text)
		case *page.EventJavascriptDialogOpening:
			p.complaints = append(p.complaints, "dialog: "+e.Message)
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address && !strings.HasPrefix(e.Request.URL, "data:") {
				p.complaints = append(p.complaints, "request: "+e.Request.URL)
			}
		}
	}))
	p.do(chromedp.EmulateViewport(1366, 768), chromedp.Navigate(address))
	p.until(
		`[...document.querySelectorAll(".run")].slice(0, 1).every(r => r.dataset.step || r.closest("details:not([open])"))`,
	)
	return p
}

func (p *tab) takeComplaints() (list []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	list, p.complaints = p.complaints, nil
	return list
}

func (p *tab) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err, p.takeComplaints())
	}
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.must(chromedp.Do(p.ctx, steps...))
}

func eval[T any](p *tab, expression string) T {
	p.t.Helper()
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	p.must(err)
	return v
}

func (p *tab) until(condition string) {
	p.t.Helper()
	eval[bool](p, `new Promise(done => { const look = () => (`+condition+`) ? done(true) : setTimeout(look, 20); look() })`)
}

// settle waits until the page has been laid out and drawn again.
func (p *tab) settle() {
	eval[bool](p, `(async () => { for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame); return true })()`)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return eval[string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(n => n.textContent).join("\n")`, selector))
}

func (p *tab) count(selector string) int {
	p.t.Helper()
	return eval[int](p, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
}

func (p *tab) shows(selector string, wants ...string) {
	p.t.Helper()
	got := p.text(selector)
	for _, want := range wants {
		if !strings.Contains(got, want) {
			p.t.Errorf("%s lacks %q:\n%.1500s", selector, want, got)
		}
	}
}

// looksRight checks the page in light and dark, at laptop and phone width.
func (p *tab) looksRight(name string) {
	p.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 390, 844}, {"laptop", 1366, 768}} {
		backgrounds := map[string]bool{}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			p.must(err)
			p.do(chromedp.EmulateViewport(screen.width, screen.height))
			p.settle()
			backgrounds[eval[string](p, `getComputedStyle(document.body).backgroundColor`)] = true
			if over := eval[int](p, `document.documentElement.scrollWidth - innerWidth`); over > 0 {
				p.t.Errorf("%s is %dpx too wide for a %s", name, over, screen.name)
			}
			if *screenshots != "" {
				image, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
				p.must(errors.Join(err, os.MkdirAll(*screenshots, 0o777)))
				p.must(os.WriteFile(filepath.Join(*screenshots, name+"-"+screen.name+"-"+scheme+".png"), image, 0o666))
			}
		}
		if len(backgrounds) != 2 {
			p.t.Errorf("%s is the same in light and dark", name)
		}
	}
}
