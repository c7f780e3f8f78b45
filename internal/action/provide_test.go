package action

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fencesim/fencesim/internal/tests/testkit"
)

func TestProvidingSimrun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for go and curl are shell scripts")
	}
	testkit.NeedCommand(t, "bash")
	script, err := filepath.Abs("provide.sh")
	if err != nil {
		t.Fatal(err)
	}
	read(t, "internal/action/provide.sh") // so that the test's cache follows it
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("PROVIDE", script)
		return nil
	}})
}
