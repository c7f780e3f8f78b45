package sim

import (
	"time"

	"github.com/fencesim/fencesim/internal/model"
)

// Service answers calls; see [World.Service].
type Service struct {
	service *model.Service
	// timeout is that of its calls. Zero means the scenario's.
	timeout time.Duration
}

// Why a call fails.
var (
	// ErrTimedOut: no answer came in time. The request may have taken effect, or may yet.
	ErrTimedOut = model.ErrTimedOut
	// ErrDown: the service was down, and refused the request. See [Service.RefuseWhileDown].
	ErrDown = model.ErrDown
)

// WithTimeout returns the same service, for calls that wait for d in place of the
// scenario's network.timeout. It may be [fence.Forever].
func (s *Service) WithTimeout(d time.Duration) *Service {
	if d <= 0 {
		panic("WithTimeout: the timeout must be above zero; fence.Forever means none")
	}
	return &Service{s.service, d}
}

// RefuseWhileDown makes a call that arrives during an outage fail with [ErrDown] after
// one round trip, as at a closed port. Otherwise it times out. Call it in Setup.
func (s *Service) RefuseWhileDown() { s.service.RefuseWhileDown() }

// OnFailover lets the failover fault strike this service alone, as a restart or a
// change of primary does. The service answers nothing for a time, and lose runs at
// the start of that, to drop whatever would not survive. Timers set with After go on,
// unless the service also has [Service.OnRecovery]. Call it in Setup.
func (s *Service) OnFailover(lose func(*Server)) {
	s.service.OnFailover(func(server *model.Server) { lose(&Server{server}) })
}

// OnRecovery runs back at the end of each outage of the service, before it answers
// anything. Its timers then stand still while it is down, and go on afterwards with
// the time that they had left. Like OnFailover, it lets the failover fault strike the
// service alone. Call it in Setup.
func (s *Service) OnRecovery(back func(*Server)) {
	s.service.OnRecovery(func(server *model.Server) { back(&Server{server}) })
}

// Sender is an [*Actor], a [*Task] or a [*Server].
type Sender interface {
	post(b *model.Mailbox, name string, put func())
}

// Process is an [*Actor] or a [*Task]: code that can wait.
type Process interface {
	Sender
	coroutine() *model.Coroutine
}

func (a *Actor) coroutine() *model.Coroutine { return a.runs }

func (a *Actor) post(b *model.Mailbox, name string, put func()) { a.runs.Post(b, name, put) }

func (s *Server) post(b *model.Mailbox, name string, put func()) { s.server.Post(b, name, put) }

// Call sends a request to a service, and waits for the answer. The name is for stories.
// ok is false after the scenario's network.timeout or that of [Service.WithTimeout],
// or if the service refuses the call. [Pending.Result] tells the two apart.
//
// handle runs at the service, in one atomic step, when the request arrives. That
// may be never, twice, or long after the caller has given up or died, so it
// should not read variables that the caller goes on to change.
func Call[R any](from Process, to *Service, name string, handle func(*Server) R) (answer R, ok bool) {
	return Start(from, to, name, handle).Wait()
}

// Start is a [Call] that does not wait, so that several can be under way at once.
func Start[R any](from Process, to *Service, name string, handle func(*Server) R) *Pending[R] {
	if to == nil {
		to = &Service{} // for the engine to refuse
	}
	p := &Pending[R]{}
	p.call = from.coroutine().Start(to.service, name, to.timeout, func(s *model.Server) func() {
		answer := handle(&Server{s})
		return func() { p.answer = answer }
	})
	return p
}

// Pending is a call under way.
type Pending[R any] struct {
	call   *model.Call
	answer R
}

// Wait returns the answer, or false if the call fails. Its timeout counts from when it was started.
func (p *Pending[R]) Wait() (answer R, ok bool) {
	answer, err := p.Result()
	return answer, err == nil
}

// Result is Wait with the cause of a failure, which is [ErrTimedOut] or [ErrDown].
func (p *Pending[R]) Result() (answer R, err error) {
	err = p.call.Wait()
	return p.answer, err
}

// Mailbox holds one-way messages, in the order of their arrival. On the way they
// may be delayed, reordered, duplicated, or lost to a partition. The zero value
// is empty; it belongs to one run, and survives a crash of its reader.
type Mailbox[T any] struct {
	box      model.Mailbox
	messages []T
}

// Send sends a message. The name is for stories.
func (m *Mailbox[T]) Send(from Sender, name string, message T) {
	from.post(&m.box, name, func() { m.messages = append(m.messages, message) })
}

// Receive takes the oldest message, or returns false if none comes within the
// timeout, which may be [fence.Forever].
func (m *Mailbox[T]) Receive(by Process, timeout time.Duration) (message T, ok bool) {
	ok = by.coroutine().Await(&m.box, timeout, func() bool { return len(m.messages) > 0 })
	if ok {
		message = m.messages[0]
		m.messages = m.messages[1:]
	}
	return message, ok
}
