package invariants_test

import (
	"fmt"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

func TestNoLostUpdate(t *testing.T) {
	const a = "wrote A intent=1 stamp=1 version=1 value=5;"
	judge(t, invariants.NoLostUpdate, []example{
		{name: "unread", events: a + "!wrote B intent=2 stamp=2", why: "replaced a write by A that it had not read"},
		{name: "read", events: a + "wrote B intent=2 stamp=2 basis=1"},
		{name: "unread, with the right version", events: a + "!wrote B intent=2 stamp=2 expected=1"},
		{name: "unread, with the same value", events: a + "!wrote B intent=2 stamp=2 value=5"},
		{
			name:   "an empty write between",
			events: a + "touched version=2 stamp=1 value=5; wrote B intent=2 stamp=2 basis=1 expected=1 version=3",
		},
		{name: "its own other task", events: a + "!wrote A intent=2 stamp=2", why: "another of its tasks"},
		{name: "its own intent", events: a + "wrote A intent=1 stamp=2"},
		{name: "a late copy over a newer write", events: a + "wrote B intent=2 stamp=2 basis=1; !wrote A intent=1 stamp=1"},
		{name: "an addition", events: a + "added B intent=2 stamp=2"},
		{name: "another record", events: a + "wrote B intent=2 stamp=2 resource=s; wrote B intent=3 stamp=3 target=cache"},
		{name: "gone", events: a + "!read B", why: "had disappeared when B read it"},
		{name: "altered", events: a + "!read B stamp=1 value=6"},
		{name: "still there", events: a + "read B stamp=1 value=5"},
		{name: "not yet at a replica", events: a + "read B", setup: replicated},
	})
}

func TestOneCommitPerVersion(t *testing.T) {
	judge(t, invariants.OneCommitPerVersion, []example{
		{name: "twice", events: "wrote A expected=7; !wrote B expected=7", why: "version 7 of r at db, as a commit by A"},
		{name: "twice against version 0", events: "added A expected=0; !merged B expected=0"},
		{
			name:   "with others between",
			events: "wrote A expected=7; wrote B expected=8; wrote B expected=9; !wrote B expected=7",
			why:    "by A",
		},
		{name: "in turn", events: "wrote A expected=7; wrote B expected=8"},
		{name: "out of turn", events: "wrote A expected=8; wrote B expected=7"},
		{name: "the second refused", events: "wrote A expected=7; refused B expected=7"},
		{name: "the second deduplicated", events: "wrote A expected=7; deduplicated A expected=7"},
		{name: "against no version", events: "wrote A; wrote B; wrote A expected=0"},
		{
			name:   "other records",
			events: "wrote A expected=7; wrote B expected=7 resource=s; wrote B expected=7 target=cache",
		},
	})
}

func TestTokenOrder(t *testing.T) {
	judge(t, invariants.TokenOrder, []example{
		{name: "lower", events: "wrote B token=2; !wrote A token=1", why: "token 1 after token 2"},
		{name: "equal, then higher", events: "wrote B token=2; wrote A token=2; wrote A token=3"},
		{name: "lower, refused", events: "wrote B token=2; refused A token=1"},
		{name: "the higher only read", events: "read B token=2; wrote A token=1"},
		{name: "the higher was refused", events: "refused B token=2; wrote A token=1"},
		{name: "no token", events: "wrote B token=2; wrote A"},
		{name: "no token between", events: "wrote B token=2; wrote A; !wrote A token=1"},
		{name: "another target", events: "wrote B token=2; wrote A token=1 target=cache"},
		{
			name:   "below the initial token",
			events: "!wrote A token=1",
			setup:  func(s *history.Setup) { s.Resources[0].HighestToken = 2 },
		},
	})
}

func TestAtMostOnce(t *testing.T) {
	judge(t, invariants.AtMostOnce, []example{
		{name: "written twice", events: "wrote A intent=1; !wrote A intent=1", why: "wrote r at db twice"},
		{name: "added again after a crash", events: "added A intent=1; died A intent=1; restarted A; !added A intent=1"},
		{name: "two intents", events: "wrote A intent=1; wrote A intent=2"},
		{name: "deduplicated", events: "wrote A intent=1; deduplicated A intent=1"},
		{name: "refused, then written", events: "refused A intent=1; wrote A intent=1"},
		{name: "two targets", events: "wrote A intent=1; wrote A intent=1 target=cache"},
		{name: "undone", events: "wrote A intent=1; wrote A intent=1 compensating"},
		{name: "undone and written again", events: "wrote A intent=1; wrote A intent=1 compensating; !wrote A intent=1"},
		{name: "no intent", events: "wrote A; wrote A"},
		{name: "two effects", events: "effect A intent=1 peer=mail; !effect A intent=1 peer=mail", why: "twice at mail"},
		{
			name:   "a write and its effect",
			events: "wrote A intent=1; effect A intent=1 peer=mail; effect A intent=2 peer=mail",
		},
	})
}

func TestEvidence(t *testing.T) {
	const granted = "granted A grant=1 token=4;"
	judge(t, invariants.Evidence, []example{
		{name: "whole", events: granted + "wrote A intent=1 grant=1 token=4 expected=0 version=1", setup: contract},
		{name: "no intent", events: "!wrote A version=1", why: "no intent"},
		{
			name:   "no expected version",
			events: "!wrote A intent=1 token=4 version=1",
			why:    "no expected version",
			setup:  contract,
		},
		{name: "no token", events: "!wrote A intent=1 expected=0 version=1", why: "no token", setup: contract},
		{
			name:   "another's token",
			events: granted + "!wrote A intent=1 grant=1 token=5 expected=0 version=1",
			why:    "not its grant's",
			setup:  contract,
		},
		{name: "a contract with neither", events: "wrote A intent=1 version=1"},
		{
			name:   "no release",
			events: "!wrote A intent=1 version=1",
			why:    "no release",
			setup:  func(s *history.Setup) { s.Actors[0].Release = "" },
		},
		{name: "no result", events: "!wrote A intent=1", why: "no resulting version"},
		{name: "refused", events: "refused A", setup: contract},
	})
}

func TestResourceRule(t *testing.T) {
	bounds := func(s *history.Setup) {
		s.Resources[0].HasMin, s.Resources[0].HasMax, s.Resources[0].Max = true, true, 9
	}
	judge(t, invariants.ResourceRule, []example{
		{name: "below", events: "!wrote A value=-1", why: "below its minimum of 0", setup: bounds},
		{name: "above", events: "!added A value=10", why: "above its maximum of 9", setup: bounds},
		{name: "at the bounds", events: "wrote A value=0; wrote A value=9", setup: bounds},
		{
			name:   "a resource with no rule",
			events: "wrote A resource=s value=-1; wrote A resource=s value=10",
			setup:  bounds,
		},
	})
}

func TestMergePreserves(t *testing.T) {
	merged := func(who string, stamp, basis int, fields ...int64) string {
		var value int64
		for i, f := range fields {
			value |= f << (16 * i)
		}
		return fmt.Sprintf("merged %s stamp=%d basis=%d value=%d", who, stamp, basis, value)
	}
	a := merged("A", 1, 0, 1) + ";"
	judge(t, invariants.MergePreserves, []example{
		{name: "different fields", events: a + merged("B", 2, 0, 1, 2)},
		{name: "a field put back", events: a + "!" + merged("B", 2, 0, 0, 2), why: "field 1"},
		{name: "the same field, unread", events: a + "!" + merged("B", 2, 0, 2)},
		{name: "the same field, read", events: a + merged("B", 2, 1, 2)},
		{name: "the last field", events: merged("A", 1, 0, 0, 0, 0, 1) + ";!" + merged("B", 2, 0, 2), why: "field 4"},
		{name: "sent to a person", events: a + "refused B refusal=merge_conflict; finished B outcome=manual-merge"},
	})
}
