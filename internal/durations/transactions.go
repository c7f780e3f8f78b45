package durations

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// transactionMessage starts the responseMessage of a row that a JMeter Transaction Controller wrote.
const transactionMessage = "Number of samples in transaction"

// transactions makes tasks of JMeter's rows. A transaction is one task, and the rows before it are its steps.
type transactions struct {
	in                           *input
	message, label, thread, idle int  // columns, or -1
	only                         bool // steps are left out
	labelsChosen                 bool // the user has said which labels are tasks
	labels                       names
	timeouts                     map[string]int    // the steps of each thread that have timed out
	timeoutsBefore               map[[2]string]int // the same, when a thread last ended a transaction with some label
}

func newTransactions(in *input, header []string, head []row) *transactions {
	l := &layout{header: header}
	t := &transactions{
		in: in,
		message: l.index(
			"responsemessage",
		),
		label:          l.index("label"),
		thread:         l.index("threadname"),
		idle:           l.index("idletime"),
		labelsChosen:   key(in.By) == "label" || in.filter.testsLabel("label"),
		timeouts:       map[string]int{},
		timeoutsBefore: map[[2]string]int{},
	}
	t.only = !t.labelsChosen && t.message >= 0 && slices.ContainsFunc(head, func(r row) bool {
		return t.message < len(r.cells) && strings.HasPrefix(plainSpaces(r.cells[t.message]), transactionMessage)
	})
	return t
}

// screen is that of a dialect.
func (t *transactions) screen(cells [][]byte, marked bool) (screening, error) {
	thread := cellAt(cells, t.thread)
	message := plainSpaces(string(cellAt(cells, t.message)))
	if !strings.HasPrefix(message, transactionMessage) {
		if marked {
			t.timeouts[string(thread)]++
		}
		if t.only {
			return screening{skip: "a step, not a transaction"}, nil
		}
		return t.withIdleTime(cells, false)
	}
	label := string(cellAt(cells, t.label))
	t.labels.add(label)
	if !t.labelsChosen && (!t.only && t.in.file.Count > 0 || len(t.labels.list) > 1) {
		return screening{}, fmt.Errorf("the transaction %s is not the only kind of row, and some may be steps of others; "+
			`choose the one that holds the lease, as in --select '{label="NAME"}', or compare them with --by label`, quote(label))
	}
	timeouts := t.timeouts[string(thread)]
	if timeouts == 0 {
		return t.withIdleTime(cells, false)
	}
	// A transaction's row says that a step failed, but not how.
	failed := !strings.HasSuffix(message, "failing samples : 0")
	kind := [2]string{string(thread), label}
	stepTimedOut := timeouts > t.timeoutsBefore[kind]
	t.timeoutsBefore[kind] = timeouts
	return t.withIdleTime(cells, failed && stepTimedOut)
}

// withIdleTime adds the pauses between steps, which elapsed leaves out although a lease runs on during them.
func (t *transactions) withIdleTime(cells [][]byte, cutOff bool) (screening, error) {
	cell := cellAt(cells, t.idle)
	if len(cell) == 0 || string(cell) == "0" {
		return screening{cutOff: cutOff}, nil
	}
	millis := cellReader{unit: time.Millisecond, column: `column "IdleTime"`, notation: notation{whole: true}}
	idle, _, err := millis.duration(cell)
	t.in.note("IdleTime was added to elapsed, since a lease runs on between the steps of a transaction.")
	return screening{extra: idle, cutOff: cutOff}, err
}
