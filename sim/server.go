package sim

import (
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Server is a service at work on one request.
//
// Its methods from Grant on put your protocol's doings in the history, so that
// the built-in invariants judge them. They check nothing: your code is the guard.
// They concern the caller's task and its resource or, if the caller is an actor,
// the scenario's first resource.
type Server struct{ server *model.Server }

// Caller is the name of whoever sent the request.
func (s *Server) Caller() string { return s.server.Caller() }

// Now is the time on the service's clock.
func (s *Server) Now() time.Duration { return s.server.Now() }

// After runs code at the service, once its clock has advanced by d. The code may go on using s.
func (s *Server) After(d time.Duration, code func()) { s.server.After(d, code) }

// Note adds a sentence to the story.
func (s *Server) Note(format string, args ...any) { s.server.Note(format, args...) }

// Grant records a grant to the caller. It is live until it is released or reclaimed.
func (s *Server) Grant(token fence.Token, ttl time.Duration) fence.Grant {
	return s.server.Grant(token, ttl)
}

// Renew records that a grant's lease starts again, and returns it with its new Deadline.
func (s *Server) Renew(g fence.Grant) fence.Grant { return s.server.Renew(g) }

// Release records that a grant was given up, unless it had ended.
func (s *Server) Release(g fence.Grant) { s.server.End(history.Released, g) }

// Reclaim records that a grant was taken back, unless it had ended.
func (s *Server) Reclaim(g fence.Grant) { s.server.End(history.Reclaimed, g) }

// Read reads the resource's record at the scenario's first target. The zero Grant is none.
func (s *Server) Read(under fence.Grant) Reply { return reply(s.server.Read(under)) }

// Write replaces that record, for an author whose last read of it was basis.
func (s *Server) Write(under fence.Grant, basis Reply, value int64) Reply {
	read := fence.Record{Value: fence.Value{Data: basis.Value, Stamp: basis.stamp}, Version: basis.Version}
	return reply(s.server.Write(under, read, value))
}

// On is the server at work on another of the scenario's resources.
func (s *Server) On(resource string) *Server { return &Server{s.server.On(resource)} }

// For is the server at work on the task with that intent, which the caller runs on another's behalf.
func (s *Server) For(intent fence.Intent) *Server { return &Server{s.server.For(intent)} }
