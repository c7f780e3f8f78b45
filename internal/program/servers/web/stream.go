package web

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// betweenEvents is the time from one server-sent event to the next.
const betweenEvents = 500 * time.Millisecond

// A stream is the rest of a reply of server-sent events.
type stream struct {
	*request
	events [][]byte
	due    time.Duration
}

// beginStream answers with the first event of body. The others follow one by one, and a fault can strike at each.
func (s *router) beginStream(r *request, body []byte) {
	const head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
	body = bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
	body = append(bytes.TrimRight(body, "\n"), "\n\n"...) // an editor may have dropped the last event's blank line
	events := slices.Collect(bytes.SplitAfterSeq(body, []byte("\n\n")))
	st := &stream{request: r, events: events[:len(events)-1]}
	st.sendNext(r.sent, head, s.now)
	s.streams = append(s.streams, st)
}

func (st *stream) sendNext(to *servers.Request, head string, now time.Duration) {
	if st.conn.ended {
		st.events = nil
		return
	}
	data := fmt.Appendf(nil, "%s%x\r\n%s\r\n", head, len(st.events[0]), st.events[0])
	st.events = st.events[1:]
	if len(st.events) == 0 {
		data = append(data, "0\r\n\r\n"...)
	}
	st.due = now + betweenEvents
	st.conn.send(to, data)
	if len(st.events) == 0 {
		st.finish()
	}
}

func (s *router) Advance(now time.Duration) error {
	s.now = now
	for _, st := range s.streams {
		if len(st.events) > 0 && st.due <= now {
			st.sendNext(nil, "", now)
		}
	}
	s.streams = slices.DeleteFunc(s.streams, func(st *stream) bool { return len(st.events) == 0 })
	return nil
}

func (s *router) NextTimer() time.Duration {
	next := servers.Never
	for _, st := range s.streams {
		next = min(next, st.due)
	}
	return next
}
