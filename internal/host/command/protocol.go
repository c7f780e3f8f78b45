package command

import (
	"errors"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// protocol is the version of the messages. Adding a key to one that we send does not change it.
const protocol = 1

type role string

const (
	workerRole role = "worker"
	targetRole role = "target"
)

type seconds = histfile.Seconds

// nap is the length of a sleep.
type nap seconds

func (n *nap) UnmarshalJSON(raw []byte) error {
	if (*seconds)(n).UnmarshalJSON(raw) != nil { // its advice is for histories
		return errors.New(`"seconds" is a number that is not negative, and at most 292 years`)
	}
	return nil
}

// message is a line that the simulator sends.
type message interface{ kind() string }

// header starts every message.
type header struct {
	Type string `json:"type"`
}

func (h header) kind() string { return h.Type }

type hello struct {
	header
	Protocol int  `json:"protocol"`
	Role     role `json:"role"`
}

// begin starts a run, and gives the settings that a command may want to follow.
type begin struct {
	header
	Contract spec.Contract `json:"contract"`

	Targets  []string `json:"targets,omitempty"`
	Attempts int      `json:"attempts,omitempty"`
	Backoff  *seconds `json:"backoff,omitempty"`

	Target    string         `json:"target,omitempty"`
	Placement spec.Placement `json:"placement,omitempty"`
	Checks    []spec.Check   `json:"checks,omitzero"`
}

// toTask is in every message to a worker's task.
type toTask struct {
	header
	Task int     `json:"task"`
	Now  seconds `json:"now"`
	Lost bool    `json:"lost"`
}

type startTask struct {
	toTask
	Worker   string       `json:"worker"`
	Resource string       `json:"resource"`
	Intent   fence.Intent `json:"intent"`
}

type claimed struct {
	toTask
	Token fence.Token `json:"token"`
	// TTL is null for a lock.
	TTL *seconds `json:"ttl"`
}

type replied struct {
	toTask
	OK       bool          `json:"ok"`
	Value    int64         `json:"value"`
	Version  fence.Version `json:"version"`
	Refusal  []string      `json:"refusal"`
	Stale    bool          `json:"stale"`
	TimedOut bool          `json:"timed_out"`
	Applied  bool          `json:"applied"`
}

type worked struct {
	toTask
	Write bool `json:"write"`
}

type chosen struct {
	toTask
	Choice string `json:"choice"`
}

type create struct {
	header
	Resource     string        `json:"resource"`
	Value        int64         `json:"value"`
	Version      fence.Version `json:"version"`
	HighestToken fence.Token   `json:"highest_token"`
}

// access is a read. What a request does not carry is null.
type access struct {
	header
	Resource   string       `json:"resource"`
	Now        seconds      `json:"now"`
	Intent     fence.Intent `json:"intent"`
	Token      *fence.Token `json:"token"`
	Generation *fence.Token `json:"generation"`
}

type commit struct {
	access
	Expected *fence.Version `json:"expected"`
	Value    int64          `json:"value"`
	Stamp    uint32         `json:"stamp"`
}

// answer is a line that a command sends.
type answer struct {
	Protocol int  `json:"protocol"`
	OK       bool `json:"ok"`
	// Error is an exception in the code under test.
	Error string `json:"error"`

	Call    string           `json:"call"`
	Target  string           `json:"target"`
	Seconds *nap             `json:"seconds"`
	Options []string         `json:"options"`
	Outcome *history.Outcome `json:"outcome"`

	Value   *int64         `json:"value"`
	Version *fence.Version `json:"version"`
	Stamp   *uint32        `json:"stamp"`
	Refusal []string       `json:"refusal"`
}
