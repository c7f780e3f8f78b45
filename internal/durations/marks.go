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
	byHTTPStatus // it is 408 or 504, or says so in words
	byGRPCStatus // it is 4, or says so in words
	byMention    // the text of a log line says so, though it may only name a setting
	byMessage    // a record's message says that a timeout struck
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
		"responsemessage",
		"statusdescription",
	}
	httpStatusKeys = []string{
		"status",
		"statuscode",
		"responsecode",
		"httpstatus",
		"httpstatuscode",
		"httpresponsestatuscode",
	}
	flagKeys = []string{"istimeout", "wastimeout", "hastimedout", "didtimeout", "censored", "iscensored", "cutoff"}
)

// markerOf judges a column by its name, and by its values where the name leaves a doubt.
func markerOf(name string, values []string) marker {
	last := lastPart(name)
	parent := lastPart(strings.TrimSuffix(name[:len(name)-len(last)], "."))
	switch k := key(last); {
	case name == mentionField:
		return byMention
	case hasWord(last, "stacktrace", "stack"): // it names every filter and timer on the way
		return noMarker
	case hasWord(name, "grpc", "rpc") && hasWord(last, "status", "code"):
		return byGRPCStatus
	case slices.Contains(httpStatusKeys, k) && !hasWord(name, errorWords...):
		return byHTTPStatus
	case k == "timeout" && slices.ContainsFunc(values, looksMeasured) && !slices.Contains(values, "0"):
		return bySetting
	case k == "timeout", slices.Contains(flagKeys, k),
		(strings.HasSuffix(k, "timedout") || strings.HasSuffix(k, "deadlineexceeded")) && !hasWord(last, "not"):
		return byFlag
	case hasWord(name, errorWords...), hasWord(last, statusWords...), slices.Contains(statusKeys, k),
		hasWord(parent, statusWords...) && hasWord(last, detailWords...):
		return byWord
	case name == "msg" || name == "message":
		return byMessage
	}
	return noMarker
}

func (m marker) marks(cell []byte) bool {
	switch m {
	case byWord, byMention:
		return saysTimeout(cell)
	case byMessage:
		return saysTimeout(cell) && timedOutWords.Match(cell)
	case byHTTPStatus:
		return string(cell) == "408" || string(cell) == "504" || saysTimeout(cell)
	case byGRPCStatus:
		return string(cell) == grpcDeadlineExceeded || saysTimeout(cell)
	case byFlag:
		return isTrue(cell)
	}
	return m == bySetting && isTrue(cell) && string(cell) != "1"
}

const grpcDeadlineExceeded = "4"

// labelMarksTimeout judges a label, tag or attribute on its own.
func labelMarksTimeout(name, value string) bool {
	cell := []byte(value)
	// Reading a name is slow, and few values could be a mark.
	if !byHTTPStatus.marks(cell) && !byGRPCStatus.marks(cell) && !isTrue(cell) {
		return false
	}
	if name == "code" { // as Prometheus's client libraries name a status
		return byHTTPStatus.marks(cell)
	}
	return markerOf(name, []string{value}).marks(cell)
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
