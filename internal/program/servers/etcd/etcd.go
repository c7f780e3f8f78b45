// Package etcd is the real etcd server, as a simulated process.
//
// Its program is the nested module etcdserver, which is built on first use. That prints a line for each change to its
// keys and for each key that it returns, and this package reads locks and records out of those.
package etcd

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/program/cache"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/goserver"
)

// source is a copy of the nested module, whose own files cannot be embedded. A test keeps it up to date.
//
//go:embed etcdserver.txtar
var source []byte

// Start starts a server.
func Start(_ context.Context, config servers.Config) (servers.Server, error) {
	dir, err := unpack()
	if err != nil {
		return nil, err
	}
	command, err := config.Build(dir, "./etcd")
	if err != nil {
		return nil, fmt.Errorf("building etcd, whose source is downloaded on first use: %w", err)
	}
	s := &server{config: config}
	s.Server = goserver.New(config, process.Spec{Command: command, Dir: dir, Args: []string{strconv.Itoa(config.Port)}})
	s.Printed = s.read
	return s, nil
}

func unpack() (dir string, err error) {
	cacheDir, err := cache.Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(cacheDir, fmt.Sprintf("etcdserver-%.8x", sha256.Sum256(source)))
	for _, file := range txtar.Parse(source).Files {
		path := filepath.Join(dir, file.Name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), atomicfile.Write(path, file.Data)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

type server struct {
	*goserver.Server
	config servers.Config
	run    servers.Run
	values map[string]string
	// queues has the keys that stand for each lock, the oldest first. That one holds it.
	queues map[string][]*claim
	// locks lists the names of those, and deadlines has the end of each lease.
	locks     []string
	deadlines map[string]time.Duration
}

type claim struct {
	lock       servers.Named
	key, value string
	lease      string
	request    *servers.Request
}

// report is a line that the server prints. Its fields are explained in etcdserver.
type report struct {
	Event, Lease string
	Key, Value   []byte
	TTL          time.Duration
	Missed       int
	Fenced       bool
}

func (s *server) Reset(run servers.Run) error {
	s.run = run
	s.values = map[string]string{}
	s.queues = map[string][]*claim{}
	s.locks = nil
	s.deadlines = map[string]time.Duration{}
	return s.Server.Reset(run)
}

func (s *server) read(line string, serving *servers.Request) error {
	line, isReport := strings.CutPrefix(line, "fencesim ")
	if !isReport {
		return nil
	}
	var r report
	if err := json.Unmarshal([]byte(line), &r); err != nil {
		return fmt.Errorf("reading what etcd reports: %w", err)
	}
	key := string(r.Key)
	switch r.Event {
	case "lease":
		s.renew(r.Lease, s.Now()+r.TTL)
	case "put":
		s.claim(key, r, serving)
	}
	if record, ok := servers.Find(s.config.Records, key); ok && serving != nil && r.Event != "lease" {
		s.use(r, servers.Access{Request: serving, Record: record, Statement: serving.Operation + " " + key})
	}
	switch r.Event {
	case "put":
		s.values[key] = string(r.Value)
	case "delete":
		delete(s.values, key)
		s.withdraw(key, serving)
	}
	return nil
}

func (s *server) use(r report, access servers.Access) {
	old, existed := s.values[string(r.Key)]
	switch r.Event {
	case "read":
		s.run.Observe(servers.Read{Access: access, Missed: r.Missed, Fenced: r.Fenced})
	case "refused":
		s.run.Observe(servers.Refused{Access: access})
	default:
		write := servers.Write{Access: access, Fields: []string{servers.Whole}}
		write.Unchanged = r.Event == "put" && existed && old == string(r.Value)
		if existed {
			write.Replaces = write.Fields
		}
		s.run.Observe(write)
	}
}

// claim takes in a key that has been put. The clients' Mutex and Election put theirs below the lock's name, under the ID
// of their lease. Any other key is a lock by itself.
func (s *server) claim(key string, r report, by *servers.Request) {
	name := strings.TrimRight(strings.TrimSuffix(key, "/"+r.Lease), "/")
	lock, isLock := servers.Find(s.config.Locks, name)
	if !isLock {
		if _, isRecord := servers.Find(s.config.Records, key); r.Lease != "" && !isRecord {
			s.run.Observe(servers.Unnamed{Key: name})
		}
		return
	}
	if !slices.Contains(s.locks, name) {
		s.locks = append(s.locks, name)
	}
	made := &claim{lock: lock, key: key, value: key + " " + r.Lease + " " + string(r.Value), lease: r.Lease, request: by}
	queue := s.queues[name]
	place := slices.IndexFunc(queue, func(c *claim) bool { return c.key == key })
	if place < 0 {
		place = len(queue)
		queue = append(queue, nil)
	}
	queue[place] = made
	s.queues[name] = queue
	if place == 0 {
		s.reportHolder(made, by)
	}
}

func (s *server) reportHolder(c *claim, by *servers.Request) {
	// etcd looks for expired leases twice a second, so a key can come to hold a lock just after its deadline. That
	// is a grant too, if a short one.
	deadline := max(cmp.Or(s.deadlines[c.lease], servers.Never), s.Now()+time.Millisecond)
	s.run.Observe(servers.Held{Request: by, Lock: c.lock, Value: c.value, Deadline: deadline})
}

func (s *server) renew(lease string, deadline time.Duration) {
	s.deadlines[lease] = deadline
	for _, name := range s.locks {
		if queue := s.queues[name]; len(queue) > 0 && queue[0].lease == lease {
			s.reportHolder(queue[0], nil)
		}
	}
}

// withdraw takes in a key that has been deleted: by a request or, with none, because its lease has expired.
func (s *server) withdraw(key string, by *servers.Request) {
	for _, name := range s.locks {
		place := slices.IndexFunc(s.queues[name], func(c *claim) bool { return c.key == key })
		if place < 0 {
			continue
		}
		gone := s.queues[name][place]
		s.queues[name] = slices.Delete(s.queues[name], place, place+1)
		hasExpired := by == nil || by.Operation == ""
		if place > 0 {
			if hasExpired {
				s.run.Observe(servers.Dequeued{Request: gone.request, Lock: gone.lock})
			}
			return
		}
		freed := servers.Freed{Request: by, Lock: gone.lock, Cause: servers.Deleted}
		if hasExpired {
			freed.Cause = servers.Expired
		}
		s.run.Observe(freed)
		if rest := s.queues[name]; len(rest) > 0 {
			s.reportHolder(rest[0], rest[0].request)
		}
	}
}

// Query returns the value of a key, or "" if there is none.
func (s *server) Query(key string) (string, error) { return s.values[key], nil }
