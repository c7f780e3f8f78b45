package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// object is a JSON object.
type object = map[string]any

// commandTimeout is long, since it only keeps a broken page from hanging the tests.
const commandTimeout = 2 * time.Minute

// session is a connection to a browser in WebDriver BiDi (https://www.w3.org/TR/webdriver-bidi/).
// It takes one command at a time.
type session struct {
	conn    *websocket.Conn
	lastID  int
	answers chan message

	mu     sync.Mutex
	events []message
}

// message is an answer, which has an ID, or an event, which has a Method.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error, Message string
}

func dial(address string) (*session, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1) // a screenshot is one message
	s := &session{conn: conn, answers: make(chan message, 1)}
	go s.listen()
	return s, nil
}

func (s *session) listen() {
	defer close(s.answers)
	for {
		var m message
		if wsjson.Read(context.Background(), s.conn, &m) != nil {
			return
		}
		if m.Method == "" {
			s.answers <- m
			continue
		}
		s.mu.Lock()
		s.events = append(s.events, m)
		s.mu.Unlock()
	}
}

// call sends a command, and reads its result into result unless that is nil.
func (s *session) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	s.lastID++
	if err := wsjson.Write(ctx, s.conn, object{"id": s.lastID, "method": method, "params": params}); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	for {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", method, ctx.Err())
		case answer, connected := <-s.answers:
			switch {
			case !connected:
				return fmt.Errorf("%s: the browser has gone", method)
			case answer.ID != s.lastID: // to a command that timed out
				continue
			case answer.Error != "":
				return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
			case result == nil:
				return nil
			}
			return json.Unmarshal(answer.Result, result)
		}
	}
}

// takeEvents returns the events that have come since it was last called.
func (s *session) takeEvents() []message {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := s.events
	s.events = nil
	return events
}
