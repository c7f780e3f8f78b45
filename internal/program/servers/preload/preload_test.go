package preload_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/preload"
)

func TestAnotherProgramReadsTheClock(t *testing.T) {
	clock, err := preload.NewClock(t.Context(), t.TempDir())
	var missing *servers.Missing
	var unsupported *servers.Unsupported
	if (errors.As(err, &missing) || errors.As(err, &unsupported)) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer clock.Close()
	for _, now := range []time.Duration{time.Hour, time.Minute} {
		if err := clock.Set(now); err != nil {
			t.Fatal(err)
		}
		date := exec.Command("date", "+%s")
		date.Env = clock.Env()
		printed, err := date.Output()
		want := strconv.FormatInt(servers.Epoch.Add(now).Unix(), 10)
		if err != nil || strings.TrimSpace(string(printed)) != want {
			t.Errorf("date printed %q, %v; want %s", printed, err, want)
		}
	}
}
