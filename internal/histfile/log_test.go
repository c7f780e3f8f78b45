package histfile

import (
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A field that is added to Fields and not to the packer would be lost without a word.
func TestEveryFieldSurvivesPacking(t *testing.T) {
	for field := range reflect.TypeFor[Fields]().Fields() {
		want := Line{Place: Place{Line: 7}, FileIndex: 3}
		value := reflect.ValueOf(&want.Fields).Elem().FieldByIndex(field.Index)
		switch {
		case value.CanInt():
			value.SetInt(-5)
		case value.CanUint():
			value.SetUint(1<<64 - 1)
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		default:
			value.SetString("é\x00")
		}
		var got Line
		unpack(pack(nil, &want), &got)
		if got != want {
			t.Errorf("%s: got %+v, want %+v", field.Name, got, want)
		}
	}
}

func TestALongLogGoesToAFileThatLeavesNoTrace(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	padding := strings.Repeat("x", 1<<20)
	var content strings.Builder
	for i := range 20 {
		content.WriteString(`{"at":` + strconv.Itoa(i) + `,"event":"noted","text":"` + padding + `"}` + "\n")
	}
	log, err := read(content.String())
	if err != nil || log.lines.file == nil {
		t.Fatalf("the lines are not in a file, or: %v", err)
	}
	lines, err := log.Select(func(seq int) bool { return seq%9 == 1 })
	if err != nil || len(lines) != 3 {
		t.Fatalf("got %d lines, or: %v", len(lines), err)
	}
	for i, l := range lines {
		seq := 9*i + 1
		if l.At != time.Duration(seq)*time.Second || l.Place != (Place{"h.jsonl", seq + 1}) || l.Text != padding {
			t.Errorf("line %d is %s, at %s", seq+1, l.Place, l.At)
		}
	}
	expectEmpty := func(when string) {
		entries, err := os.ReadDir(folder)
		if err != nil || len(entries) > 0 {
			t.Errorf("%s, the folder has %v, or: %v", when, entries, err)
		}
	}
	if runtime.GOOS != "windows" {
		expectEmpty("while the log is open")
	}
	err = log.Close()
	if err != nil {
		t.Fatal(err)
	}
	expectEmpty("after Close")

	t.Setenv("TMPDIR", folder+"/missing")
	t.Setenv("TMP", folder+"/missing")
	_, err = read(content.String())
	if err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("with no temporary folder, got %v", err)
	}
}

func TestTheWaysToGiveAnInterval(t *testing.T) {
	for _, content := range []string{
		`{"at_earliest":7.5,"at":10,"event":"read"}`,
		`{"at":"2026-03-05T14:00:10Z","at_earliest":"2026-03-05T15:00:07.5+01:00","event":"read"}`,
		`{"at":10,"logged_within":"2500ms","event":"read"}`,
		`{"format":1,"logged_within":2.5}` + "\n" + `{"at":10,"event":"read"}`,
		`{"format":1,"logged_within":"1m","time_unit":"ms"}` + "\n" + `{"at":10000,"at_earliest":7500,"event":"read"}`,
	} {
		log, err := read(content)
		if err != nil {
			t.Fatal(err)
		}
		l := linesOf(t, log)[0]
		if !l.HasLag || l.Lag != 2500*time.Millisecond {
			t.Errorf("%s: got a lag of %s", content, l.Lag)
		}
	}
}
