package programs

import (
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/pagetest"
	"github.com/fencesim/fencesim/sim"
)

func TestPagesAndLanesAgreeWithTheHistoryOfAProgram(t *testing.T) {
	oneLockForAll := embeddedRedis
	oneLockForAll.servers = strings.Replace(embeddedRedis.servers, `"lock:*"`, `"lock:7"`, 1)
	for name, stack := range map[string]stack{"a lock for each record": embeddedRedis, "one lock for all": oneLockForAll} {
		t.Run(name, func(t *testing.T) {
			var seen pagetest.Seen
			s := stack.scenario(t, "LOCK: true, CHECK: fence, RELEASE: delete", "[lease-expiry, crash, failover]")
			for seed := 1; seed <= 8; seed++ {
				r, err := sim.Replay(s, sim.Options{Seed: strconv.Itoa(seed), AllowCommands: true})
				if err != nil {
					t.Fatal(err)
				}
				seen.Compare(t, r)
			}
			t.Logf("%+v", seen)
			if seen.Owned == 0 || seen.Forgotten == 0 || seen.Cells < seen.Steps {
				t.Errorf("too little was compared: %+v", seen)
			}
		})
	}
}
