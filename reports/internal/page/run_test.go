package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/story/narrate"
	ht "github.com/fencesim/fencesim/internal/tests/historytest"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

func TestAVeryLongHistoryIsCutAroundItsViolationAndSaysSo(t *testing.T) {
	const most = 3000
	b := ht.New()
	for len(b.Events) < most+1000 {
		b.Zombie(0)
	}
	last := b.Last(history.Wrote)
	view, err := Run{
		History: &b.History,
		Story:   narrate.Story(&b.History, -1),
		Focus:   last,
		Broken:  []invariants.Violation{{Invariant: "x", Event: last}},
	}.view(
		most,
	)
	if err != nil {
		t.Fatal(err)
	}
	packed, _ := base64.URLEncoding.DecodeString(view.Data)
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	var data struct {
		First, Focus int
		Broken       map[int][]string
		Steps        struct{ Say []string }
	}
	if err := json.NewDecoder(z).Decode(&data); err != nil {
		t.Fatal(err)
	}
	if len(data.Steps.Say) != most || data.First+data.Focus != last || data.Broken[data.Focus] == nil ||
		!strings.Contains(data.Steps.Say[data.Focus], "write lands") {
		t.Errorf("%d steps from %d, opening on %d", len(data.Steps.Say), data.First, data.Focus)
	}
	if len(view.Notes) != 1 || len(view.Plain) != maxPlain+1 || !strings.HasSuffix(view.Plain[0].Text, "earlier steps") {
		t.Errorf("notes %q, and %d lines without scripts", view.Notes, len(view.Plain))
	}
}
