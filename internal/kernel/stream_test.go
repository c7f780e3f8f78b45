package kernel

import (
	"testing"
	"time"
)

func TestALateSegmentHoldsUpTheRest(t *testing.T) {
	var s Stream[string]
	s.Push(5*time.Second, "late")
	if arrives := s.Push(time.Second, "prompt"); arrives != 5*time.Second {
		t.Errorf("the second segment arrives at %s", arrives)
	}
	if s.HasArrived(4*time.Second) || !s.HasArrived(5*time.Second) {
		t.Error("the first segment does not arrive at 5s")
	}
	if got := s.Pop() + " " + s.Pop(); got != "late prompt" || !s.IsEmpty() {
		t.Errorf("got %q", got)
	}
}
