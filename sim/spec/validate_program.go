package spec

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Limits on a scenario of programs: each process and most servers are real processes.
const (
	maxProcesses = 64
	maxServers   = 8
	maxDuration  = 30 * 24 * time.Hour
)

// plainName is a name that can stand in a story, a host name and a ${variable}.
var plainName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

func (v *validation) programKeys() {
	if len(v.Programs) > 0 {
		v.require(v.Version >= 2, "programs", `programs need "version: 2"`)
		return
	}
	const cause = "this describes a run of programs; add programs, or remove it"
	v.require(len(v.Servers) == 0, "servers", cause)
	v.require(v.Duration == 0, "duration", cause)
	v.require(len(v.Finally) == 0, "finally", cause)
}

func (v *validation) plainName(key, name string) {
	v.require(plainName.MatchString(name) && len(name) <= 40, key, fmt.Sprintf(
		"%q cannot be a name; use up to 40 lower-case letters, digits and hyphens, starting with a letter", name))
}

func (v *validation) programs() {
	if len(v.Programs) == 0 {
		return
	}
	v.require(v.Duration > 0 && v.Duration <= maxDuration, "duration", "use a length above zero, up to 30 days")
	taken := map[string]bool{}
	for _, server := range v.Servers {
		taken[server.Name] = true
	}
	processes := 0
	for i, p := range v.Programs {
		key := item("programs", i)
		v.plainName(key+".name", p.Name)
		v.between(key+".count", p.Count, 0, maxProcesses)
		if v.first != nil {
			return
		}
		for _, name := range p.Processes() {
			v.require(!taken[name], key+".name", fmt.Sprintf("the name %q is used twice", name))
			taken[name] = true
			processes++
		}
		v.require(processes <= maxProcesses, key+".count", fmt.Sprintf("a run has at most %d processes", maxProcesses))
		v.require(p.Go != "" || len(p.Command) > 0, key,
			"say what to run, as in go: ./cmd/worker or command: [python3, worker.py]")
		v.require(p.Go == "" || len(p.Command) == 0, key+".command", "give go or command, not both")
		v.require(!strings.ContainsRune(strings.Join(p.Command, ""), 0), key+".command",
			"a command line cannot hold a NUL character")
		v.executable(key, p.Executable)
		v.lines(key+".guarded", p.Guarded)
		v.patterns(key+".never", p.Never)
	}
	for i, check := range v.Finally {
		key := item("finally", i)
		oneOf(v, key+".server", check.Server, v.serverNames())
		v.require(check.Query != "", key, "a check needs a query")
	}
	for i, f := range v.Faults {
		v.require(len(f.At) == 0, item("faults", i)+".at", "a program has no boundaries; name its requests under calls")
	}
}

func (v *validation) executable(key string, e Executable) {
	v.require(!strings.HasPrefix(e.Go, "-"), key+".go", "give one main package, such as ./cmd/worker")
	words := strings.Join(e.Args, "") + e.Go + e.Dir
	v.require(!strings.ContainsRune(words, 0), key, "a command line cannot hold a NUL character")
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		valid := name != "" && !strings.ContainsAny(name, "=\x00") && !strings.ContainsRune(e.Env[name], 0)
		v.require(valid, key+".env."+name, "a variable needs a name without =, and cannot hold a NUL character")
	}
}

func (v *validation) lines(key string, lines Lines) {
	v.require((len(lines.Begins) == 0) == (len(lines.Ends) == 0), key, "give both begins and ends")
	v.patterns(key+".begins", lines.Begins)
	v.patterns(key+".ends", lines.Ends)
}

func (v *validation) patterns(key string, patterns []string) {
	for i, pattern := range patterns {
		v.require(pattern != "" && !strings.Contains(pattern, "\n"), item(key, i), "a pattern is one line, and not empty")
	}
}

func (v *validation) serverNames() []string {
	var names []string
	for _, server := range v.Servers {
		names = append(names, server.Name)
	}
	return names
}

func (v *validation) servers() {
	v.require(len(v.Servers) <= maxServers, "servers", fmt.Sprintf("a run has at most %d servers", maxServers))
	for i, server := range v.Servers {
		key := "servers." + server.Name
		v.plainName(key, server.Name)
		v.require(slices.Index(v.serverNames(), server.Name) == i, key, "the name is used twice")
		v.require(server.System != "", key, "say what it is, as in system: redis")
		oneOf(v, key+".system", server.System, server.System.Values())
		v.patterns(key+".locks", server.Locks)
		v.patterns(key+".records", server.Records)

		v.serverKeys(key, &server)
	}
}

// serverKeys checks the keys that only some systems have.
func (v *validation) serverKeys(key string, server *Server) {
	only := func(given bool, name string, systems ...ServerSystem) {
		v.require(!given || slices.Contains(systems, server.System), key+"."+name,
			fmt.Sprintf("system: %s has no %s", server.System, name))
	}
	only(server.Real, "real", RedisServer)
	only(server.Failover != "", "failover", RedisServer)
	only(len(server.Locks) > 0, "locks", RedisServer, PostgresServer, EtcdServer)
	only(server.HolderField != "", "holder_field", RedisServer)
	only(len(server.Records) > 0, "records", RedisServer, PostgresServer, EtcdServer, S3Server)
	only(len(server.Fences) > 0, "fences", RedisServer, PostgresServer)
	only(server.Setup != "", "setup", RedisServer, PostgresServer)
	only(server.Leases != "", "leases", PostgresServer)
	only(len(server.Routes) > 0, "routes", HTTPServer)
	only(server.HTTPS, "https", HTTPServer, S3Server)
	only(server.Go != "", "go", GoServer)
	only(len(server.Args) > 0, "args", GoServer)
	only(len(server.Env) > 0, "env", GoServer)

	v.between(key+".port", server.Port, 0, math.MaxUint16)
	v.patterns(key+".hosts", server.Hosts)
	if server.Failover != "" {
		oneOf(v, key+".failover", server.Failover, server.Failover.Values())
	}
	if server.System == GoServer {
		v.require(server.Go != "", key, "say what to run, as in go: ./cmd/lockd")
		v.executable(key, server.Executable)
	}
	for _, record := range slices.Sorted(maps.Keys(server.Fences)) {
		v.require(slices.Contains(server.Records, record), key+".fences."+record, "this is not among the server's records")
	}
	v.require(server.System != HTTPServer || len(server.Routes) > 0, key, "an HTTP server needs routes")
	for i, route := range server.Routes {
		v.require(routePattern.MatchString(route.Match), item(key+".routes", i),
			"match needs a method and a path, as in match: POST /charges")
	}
}

var routePattern = regexp.MustCompile(`^[A-Z]+ /\S*$`)
