package redis

import (
	"strings"
	"testing"
)

func TestOnlyASetWithNoConditionReplacesAValue(t *testing.T) {
	for line, want := range map[string]bool{
		"SET k v": true, "SET k v XX PX 5": true, "SET k IFEQ": true,
		"SET k v NX": false, "SET k v ifeq v PX 5": false, "SET k v IFDNE 0": false,
	} {
		if got := newCommand(strings.Fields(line)).replaces(true); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}
