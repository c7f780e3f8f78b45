package program

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/etcd"
	"github.com/fencesim/fencesim/internal/program/servers/goserver"
	"github.com/fencesim/fencesim/internal/program/servers/postgres"
	"github.com/fencesim/fencesim/internal/program/servers/redis"
	"github.com/fencesim/fencesim/internal/program/servers/web"
	"github.com/fencesim/fencesim/sim/spec"
)

// system is a kind of server.
type system struct {
	start servers.Start
	port  int
	// url has a %s for the server's address.
	url string
}

var systems = map[spec.ServerSystem]system{
	spec.RedisServer:    {redis.Start, 6379, "redis://%s/0"},
	spec.PostgresServer: {postgres.Start, 5432, "postgres://app@%s/app?sslmode=disable"},
	spec.EtcdServer:     {etcd.Start, 2379, "http://%s"},
	spec.HTTPServer:     {web.StartRoutes, 80, "http://%s"},
	spec.S3Server:       {web.StartObjectStore, 80, "http://%s"},
	spec.GoServer:       {goserver.Start, 8080, "http://%s"},
}

func isWeb(s *spec.Server) bool { return s.System == spec.HTTPServer || s.System == spec.S3Server }

func portOf(s *spec.Server) int {
	if s.HTTPS {
		return cmp.Or(s.Port, web.HTTPSPort)
	}
	return cmp.Or(s.Port, systems[s.System].port)
}

// serves reports whether a dial of a host and a port leads to a server. A bucket can be a name below its store's.
func serves(s *spec.Server, host string, port int) bool {
	named := slices.ContainsFunc(append([]string{s.Name}, s.Hosts...), func(name string) bool {
		return strings.EqualFold(host, name) || s.System == spec.S3Server && strings.HasSuffix(host, "."+name)
	})
	return named && (port == portOf(s) || isWeb(s) && port == web.HTTPSPort)
}

// variables has the value of each ${NAME} for one process.
func variables(s *spec.Scenario, process string) map[string]string {
	known := map[string]string{"process": process}
	for i := range s.Servers {
		server := &s.Servers[i]
		port := strconv.Itoa(portOf(server))
		address := net.JoinHostPort(server.Name, port)
		url := fmt.Sprintf(systems[server.System].url, address)
		if server.HTTPS {
			url = "https://" + address
		}
		known[server.Name+".host"] = server.Name
		known[server.Name+".port"] = port
		known[server.Name+".addr"] = address
		known[server.Name+".url"] = url
	}
	return known
}

var variable = regexp.MustCompile(`\$\{([^}]*)\}`)

func expand(value string, known map[string]string) string {
	return variable.ReplaceAllStringFunc(value, func(use string) string { return known[use[2:len(use)-1]] })
}

// checkVariables refuses a ${NAME} that has no value.
func checkVariables(s *spec.Scenario, key string, command []string, e *spec.Executable) error {
	known := variables(s, "")
	values := map[string]string{key + ".args": strings.Join(e.Args, " "), key + ".command": strings.Join(command, " ")}
	for name, value := range e.Env {
		values[key+".env."+name] = value
	}
	for _, at := range slices.Sorted(maps.Keys(values)) {
		for _, use := range variable.FindAllStringSubmatch(values[at], -1) {
			if _, ok := known[use[1]]; !ok {
				names := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
				return &spec.Error{Key: at, Cause: fmt.Sprintf("%s has no value; the variables are %s", use[0], names)}
			}
		}
	}
	return nil
}

// environment is what the scenario's servers need in every process, and then the process's own.
func environment(s *spec.Scenario, own map[string]string, known map[string]string) (env []string) {
	for i := range s.Servers {
		if server := &s.Servers[i]; isWeb(server) {
			env = append(env, web.Env(server, known[server.Name+".url"])...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(env, name+"="+expand(own[name], known))
	}
	return env
}
