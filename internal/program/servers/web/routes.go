package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/sim/spec"
)

// router answers the routes of a scenario.
type router struct {
	listener
	routes  []*route
	streams []*stream
}

type route struct {
	spec.Route
	// names and bodies are those of its replies.
	names  []string
	bodies [][]byte
	// served counts the requests of a run that were not repeats, and replied has the reply to each idempotency key.
	served  int
	replied map[string]int
}

// StartRoutes starts an HTTP server.
func StartRoutes(_ context.Context, config servers.Config) (servers.Server, error) {
	s := &router{}
	for i, given := range config.Routes {
		r := &route{Route: given}
		for _, path := range given.Replies {
			body, err := os.ReadFile(path)
			if err != nil {
				return nil, config.Error(fmt.Sprintf("routes[%d].replies", i), err)
			}
			r.names = append(r.names, filepath.Base(path))
			r.bodies = append(r.bodies, body)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(r.names)))) < len(r.names) {
			return nil, config.Error(fmt.Sprintf("routes[%d].replies", i), errors.New("two files have one name, and stories go by it"))
		}
		if r.names == nil {
			r.names = []string{"empty.json"}
			r.bodies = [][]byte{[]byte("{}")}
		}
		s.routes = append(s.routes, r)
	}
	return s, s.start(config, s)
}

func (s *router) Reset(run servers.Run) error {
	s.reset(run)
	s.streams = nil
	for _, r := range s.routes {
		r.served = 0
		r.replied = map[string]int{}
	}
	return nil
}

// find is nil if no route fits a method and a path.
func (s *router) find(line string) *route {
	for _, r := range s.routes {
		if _, ok := servers.Match(r.Match, line); ok {
			return r
		}
	}
	return nil
}

func (s *router) operation(r *request) (string, error) {
	line := r.Method + " " + r.URL.Path
	found := s.find(line)
	if found == nil {
		return "", &servers.Unsupported{What: fmt.Sprintf("no route matches %.100q", line), WayOut: "add one"}
	}
	return found.Match, nil
}

func (s *router) serve(r *request) error {
	found := s.find(r.Method + " " + r.URL.Path)
	subject, hasSubject := field(r, found.OncePer)
	if found.OncePer != "" && !hasSubject {
		return &servers.Unsupported{
			What:   fmt.Sprintf("a %s has no field %q in its body, %.100q", found.Match, found.OncePer, r.body),
			WayOut: "correct once_per",
		}
	}
	s.run.Work(r.sent, found.Takes, func() {
		key := r.Header.Get(found.IdempotencyKey)
		chosen, repeated := found.replied[key]
		if !repeated {
			found.served++
			chosen = s.choose(r, found)
		}
		if key != "" {
			found.replied[key] = chosen
		}
		if found.OncePer != "" {
			s.run.Observe(servers.Effect{Request: r.sent, Resource: subject, Subject: found.OncePer + " " + subject, Repeated: repeated})
		}
		extension := filepath.Ext(found.names[chosen])
		if extension == ".sse" {
			s.beginStream(r, found.bodies[chosen])
			return
		}
		kind := cmp.Or(contentTypes[extension], "text/plain; charset=utf-8")
		r.reply(http.StatusOK, http.Header{"Content-Type": {kind}}, found.bodies[chosen])
	})
	return nil
}

func (s *router) choose(r *request, found *route) int {
	if len(found.names) == 1 {
		return 0
	}
	return s.run.Choose(r.sent, found.names)
}

// contentTypes does not come from package mime, whose answers depend on the machine.
var contentTypes = map[string]string{".json": "application/json", ".xml": "application/xml"}

// field finds a value in a request's JSON, where dots lead into objects, or else in its form or its query.
func field(r *request, name string) (string, bool) {
	value := json.RawMessage(r.body)
	for part := range strings.SplitSeq(name, ".") {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(value, &object) // what is no object has no fields
		value = object[part]
	}
	if value != nil {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		return text, true
	}
	form, _ := url.ParseQuery(string(r.body) + "&" + r.URL.RawQuery) // it has the pairs that can be read
	return form.Get(name), form.Has(name)
}

// Query counts the requests that a route has served, not counting those that repeated an idempotency key.
func (s *router) Query(query string) (string, error) {
	i := slices.IndexFunc(s.routes, func(r *route) bool { return r.Match == query })
	if i < 0 {
		return "", errors.New("give the match of one of the routes, to count its requests")
	}
	return strconv.Itoa(s.routes[i].served), nil
}
