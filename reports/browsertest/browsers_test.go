package browsertest

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// browser is a way to start one that speaks WebDriver BiDi, with no name resolving.
type browser struct {
	name string
	// commands lists the names that its program goes by, and packages the Debian packages that have it.
	commands []string
	packages string
	// args may write files in a folder of the browser's own.
	args func(dir string) ([]string, error)
	// listening finds the port in what the program prints.
	listening    *regexp.Regexp
	capabilities object
	// quit is the command that ends the browser.
	quit string

	process *exec.Cmd
	*session
}

var browsers = []*browser{
	{
		name:      "chromium",
		commands:  []string{"chromedriver"},
		packages:  "chromium and chromium-driver",
		args:      func(string) ([]string, error) { return []string{"--port=0"}, nil },
		listening: regexp.MustCompile(`started successfully on port (\d+)`),
		capabilities: object{"goog:chromeOptions": object{"args": []string{
			"--headless", "--no-sandbox", "--disable-dev-shm-usage",
			"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
			"--remote-debugging-pipe", // so that it cannot outlive its driver
		}}},
		quit: "session.end",
	},
	{
		name:     "firefox",
		commands: []string{"firefox-esr", "firefox"},
		packages: "firefox-esr",
		args: func(dir string) ([]string, error) {
			args := []string{"--headless", "--no-remote", "--profile", dir, "--remote-debugging-port", "0"}
			return args, os.WriteFile(filepath.Join(dir, "user.js"), []byte(firefoxOffline), 0o666)
		},
		listening:    regexp.MustCompile(`WebDriver BiDi listening on ws://127\.0\.0\.1:(\d+)`),
		capabilities: object{},
		quit:         "browser.close",
	},
}

const firefoxOffline = `user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

// reportViolations makes a complaint of whatever a page's content security policy stops.
const reportViolations = `() => addEventListener("securitypolicyviolation", e => console.error("blocked: " + e.blockedURI))`

// binary is simrun, built for these tests.
var binary string

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	dir, err := os.MkdirTemp("", "browsertest")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "simrun")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/simrun").CombinedOutput(); err != nil {
		return fmt.Errorf("building simrun: %w\n%s", err, out)
	}
	for _, b := range browsers {
		defer b.stop()
		err := b.start(filepath.Join(dir, b.name))
		if err != nil && (!errors.Is(err, exec.ErrNotFound) || os.Getenv("CI") == "true") {
			return fmt.Errorf("starting %s, which needs %s: %w", b.name, b.packages, err)
		}
	}
	if m.Run() != 0 {
		return errors.New("the browser tests failed")
	}
	return nil
}

func (b *browser) start(dir string) error {
	port, err := b.launch(dir)
	if err != nil {
		return err
	}
	b.session, err = dial("ws://127.0.0.1:" + port + "/session")
	if err != nil {
		return err
	}
	if err := b.call("session.new", object{"capabilities": object{"alwaysMatch": b.capabilities}}, nil); err != nil {
		return err
	}
	events := []string{"log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"}
	return errors.Join(
		b.call("session.subscribe", object{"events": events}, nil),
		b.call("script.addPreloadScript", object{"functionDeclaration": reportViolations}, nil),
	)
}

// launch starts the program, and waits until it says where it listens.
func (b *browser) launch(dir string) (port string, err error) {
	var path string
	for _, name := range b.commands {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return "", err
	}
	args, err := b.args(dir)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), "HOME="+dir, "TMPDIR="+dir)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return "", err
	}
	b.process = cmd
	defer time.AfterFunc(commandTimeout, func() { _ = output.Close() }).Stop()
	said := ""
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		if match := b.listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1], nil
		}
	}
	return "", fmt.Errorf("it never listened, and said:\n%s", said)
}

func (b *browser) stop() {
	if b.session != nil {
		_ = b.call(b.quit, object{}, nil) // it may go before it answers
	}
	if b.process != nil {
		// A browser needs a moment to stop writing to its folder, and a driver never ends by itself.
		defer time.AfterFunc(3*time.Second, func() { _ = b.process.Process.Kill() }).Stop()
		_ = b.process.Wait()
	}
}
