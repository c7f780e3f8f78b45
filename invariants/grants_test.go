package invariants_test

import (
	"testing"

	"github.com/fencesim/fencesim/invariants"
)

func TestSingleWriter(t *testing.T) {
	const a, forgotten = "granted A grant=1 until=10;", "granted A grant=1 until=10; forgotten A grant=1;"
	judge(t, invariants.SingleWriter, []example{
		{name: "two live grants", events: a + "!granted B grant=2", why: "B was granted r while A's grant was still live."},
		{name: "after a release", events: a + "released A grant=1; granted B grant=2"},
		{name: "after a reclaim", events: a + "reclaimed A grant=1; granted B grant=2"},
		{name: "past its deadline but not reclaimed", events: a + "!granted B grant=2 at=99"},
		{name: "its holder only stopped believing", events: a + "let-go A grant=1; !granted B grant=2"},
		{
			name:   "its holder only still believes",
			events: a + "entered A grant=1 state=CLAIMED; reclaimed A grant=1; granted B grant=2; entered B grant=2 state=CLAIMED",
		},
		{name: "under another name", events: a + "!granted B grant=2 key=R", why: "under the name r"},
		{name: "another resource", events: a + "granted B grant=2 resource=s key=s"},
		{
			name:   "a release ends only the grant it names",
			events: a + "released A grant=1; granted B grant=2; released A grant=1; !granted A grant=3",
		},
		{name: "forgotten", events: forgotten + "!granted B grant=2 at=9.999999999", why: "had forgotten it"},
		{name: "forgotten, at its deadline", events: forgotten + "granted B grant=2 at=10"},
		{
			name:   "forgotten after a renewal",
			events: a + "renewed A grant=1 until=20; forgotten A grant=1; !granted B grant=2 at=15",
		},
		{name: "forgotten and given up", events: forgotten + "let-go A grant=1; granted B grant=2"},
		{name: "forgotten and released", events: forgotten + "released A grant=1; granted B grant=2"},
		{
			name:   "a live grant behind a dead one",
			events: "granted A grant=1 until=2; forgotten A grant=1; granted B grant=2 until=9; !granted A grant=3",
			why:    "B's grant",
		},
	})
}

func TestNoStaleApply(t *testing.T) {
	const a, handed = "granted A grant=1;", "granted A grant=1; reclaimed A grant=1; granted B grant=2;"
	judge(t, invariants.NoStaleApply, []example{
		{name: "under a live grant", events: a + "wrote A grant=1; reclaimed A grant=1"},
		{name: "after a reclaim", events: a + "reclaimed A grant=1; !wrote A grant=1", why: "had been reclaimed."},
		{name: "after a reclaim and a grant", events: handed + "!wrote A grant=1", why: "and a newer one made to B"},
		{
			name:   "after a release and a grant",
			events: a + "released A grant=1; granted B grant=2; !added A grant=1",
			why:    "a newer grant had been made to B",
		},
		{name: "after a release alone", events: a + "released A grant=1; wrote A grant=1"},
		{name: "a newer grant under another name", events: a + "granted B grant=2 key=R; !merged A grant=1"},
		{name: "a newer grant of another resource", events: a + "granted B grant=2 resource=s; wrote A grant=1"},
		{name: "refused", events: handed + "refused A grant=1"},
		{name: "under no grant", events: handed + "wrote A"},
		{name: "remote, unvisited", events: handed + "wrote A grant=1", setup: remote},
		{
			name:   "remote, after a newer read",
			events: handed + "read B grant=2; !wrote A grant=1",
			why:    "B had been there",
			setup:  remote,
		},
		{name: "remote, after a newer write", events: handed + "wrote B grant=2; !wrote A grant=1", setup: remote},
		{
			name:   "remote, with equal tokens",
			events: "granted A grant=1 token=1; granted B grant=2 token=1; wrote B grant=2 token=1; !wrote A grant=1 token=1",
			setup:  remote,
		},
		{name: "remote, after a read under no grant", events: handed + "read B verifying; wrote A grant=1", setup: remote},
		{name: "remote, after a refused visit", events: handed + "refused B grant=2; wrote A grant=1", setup: remote},
		{
			name:   "remote, after a visit to another target",
			events: handed + "read B grant=2 target=cache; wrote A grant=1",
			setup:  remote,
		},
		{
			name:   "remote, after an older visit",
			events: handed + "read A grant=1; wrote B grant=2; wrote B grant=2",
			setup:  remote,
		},
	})
}

func TestExclusiveWork(t *testing.T) {
	judge(t, invariants.ExclusiveWork, []example{
		{name: "overlap", events: "work-began A; !work-began B", why: "while A was still inside"},
		{name: "in turn", events: "work-began A; work-ended A; work-began B"},
		{name: "after a death", events: "work-began A; died A; work-began B"},
		{name: "after a reclaim", events: "granted A grant=1; work-began A; reclaimed A grant=1; !work-began B"},
		{name: "on two resources", events: "work-began A; work-began B resource=s"},
		{name: "one worker again", events: "work-began A; work-began A; work-ended A; work-began B"},
	})
}

func TestBoundedHold(t *testing.T) {
	judge(t, invariants.BoundedHold, []example{
		{
			name:   "too long",
			events: "began A; !ended A at=5.001",
			why:    "open for 5.001s, and the limit is 5s",
			setup:  maxHold,
		},
		{name: "at the limit", events: "began A; ended A at=5", setup: maxHold},
		{name: "never closed", events: "began B; !settled at=6", why: "B kept", setup: maxHold},
		{name: "closed before the end", events: "began A; ended A; settled at=60", setup: maxHold},
		{name: "each on its own", events: "began A; ended A at=4; began A at=4; ended A at=8", setup: maxHold},
		{name: "no limit", events: "began A; ended A at=999"},
	})
}
