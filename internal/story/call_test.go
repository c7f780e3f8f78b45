package story

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

func TestStepsAboutCallsNameTheOperationAndTheService(t *testing.T) {
	message := Step{
		Worker:    "pod-1",
		Site:      history.UserRequest,
		Operation: "EVAL extend",
		Service:   "redis-2",
		Wait:      3 * time.Second,
	}
	before := message
	before.Site = history.BeforeCall
	with := func(s Step, f history.Fault, variant string, nth int) Step {
		s.Verb, s.Variant, s.Nth = Verb(f), variant, nth
		return s
	}
	for _, c := range []struct {
		want            Step
		sentence, older string
	}{
		{
			with(message, history.Delay, "", 2),
			`delay pod-1's "EVAL extend" to redis-2 by 3s (time 3)`,
			`delay pod-1's EVAL extend to redis-2 by 3s (time 3)`,
		},
		{
			with(before, history.Partition, "on the way to the other services", 0),
			`cut pod-1 off on the way to the other services before "EVAL extend" to redis-2 for 3s`,
			`cut pod-1 off on the way to the other services at its EVAL extend to redis-2 for 3s`,
		},
		{
			with(before, history.ClockSkew, "that service's clock runs 10% fast for", 1),
			`with pod-1 before "EVAL extend" to redis-2, that service's clock runs 10% fast for 3s (time 2)`,
			`with pod-1 at its EVAL extend to redis-2, that service's clock runs 10% fast for 3s (time 2)`,
		},
		{
			with(before, history.Failover, ThatService, 0),
			`with pod-1 before "EVAL extend" to redis-2, that service fails over and is away for 3s`,
			`with pod-1 at its EVAL extend to redis-2, that service fails over in 3s`,
		},
	} {
		if got := c.want.String(); got != c.sentence {
			t.Errorf("written as %q, want %q", got, c.sentence)
		}
		for _, sentence := range []string{c.sentence, c.older} {
			if got, err := Parse(sentence); err != nil || got != c.want {
				t.Errorf("%q read back as %#v, %v", sentence, got, err)
			}
		}
	}
}

func TestAFailoverIsReadInItsOlderWordsToo(t *testing.T) {
	for _, place := range []string{"A after-read, the coordinator", "A awaiting the reply to its claim, locks"} {
		sentence := "with " + place + " fails over and is away for 70s (task 2)"
		step, err := Parse("with " + place + " fails over in 70s (task 2)")
		if again, _ := Parse(sentence); err != nil || step != again || step.String() != sentence {
			t.Errorf("read as %q, %v", step, err)
		}
	}
}
