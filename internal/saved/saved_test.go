package saved

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func search(t *testing.T, s spec.Scenario) []sim.Failure {
	t.Helper()
	s.Targets[0] = s.Targets[0].Checking()
	r, err := sim.Run(t.Context(), s, sim.Options{Runs: 300, NoRemedies: true})
	if err != nil || len(r.Broken) == 0 {
		t.Fatalf("nothing broke: %v", err)
	}
	return r.Broken
}

func TestASavedFailureIsTheSameRunWithoutItsFilesOfDurations(t *testing.T) {
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Work.Duration = dist.Samples(
		"work.csv",
		[]time.Duration{1234 * time.Millisecond, 3210 * time.Millisecond, 7 * time.Second, 51 * time.Second},
	)
	s.Network.Latency = dist.Samples(
		"net.csv",
		[]time.Duration{1357 * time.Microsecond, 24680 * time.Microsecond, time.Second},
	)
	s.Faults = []spec.Fault{{Name: history.Delay, Size: new(s.Work.Duration)}}
	folder := Folder{Dir: t.TempDir()}
	for _, f := range search(t, s) {
		f.Story = measured.Detached(f.Story)
		path, err := folder.Save("s.yaml", &f)
		if err != nil {
			t.Fatal(err)
		}
		saved, err := scenarios.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		run, err := sim.Replay(saved, sim.Options{})
		if err != nil || run.Answer != sim.StillFails || run.Digest != f.History.Digest() {
			t.Errorf("%s replays differently: %v", f.Invariant, err)
		}
	}
	if got := s.Faults[0].Size.String(); got != "file(work.csv)" {
		t.Errorf("the design was changed to %s", got)
	}
}

func TestSaveLeavesOtherFilesAlone(t *testing.T) {
	f := search(t, spec.Default(spec.Leased, spec.Colocated))[0]
	f.Why = "one line\nworkers: 99"
	dir := t.TempDir()
	mine := filepath.Join(dir, "scenario-"+string(f.Invariant)+".yaml")
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"scenario", "", "..", "/etc/x", `C:\x`, "名前", strings.Repeat("long ", 200)} {
		f.Story.Name = name + "."
		path, err := (&Folder{Dir: dir}).Save("a\nb.yaml", &f)
		if err != nil || filepath.Dir(path) != dir || path == mine {
			t.Fatalf("%q was saved as %q: %v", name, path, err)
		}
		if saved, err := scenarios.Load(path); err != nil || saved.Name != f.Story.Name {
			t.Errorf("%q came back as %q: %v", name, saved.Name, err)
		}
	}
}
