package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// outages is kept for a service that has OnRecovery, whose timers stop while it is down.
type outages struct {
	// total adds up their lengths, up to end, which is when the latest ends or ended.
	total, end time.Duration
	// ongoing is set from the start of one until the service has recovered.
	ongoing bool
}

// before is how long the service has been down so far.
func (o *outages) before(now time.Duration) time.Duration { return o.total - max(o.end-now, 0) }

// shareCoordinatorOutage follows a failover of the coordinator, which takes the services on its side down too.
func (w *World) shareCoordinatorOutage() {
	for _, s := range w.user.declarations.services {
		if s.side == history.Coordinator {
			s.awaitRecovery(w.outageEnd())
		}
	}
}

// awaitRecovery begins an outage. Those that overlap count as one.
func (s *Service) awaitRecovery(end time.Duration) {
	if s.onRecovery == nil {
		return
	}
	w := s.w
	o := &s.outages
	from := max(o.end, w.Now())
	o.end = max(end, from)
	o.total += o.end - from
	o.ongoing = true
	w.At(o.end, w.newUserEvent(nil, func() {
		if o.ongoing && w.Now() >= o.end {
			o.ongoing = false
			s.runHook(s.onRecovery)
		}
	}))
}

// setTimer runs code at the service when it is due, or later by as much as the service's outages then exceed counted.
func (s *Service) setTimer(due, counted time.Duration, code func()) {
	w := s.w
	w.scheduleUserEvent(due, true, w.newUserEvent(nil, func() {
		if o := &s.outages; o.total > counted || o.ongoing {
			s.setTimer(max(scheduler.Add(due, o.total-counted), o.end), o.total, code)
			return
		}
		s.run(code)
	}))
}
