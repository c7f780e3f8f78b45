package testkit

import (
	"os"
	"os/exec"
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
	out, err := exec.Command("python3", append([]string{"-c", find}, strings.Fields(pythonLibraries)...)...).Output()
	if err != nil {
		return err.Error()
	}
	return string(out)
})

// NeedPythonLibraries is like [NeedCommand], for a python3 that has the client libraries.
func NeedPythonLibraries(t testing.TB) {
	t.Helper()
	NeedCommand(t, "python3")
	missing := missingPythonLibraries()
	if missing == "" {
		return
	}
	if os.Getenv("FENCESIM_CI") != "" {
		t.Fatalf("python3 lacks %s; .ci/run must install them", missing)
	}
	t.Skipf("python3 lacks %s", missing)
}
