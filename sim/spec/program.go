package spec

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
)

// The invariants that only programs have.
const (
	// NeverPrinted requires that no process prints a line of [Program.Never].
	NeverPrinted invariants.Name = "never-printed"
	// FinalState requires that each of [Scenario.Finally] gets its answer.
	FinalState invariants.Name = "final-state"
)

// Program is code of your own that runs unmodified, as real processes under virtual time. See docs/programs.md.
type Program struct {
	// Name names its processes: NAME-1, NAME-2 and so on.
	Name string
	// Count is how many processes run it. Zero means one.
	Count int
	// Command runs a Python or Node program, in place of Go. It may use the variables of Env.
	Command []string `json:",omitzero"`
	Executable
	// Guarded gives the printed lines between which a process does guarded work.
	Guarded Lines
	// Never lists printed lines that fail the run. A * matches any text.
	Never []string
	// Says gives the printed lines that tell what it believes of its locks, for the scenario's [Promises].
	Says Says `json:",omitzero"`
}

// Executable says how to start a process.
type Executable struct {
	// Go is a main package, such as ./cmd/worker.
	Go string `json:",omitzero"`
	// Args follow the program's name on its command line.
	Args []string `json:",omitzero"`
	// Dir is where it is built and run. Empty means the working directory.
	Dir string `json:"-"`
	// Env is its whole environment. Values may use ${process}, ${SERVER.url} and ${SERVER.addr}.
	Env map[string]string `json:",omitzero"`
}

// Lines are the printed lines that begin and end something. A * matches any text, and what the last one matches
// names the resource.
type Lines struct {
	Begins, Ends []string
}

// Server is a server that programs talk to. It is started, reset and stopped for them.
type Server struct {
	Name   string
	System ServerSystem
	// Real starts redis-server in place of the embedded Redis.
	Real bool `json:",omitzero"`
	// Failover is the most that a failure of Redis can lose. Empty means [LosesLatest].
	Failover ServerFailover `json:",omitzero"`
	// Locks are the keys that are locks. What * matches names the resource.
	Locks []string `json:",omitzero"`
	// HolderField names the holder of a lock that is a Redis hash. Such a lock is free while the field is absent or empty.
	HolderField string `json:",omitzero"`
	// Records are the keys, or the tables, that hold data.
	Records []string `json:",omitzero"`
	// Setup is a file of statements that is run before the programs start.
	Setup string `json:"-"`
	// Leases is a query for the live grants: the resource, and then whatever tells one grant from the next.
	Leases string `json:",omitzero"`
	// Fences gives, for each of Records, the columns or fields that are the lock's and not data.
	Fences map[string][]string `json:",omitzero"`
	// Routes are what an HTTP server answers.
	Routes []Route `json:",omitzero"`
	// HTTPS makes the URL of an HTTP server or an object store an https one.
	HTTPS bool `json:",omitzero"`
	// Hosts are further names that lead to it, for a program that has one built in.
	Hosts []string `json:",omitzero"`
	// Port is where it listens. Zero means the usual one of its system.
	Port int `json:",omitzero"`
	// Executable is the program of a server of your own.
	Executable
}

// ServerSystem says what a [Server] is.
type ServerSystem string

// The values of [ServerSystem].
const (
	RedisServer    ServerSystem = "redis"
	PostgresServer ServerSystem = "postgres"
	EtcdServer     ServerSystem = "etcd"
	HTTPServer     ServerSystem = "http"
	S3Server       ServerSystem = "s3"
	GoServer       ServerSystem = "go" // a Go program of your own
)

// Values lists what is allowed.
func (ServerSystem) Values() []ServerSystem {
	return []ServerSystem{RedisServer, PostgresServer, EtcdServer, HTTPServer, S3Server, GoServer}
}

// ServerFailover is the most that a [Server] loses when it fails.
type ServerFailover string

// The values of [ServerFailover].
const (
	LosesNothing    ServerFailover = "durable"
	LosesLatest     ServerFailover = "lossy"
	LosesEverything ServerFailover = "empty"
)

// Values lists what is allowed.
func (ServerFailover) Values() []ServerFailover {
	return []ServerFailover{LosesNothing, LosesLatest, LosesEverything}
}

// Route is one kind of request that an HTTP server answers.
type Route struct {
	// Match is a method and a path, such as "POST /charges". A * matches any text.
	Match string
	// Takes is how long the server works on it.
	Takes dist.Dist
	// Replies are files, one of which is the body of each answer.
	Replies []string `json:"-"`
	// OncePer names a field of the request's body. Two effects for one value of it break at-most-once.
	OncePer string
	// IdempotencyKey names a header. A request that repeats it gets the first reply, and has no effect.
	IdempotencyKey string
}

// FinalCheck is a question put to a server when a run has ended.
type FinalCheck struct {
	Server, Query, Equals string
}

// DefaultPrograms is the scenario to which programs and their servers are added.
func DefaultPrograms() Scenario {
	s := Default(Leased, Colocated)
	s.Version = 2
	s.Duration = 5 * time.Minute
	s.Network.Latency = dist.Uniform(time.Millisecond, 20*time.Millisecond)
	return s
}

// Processes names the processes that run the program.
func (p *Program) Processes() []string {
	names := make([]string, max(p.Count, 1))
	for i := range names {
		names[i] = p.Name + "-" + strconv.Itoa(i+1)
	}
	return names
}

// Paths lists the folders of the scenario's commands and programs, and the files of its servers, so that they can be
// rewritten.
func (s *Scenario) Paths() []*string {
	var paths []*string
	for _, c := range s.Commands() {
		paths = append(paths, &c.Dir)
	}
	for i := range s.Programs {
		paths = append(paths, &s.Programs[i].Dir)
	}
	for i := range s.Servers {
		server := &s.Servers[i]
		if server.Go != "" {
			paths = append(paths, &server.Dir)
		}
		if server.Setup != "" {
			paths = append(paths, &server.Setup)
		}
		for _, route := range server.Routes {
			for j := range route.Replies {
				paths = append(paths, &route.Replies[j])
			}
		}
	}
	return paths
}

// clonePrograms gives the scenario its own copies of the programs and servers.
func (s *Scenario) clonePrograms() {
	s.Finally = slices.Clone(s.Finally)
	s.Programs = slices.Clone(s.Programs)
	for i := range s.Programs {
		s.Programs[i].Env = maps.Clone(s.Programs[i].Env)
	}
	s.Servers = slices.Clone(s.Servers)
	for i := range s.Servers {
		server := &s.Servers[i]
		server.Env = maps.Clone(server.Env)
		server.Routes = slices.Clone(server.Routes)
		for j := range server.Routes {
			server.Routes[j].Replies = slices.Clone(server.Routes[j].Replies)
		}
	}
}
