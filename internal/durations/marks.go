package durations

import (
	"fmt"
	"slices"
	"strings"
)

// marker is the way in which a column shows that a timeout cut a task off.
type marker byte

const (
	noMarker marker = iota
	byWord          // it says "timeout" or the like
	byFlag          // it is true, or 1
	// bySetting is for a "timeout" that holds numbers, where 1 is more likely a length than a mark.
	bySetting
)

var (
	errorWords  = []string{"error", "errors", "err", "exception", "exceptions", "exc", "failure", "failures"}
	statusWords = []string{"status", "state", "outcome", "result", "conclusion", "reason"}
	// detailWords name the parts of a status that is an object.
	detailWords = []string{
		"message",
		"msg",
		"code",
		"type",
		"kind",
		"name",
		"text",
		"value",
		"detail",
		"details",
		"description",
	}
	statusKeys = []string{
		"errorcode",
		"errortype",
		"errormsg",
		"errormessage",
		"errmsg",
		"lasterror",
		"responsecode",
		"responsemessage",
		"statuscode",
	}
	flagKeys = []string{"istimeout", "wastimeout", "hastimedout", "didtimeout", "censored", "iscensored", "cutoff"}
)

// markerOf judges a column by its name, and by its values where the name leaves a doubt.
func markerOf(name string, values []string) marker {
	last := lastPart(name)
	parent := lastPart(strings.TrimSuffix(name[:len(name)-len(last)], "."))
	switch k := key(last); {
	case k == "timeout" && slices.ContainsFunc(values, looksMeasured) && !slices.Contains(values, "0"):
		return bySetting
	case k == "timeout", slices.Contains(flagKeys, k),
		(strings.HasSuffix(k, "timedout") || strings.HasSuffix(k, "deadlineexceeded")) && !hasWord(last, "not"):
		return byFlag
	case hasWord(name, errorWords...), hasWord(last, statusWords...), slices.Contains(statusKeys, k),
		hasWord(parent, statusWords...) && hasWord(last, detailWords...):
		return byWord
	}
	return noMarker
}

func (m marker) marks(cell []byte) bool {
	switch m {
	case byWord:
		return saysTimeout(cell)
	case byFlag:
		return isTrue(cell)
	}
	return m == bySetting && isTrue(cell) && string(cell) != "1"
}

// markColumn is a column that may mark tasks.
type markColumn struct {
	marker
	column int
	name   string
	ones   bool // a 1 was taken for a length
}

// read reports whether a cell marks its task.
func (m *markColumn) read(in *input, cell []byte) (bool, error) {
	if m.marker == bySetting && in.CutOff == 0 {
		m.ones = m.ones || string(cell) == "1"
		if m.ones && string(cell) == "0" {
			return false, fmt.Errorf(
				"%s was taken for the length of a timeout, and this 0 suggests that 1 marks a task that was cut off; "+
					"if so rename it timed_out, and if not add --cut-off none",
				quote(m.name),
			)
		}
	}
	return m.marks(cell), nil
}

func isTrue(cell []byte) bool {
	switch string(cell) {
	case "true", "True", "TRUE", "t", "T", "yes", "Yes", "YES", "y", "Y", "1":
		return true
	}
	return false
}
