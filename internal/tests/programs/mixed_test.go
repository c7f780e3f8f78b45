package programs

import (
	"strings"
	"testing"

	"github.com/fencesim/fencesim/scenarios"
)

func TestThreeLanguagesShareOneLock(t *testing.T) {
	needsPython(t)
	needsNode(t)
	s, err := scenarios.Load("../../../examples/programs/mixed.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := expectOfSlowRuns(t, s, lost, stale)
	if why := r.Broken[1].Why; !strings.HasPrefix(why, "python-1's write") {
		t.Error(why)
	}
	s.Programs = append(s.Programs[:1], s.Programs[2])
	expectOfSlowRuns(t, s)
}
