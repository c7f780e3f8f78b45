package project

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
)

const root = "../../.."

var (
	fenced   = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileName = regexp.MustCompile(`file=(\S+)`)
	language = regexp.MustCompile(`\bin=(\w+)`)
	exitLine = regexp.MustCompile(`(?m)^\[exit (\d)\]\n?\z`)
	link     = regexp.MustCompile(`\]\(([^)#\s]*)[^)\s]*\)`)
)

func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/README.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern)) // the patterns are well formed
		for _, path := range paths {
			page, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all[path] = string(page)
		}
	}
	return all
}

// TestTheManualsCommands follows each page in an empty folder. A block marked
// file=NAME is written there, and each command of a console block is run: what
// follows it must be in its output, in order, with "..." for anything at all.
// A page that has blocks marked in=LANGUAGE is followed once for each language, without the blocks of the others.
func TestTheManualsCommands(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	dependOnSources(t)
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, root+"/cmd/simrun").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for path, page := range pages(t) {
		if !strings.Contains(page, "```console") {
			continue
		}
		languages := map[string]bool{}
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			languages[languageOf(block[1])] = true
		}
		if len(languages) > 1 {
			delete(languages, "")
		}
		for chosen := range languages {
			t.Run(filepath.Join(filepath.Base(path), chosen), func(t *testing.T) {
				t.Parallel()
				follow(t, bin, page, chosen)
			})
		}
	}
}

func languageOf(marks string) string {
	if found := language.FindStringSubmatch(marks); found != nil {
		return found[1]
	}
	return ""
}

func follow(t *testing.T, bin, page, chosen string) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(root+"/examples")); err != nil {
		t.Fatal(err)
	}
	if chosen != "" && runtime.GOOS != "linux" {
		t.Skip("programs need Linux")
	}
	if chosen != "" && strings.Contains(page, "PostgreSQL") {
		testkit.NeedPostgres(t)
	}
	switch chosen {
	case "python":
		testkit.NeedPythonLibraries(t)
	case "node":
		if err := os.Symlink(testkit.NodeModules(t, root), filepath.Join(dir, "node_modules")); err != nil {
			t.Fatal(err)
		}
	}
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		if in := languageOf(block[1]); in != "" && in != chosen {
			continue
		}
		if name := fileName.FindStringSubmatch(block[1]); name != nil {
			file := filepath.Join(dir, name[1])
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(block[2]), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		if strings.HasPrefix(block[1], "console") {
			for _, exchange := range strings.Split("\n"+block[2], "\n$ ")[1:] {
				converse(t, bin, dir, exchange)
			}
		}
	}
}

// dependOnSources keeps "go test" from reusing a result once the code that a
// test builds has changed: its cache follows only the files that the test looks at.
func dependOnSources(t *testing.T) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		_, err = os.Lstat(path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func converse(t *testing.T, bin, dir, exchange string) {
	command, shown, _ := strings.Cut(strings.ReplaceAll(exchange, "\\\n", " "), "\n")
	for hint, program := range map[string]string{"python": "python3", ".py": "python3", "node": "node"} {
		if _, err := exec.LookPath(program); err != nil && strings.Contains(command, hint) {
			t.Skipf("the rest of the page needs %s", program)
		}
	}
	if runtime.GOOS != "linux" && strings.Contains(command, "examples/programs") {
		t.Skip("the rest of the page needs Linux")
	}
	wantExit := "0"
	if exit := exitLine.FindStringSubmatch(shown); exit != nil {
		wantExit, shown = exit[1], strings.TrimSuffix(shown, exit[0])
	}
	cmd := exec.Command("bash", "-c", strings.Replace(command, "go run ./cmd/simrun", "simrun", 1))
	cmd.Dir = dir
	cmd.Env = append(
		os.Environ(),
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GITHUB_ACTIONS=",
		"GITHUB_STEP_SUMMARY=",
	)
	out, _ := cmd.CombinedOutput() // judged by its exit code
	if got := strconv.Itoa(cmd.ProcessState.ExitCode()); got != wantExit {
		t.Fatalf("$ %s\nexits %s, not %s:\n%s", command, got, wantExit, out)
	}
	if lacks := missing(string(out), shown); lacks != "" {
		t.Fatalf("$ %s\ndoes not print %q where the page says:\n%s", command, lacks, out)
	}
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// missing is the first piece of what a page shows that the output lacks, or "".
func missing(output, shown string) string {
	rest := squeeze(output)
	for line := range strings.Lines(shown) {
		for piece := range strings.SplitSeq(line, "...") {
			var found bool
			if _, rest, found = strings.Cut(rest, squeeze(piece)); !found {
				return squeeze(piece)
			}
		}
	}
	return ""
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		for _, target := range link.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil &&
				!strings.Contains(target[1], "://") {
				t.Errorf("%s links to %s, which is not there", path, target[1])
			}
		}
		if name := filepath.Base(path); name != "README.md" &&
			!strings.Contains(all[filepath.Join(root, "README.md")], "docs/"+name) {
			t.Errorf("the README does not link to docs/%s", name)
		}
	}
}
