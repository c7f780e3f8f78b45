package durations

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFilesThatShareRecordsDrawAWarning(t *testing.T) {
	export := func(from, to int) string {
		rows := "started_at,duration_s\n"
		for i := from; i < to; i++ {
			rows += fmt.Sprintf("%s,1.%03d\n", time.Unix(1767225600+60*int64(i), 0).UTC().Format(time.RFC3339), i)
		}
		path := filepath.Join(t.TempDir(), "tasks.csv")
		if err := os.WriteFile(path, []byte(rows), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for from, warns := range map[int]bool{50: true, 100: false} {
		data, err := Read([]string{export(0, 100), export(from, 200)}, nil, Options{Timeline: true})
		if err != nil {
			t.Fatal(err)
		}
		if notes := strings.Join(data.Files[1].Notes, " "); strings.Contains(notes, "counted twice") != warns {
			t.Errorf("from row %d the notes are %q", from, notes)
		}
	}
}

func TestLongPausesAreJoinedWhenTimesAreWholeSeconds(t *testing.T) {
	var pauses []pause
	for i := range time.Duration(6) {
		pauses = append(pauses, pause{at: (i * 2600 * time.Millisecond).Truncate(time.Second), length: 2595 * time.Millisecond})
	}
	for i := range time.Duration(3) {
		pauses = append(pauses, pause{at: time.Minute + i*time.Second, length: 5 * time.Millisecond})
	}
	if stalls := stallsOf(pauses, 100*time.Millisecond); len(stalls) != 4 || stalls[0].length < 15*time.Second {
		t.Errorf("got %v", stalls)
	}
}
