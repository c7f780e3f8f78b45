package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/fencesim/fencesim/internal/tests/testkit"
)

func read(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// lint runs actionlint in a repository that has the action and one workflow.
func lint(t *testing.T, workflow string) (string, error) {
	testkit.NeedCommand(t, "actionlint")
	repo := t.TempDir()
	for name, content := range map[string]string{".git/HEAD": "", ".github/workflows/w.yml": workflow, "action.yml": read(t, "action.yml")} {
		path := filepath.Join(repo, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("actionlint")
	cmd.Dir = repo
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheExampleUsesTheActionRightly(t *testing.T) {
	workflow := strings.Replace(read(t, "examples/ci/github.yml"), "fencesim/fencesim@main", "./", 1)
	if out, err := lint(t, workflow); err != nil {
		t.Error(out)
	}
	if out, _ := lint(t, strings.Replace(workflow, "runs: ", "rnus: ", 1)); !strings.Contains(out, `input "rnus" is not defined`) {
		t.Errorf("a wrong input passes: %s", out)
	}
}

// actionlint does not look inside a composite action, so its steps are linted as a job's.
func TestTheActionsSteps(t *testing.T) {
	var action struct {
		Inputs map[string]struct{}
		Runs   struct{ Steps []yaml.MapSlice }
	}
	if err := yaml.Unmarshal([]byte(read(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	type object = map[string]any
	inputs := object{}
	for name := range action.Inputs {
		inputs[name] = object{"type": "string"}
	}
	workflow, err := yaml.Marshal(object{
		"on":   object{"workflow_call": object{"inputs": inputs}},
		"jobs": object{"gate": object{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if out, err := lint(t, string(workflow)); err != nil {
		t.Error(out)
	}
	if _, err := lint(t, strings.Replace(string(workflow), "inputs.seed", "inputs.sead", 1)); err == nil {
		t.Error("a wrong expression passes")
	}
}
