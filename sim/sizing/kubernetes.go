package sizing

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// Under Kubernetes the holder is client-go's elector. TTL is its LeaseDuration, and RenewEvery its RetryPeriod. After
// a renewal's reply it sleeps for one RetryPeriod, then tries once each RetryPeriod, and steps down at RenewDeadline.

// retryJitter is client-go's JitterFactor.
const retryJitter = 1.2

func (q Question) validateKubernetes() error {
	switch {
	case q.TTL%time.Second != 0:
		return errors.New("--ttl must be whole seconds, as a Kubernetes Lease stores it")
	case q.RenewDeadline >= q.TTL:
		return errors.New("--renew-deadline must be shorter than --ttl, or client-go refuses to start")
	case float64(q.RenewDeadline) <= retryJitter*float64(q.RenewEvery):
		return errors.New("--renew-deadline must be over 1.2 times --renew-every, or client-go refuses to start")
	}
	return nil
}

// renewDeadlineFor keeps RenewDeadline's share of the lease.
func (q Question) renewDeadlineFor(ttl time.Duration) time.Duration {
	return time.Duration(math.Round(float64(q.RenewDeadline) * (float64(ttl) / float64(q.TTL))))
}

// lastTry is when, after the first, the elector makes its last try that can be answered before it steps down.
func (q Question) lastTry(ttl time.Duration) time.Duration {
	return max(q.renewDeadlineFor(ttl)-q.RoundTrip-1, 0).Truncate(q.RenewEvery)
}

// stepsDown is the latest that a leader which cannot renew stops, after the server took its last renewal.
func (q Question) stepsDown(ttl time.Duration) time.Duration {
	return q.RoundTrip + q.RenewEvery + q.renewDeadlineFor(ttl)
}

// allowsTwoLeaders reports whether a rival can take the Lease before its holder has stepped down.
func (q Question) allowsTwoLeaders(ttl time.Duration) bool {
	return q.System == Kubernetes && q.stepsDown(ttl) >= floor(float64(ttl)/(1+q.Drift))
}

func (q Question) twoLeadersReason() string {
	return fmt.Sprintf("a leader that cannot renew works on for %s (RetryPeriod, RenewDeadline and a round trip), "+
		"and a rival may take the Lease after %s", text.About(q.stepsDown(q.TTL)), text.About(floor(float64(q.TTL)/(1+q.Drift))))
}
