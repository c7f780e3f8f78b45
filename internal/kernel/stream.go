package kernel

import "time"

// Stream is one direction of a connection. What is put in it comes out in order, so one late segment holds up the rest.
type Stream[T any] struct {
	segments []timed[T]
	// last is when the latest segment arrives.
	last time.Duration
}

type timed[T any] struct {
	arrives time.Duration
	segment T
}

// Push adds a segment that would arrive at a time if it were alone, and returns when it does.
func (s *Stream[T]) Push(earliest time.Duration, segment T) time.Duration {
	s.last = max(s.last, earliest)
	s.segments = append(s.segments, timed[T]{s.last, segment})
	return s.last
}

// IsEmpty reports whether every segment has been taken.
func (s *Stream[T]) IsEmpty() bool { return len(s.segments) == 0 }

// HasArrived reports whether the first segment can be taken.
func (s *Stream[T]) HasArrived(now time.Duration) bool {
	return !s.IsEmpty() && s.segments[0].arrives <= now
}

// Pop takes the first segment.
func (s *Stream[T]) Pop() T {
	first := s.segments[0].segment
	s.segments = s.segments[1:]
	return first
}
