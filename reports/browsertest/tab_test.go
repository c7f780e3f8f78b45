package browsertest

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this `folder`")

// folder is where a test runs simrun, for one browser.
type folder struct {
	t       *testing.T
	dir     string
	browser *browser
}

// inEachBrowser runs a test in all the browsers at once.
func inEachBrowser(t *testing.T, test func(*testing.T, folder)) {
	for _, b := range browsers {
		t.Run(b.name, func(t *testing.T) {
			if b.session == nil {
				t.Skip("it needs " + b.packages)
			}
			t.Parallel()
			test(t, folder{t, t.TempDir(), b})
		})
	}
}

func (f folder) write(name, content string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o666); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) simrun(exit int, args ...string) {
	f.t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir = f.dir
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=")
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
	t       *testing.T
	browser *browser
	context string
}

func (f folder) open(name string) *tab {
	f.t.Helper()
	p := &tab{t: f.t, browser: f.browser}
	var created struct{ Context string }
	p.must(p.browser.call("browsingContext.create", object{"type": "tab"}, &created))
	p.context = created.Context
	f.t.Cleanup(func() {
		for _, c := range p.takeComplaints() {
			f.t.Errorf("%s: %s", name, c)
		}
		p.do("browsingContext.close", object{}, nil)
	})
	p.resize(laptop)
	address := url.URL{Scheme: "file", Path: filepath.Join(f.dir, name)}
	p.do("browsingContext.navigate", object{"url": address.String(), "wait": "complete"}, nil)
	p.until(`[...document.querySelectorAll(".run")].slice(0, 1)
		.every(r => r.dataset.step || r.closest("details:not([open])"))`)
	return p
}

// takeComplaints lists every line of the console, dialog and request. Opening a page is no request.
func (p *tab) takeComplaints() (list []string) {
	for _, event := range p.browser.takeEvents() {
		var e struct {
			Text, Message, Navigation string
			Request                   struct{ URL string }
		}
		if err := json.Unmarshal(event.Params, &e); err != nil {
			p.t.Error(err)
		}
		opensFile := e.Navigation != "" && strings.HasPrefix(e.Request.URL, "file:")
		if !opensFile && !strings.HasPrefix(e.Request.URL, "data:") {
			list = append(list, event.Method+": "+e.Text+e.Message+e.Request.URL)
		}
	}
	return list
}

func (p *tab) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err, p.takeComplaints())
	}
}

// do sends a command about this tab.
func (p *tab) do(method string, params object, result any) {
	p.t.Helper()
	params["context"] = p.context
	p.must(p.browser.call(method, params, result))
}

func eval[T any](p *tab, expression string) (value T) {
	p.t.Helper()
	var evaluated struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	p.must(p.browser.call("script.evaluate", object{
		"expression":   "(async () => JSON.stringify(await (" + expression + ") ?? null))()",
		"target":       object{"context": p.context},
		"awaitPromise": true,
	}, &evaluated))
	if evaluated.ExceptionDetails != nil {
		p.t.Fatalf("%s: %s", expression, evaluated.ExceptionDetails.Text)
	}
	p.must(json.Unmarshal([]byte(evaluated.Result.Value), &value))
	return value
}

// WebDriver's names of keys.
const (
	shift = "\ue008"
	end   = "\ue010"
	home  = "\ue011"
	left  = "\ue012"
	right = "\ue014"
)

// press presses keys together, as press(shift + end).
func (p *tab) press(keys string) {
	p.t.Helper()
	var down, up []object
	for _, key := range keys {
		down = append(down, object{"type": "keyDown", "value": string(key)})
		up = append([]object{{"type": "keyUp", "value": string(key)}}, up...)
	}
	p.perform(object{"type": "key", "id": "keyboard", "actions": append(down, up...)})
}

// click brings an element into sight, and clicks its middle a number of times.
func (p *tab) click(selector string, times int) {
	p.t.Helper()
	at := eval[[2]int](p, fmt.Sprintf(`(node => {
		node.scrollIntoView({block: "nearest"});
		const box = node.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
	})(document.querySelector(%q))`, selector))
	actions := []object{{"type": "pointerMove", "x": at[0], "y": at[1]}}
	for range times {
		actions = append(actions, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
	}
	p.perform(object{"type": "pointer", "id": "mouse", "actions": actions})
}

func (p *tab) perform(source object) {
	p.t.Helper()
	p.do("input.performActions", object{"actions": []object{source}}, nil)
}

func (p *tab) until(condition string) {
	p.t.Helper()
	met := eval[bool](p, `(async () => {
		for (let tries = 0; tries < 1500 && !(`+condition+`); tries++) await new Promise(done => setTimeout(done, 20));
		return Boolean(`+condition+`);
	})()`)
	if !met {
		p.t.Fatal("never true: ", condition, p.takeComplaints())
	}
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

// inSight requires elements to be wholly on the screen, and not scrolled out of any box around them.
func (p *tab) inSight(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		share := eval[float64](p, fmt.Sprintf(`new Promise(done =>
			new IntersectionObserver(([e]) => done(e.intersectionRatio)).observe(document.querySelector(%q)))`, selector))
		if share < 0.99 {
			p.t.Errorf("only %.0f%% of %s is in sight", 100*share, selector)
		}
	}
}

type screen struct {
	name          string
	width, height int
}

var (
	laptop = screen{"laptop", 1366, 768}
	phone  = screen{"phone", 390, 844}
)

func (p *tab) resize(s screen) {
	p.t.Helper()
	p.do("browsingContext.setViewport", object{"viewport": object{"width": s.width, "height": s.height}}, nil)
}

// setDark switches the page's rules for a dark screen on or off, since not every browser lets a test set the preference.
func (p *tab) setDark(dark bool) {
	p.t.Helper()
	eval[any](p, fmt.Sprintf(`(window.darkRules ??= [...document.styleSheets[0].cssRules]
		.filter(rule => rule.conditionText == "(prefers-color-scheme: dark)"))
		.forEach(rule => rule.media.mediaText = %t ? "all" : "not all")`, dark))
}

// looksRight checks the page in light and dark, at laptop and phone width.
func (p *tab) looksRight(name string) {
	p.t.Helper()
	for _, s := range []screen{phone, laptop} {
		p.resize(s)
		p.settle()
		if over := eval[int](p, `document.documentElement.scrollWidth - innerWidth`); over > 0 {
			p.t.Errorf("%s is %dpx too wide for a %s", name, over, s.name)
		}
		backgrounds := map[string]bool{}
		for _, scheme := range []string{"dark", "light"} {
			p.setDark(scheme == "dark")
			backgrounds[eval[string](p, `getComputedStyle(document.body).backgroundColor`)] = true
			p.screenshot(name + "-" + s.name + "-" + scheme)
		}
		if len(backgrounds) != 2 {
			p.t.Errorf("%s is the same in light and dark", name)
		}
	}
}

func (p *tab) screenshot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	var image struct{ Data []byte }
	p.do("browsingContext.captureScreenshot", object{"origin": "document"}, &image)
	p.must(os.MkdirAll(*screenshots, 0o777))
	p.must(os.WriteFile(filepath.Join(*screenshots, name+"-"+p.browser.name+".png"), image.Data, 0o666))
}
