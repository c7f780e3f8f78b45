package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// pythonLibraries are those that install_python in scripts/tools.sh installs.
const pythonLibraries = "redis asyncpg psycopg2 psycopg sqlalchemy requests httpx aiohttp boto3 openai anthropic " +
	"langgraph uvloop gevent"

var missingPythonLibraries = sync.OnceValue(func() string {
	const find = `import importlib.util, sys
print(*(name for name in sys.argv[1:] if not importlib.util.find_spec(name)), end="")`
	isExcused := func(library string) bool { return library == os.Getenv("FENCESIM_PYTHON_LACKS") }
	needed := slices.DeleteFunc(strings.Fields(pythonLibraries), isExcused)
	out, err := exec.Command("python3", append([]string{"-c", find}, needed...)...).Output()
	if err != nil {
		return err.Error()
	}
	return string(out)
})

// NeedPythonLibraries is like [NeedCommand], for a python3 that has the client libraries.
func NeedPythonLibraries(t testing.TB) {
	t.Helper()
	NeedCommand(t, "python3")
	if missing := missingPythonLibraries(); missing != "" {
		lack(t, "python3 lacks "+missing)
	}
}

// NodeModules is like [NeedCommand], for node and the libraries at the repository's root. It returns their folder.
func NodeModules(t testing.TB, root string) string {
	t.Helper()
	NeedCommand(t, "node")
	modules, err := filepath.Abs(filepath.Join(root, "node_modules"))
	if err == nil {
		_, err = os.Stat(filepath.Join(modules, "ioredis"))
	}
	if err != nil {
		lack(t, "the libraries for Node are not installed; run npm ci at the repository's root")
	}
	return modules
}

// NeedPostgres is like [NeedCommand], for PostgreSQL's server.
func NeedPostgres(t testing.TB) {
	t.Helper()
	if installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); installed == nil {
		NeedCommand(t, "initdb")
	}
}

// lack skips a test, or in CI fails it.
func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FENCESIM_CI") != "" {
		t.Fatal(what + "; .ci/run must see to that")
	}
	t.Skip(what)
}
