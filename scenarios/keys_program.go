package scenarios

import (
	"path/filepath"
	"slices"

	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// programKeys are the keys that version 2 added, and sharedKeys the others that a scenario of programs may have.
var (
	programKeys = []string{"programs", "servers", "duration", "finally", "promises"}
	sharedKeys  = []string{"version", "name", "about", "network", "faults", "invariants", "expect", "failure", "script"}
)

// checkProgramKeys refuses keys that the file's version lacks, and keys of a design beside programs.
func checkProgramKeys(root *node, version int) error {
	hasPrograms := root.Find("programs") != nil
	for _, p := range root.Pairs {
		added := slices.Contains(programKeys, p.Key)
		if added && version < 2 {
			return yamltree.Errorf(p.Pos, `the key %q needs "version: 2"`, p.Key)
		}
		known := slices.ContainsFunc(topKeys, func(top property) bool { return top.name == p.Key })
		if hasPrograms && known && !added && !slices.Contains(sharedKeys, p.Key) {
			return yamltree.Errorf(p.Pos, "%s describes a design, and programs bring their own; remove it", p.Key)
		}
		if p.Key == "programs" && p.Value.Kind == yamltree.List && len(p.Value.Items) == 0 {
			return yamltree.Errorf(p.Pos, "programs is empty; list at least one")
		}
		if timeout := p.Value.Find("timeout"); hasPrograms && p.Key == "network" && timeout != nil {
			return yamltree.Errorf(timeout.Pos, "programs have their own timeouts; remove network.timeout")
		}
	}
	return nil
}

func programDefaults(s, _ *spec.Scenario) {
	usual := spec.DefaultPrograms()
	s.Duration = usual.Duration
	s.Network = usual.Network
}

var program = section(slices.Concat(
	[]field[spec.Program]{
		key("name", func(x *spec.Program) *string { return &x.Name }, label,
			"Names its processes: NAME-1, NAME-2 and so on."),
		key("count", func(x *spec.Program) *int { return &x.Count }, count,
			"How many processes run it. The default is one."),
		key("command", func(x *spec.Program) *spec.Program { return x }, programCommand,
			"In place of `go`: the command line of a Python or Node program, such as `[python3, worker.py]`."),
	},
	executableKeys(func(x *spec.Program) *spec.Executable { return &x.Executable }),
	[]field[spec.Program]{
		key("guarded", func(x *spec.Program) *spec.Lines { return &x.Guarded }, lines,
			"`begins` and `ends`: the printed lines between which a process does guarded work, for `exclusive-work`."),
		key("never", func(x *spec.Program) *[]string { return &x.Never }, oneOrMore(label),
			"Printed lines that fail the run. A `*` matches any text."),
		key("says", func(x *spec.Program) *spec.Says { return &x.Says }, says,
			"`holds`, `renewed`, `lost` and `done`: the printed lines that tell what it believes, for `promises`."),
	},
)...)

// executableKeys are those of a section that starts a process.
func executableKeys[T any](at func(*T) *spec.Executable) []field[T] {
	return []field[T]{
		key("go", at, goPackage,
			"The Go main package to build and run, such as `./cmd/worker`. It is run only with `--allow-commands`."),
		key("args", func(x *T) *[]string { return &at(x).Args }, list(label),
			"Its arguments, which may use the variables of `env`."),
		key("dir", func(x *T) *string { return &at(x).Dir }, folder,
			"Where it is built and run, from the scenario file's folder, which is the default."),
		key("env", func(x *T) *map[string]string { return &at(x).Env }, mapOf(label),
			"Its whole environment. A value may use `${process}`, `${SERVER.url}` and `${SERVER.addr}`."),
	}
}

var goPackage = codec[spec.Executable]{
	schema: label.schema,
	read: func(r *reader, n *node, path string, into *spec.Executable) error {
		into.Dir = filepath.Clean(r.dir)
		return label.read(r, n, path, &into.Go)
	},
	write: func(w *writer, have, want *spec.Executable) *node { return label.write(w, &have.Go, &want.Go) },
}

var programCommand = codec[spec.Program]{
	schema: list(label).schema,
	read: func(r *reader, n *node, path string, into *spec.Program) error {
		into.Dir = filepath.Clean(r.dir)
		return list(label).read(r, n, path, &into.Command)
	},
	write: func(w *writer, have, want *spec.Program) *node {
		return list(label).write(w, &have.Command, &want.Command)
	},
}

var lines = section(
	key("begins", func(x *spec.Lines) *[]string { return &x.Begins }, oneOrMore(label),
		"The line that begins it. What the last `*` matches names the resource."),
	key("ends", func(x *spec.Lines) *[]string { return &x.Ends }, oneOrMore(label),
		"The line that ends it."),
)

var server = section(slices.Concat(
	[]field[spec.Server]{
		key("system", func(x *spec.Server) *spec.ServerSystem { return &x.System }, choice[spec.ServerSystem](),
			"What it is. `go` is a Go server of your own."),
		key("real", func(x *spec.Server) *bool { return &x.Real }, onOff,
			"Starts redis-server in place of the embedded Redis."),
		key("failover", func(x *spec.Server) *spec.ServerFailover { return &x.Failover }, choice[spec.ServerFailover](),
			"The most that a failure of Redis can lose: nothing, its latest writes, which is the default, or everything."),
		key("locks", func(x *spec.Server) *[]string { return &x.Locks }, oneOrMore(label),
			"The keys that are locks. What `*` matches names the resource."),
		key("holder_field", func(x *spec.Server) *string { return &x.HolderField }, label,
			"For locks that are Redis hashes, the field that names the holder."),
		key("records", func(x *spec.Server) *[]string { return &x.Records }, oneOrMore(label),
			"The keys that hold data, or the tables, whose primary key names the resource."),
		key("setup", func(x *spec.Server) *string { return &x.Setup }, filePath,
			"A file of statements that is run before the programs start."),
		key("leases", func(x *spec.Server) *string { return &x.Leases }, label,
			"A query for the live grants: the resource, and then whatever tells one grant from the next."),
		key("fences", func(x *spec.Server) *map[string][]string { return &x.Fences }, mapOf(oneOrMore(label)),
			"For each of `records`, the columns or fields that are the lock's and not data."),
		key("routes", func(x *spec.Server) *[]spec.Route { return &x.Routes }, list(route),
			"What an HTTP server answers."),
		key("https", func(x *spec.Server) *bool { return &x.HTTPS }, onOff,
			"For `http` and `s3`: its URL begins with https."),
		key("hosts", func(x *spec.Server) *[]string { return &x.Hosts }, oneOrMore(label),
			"Further host names that lead to it, for a program that has one built in, such as `localhost`."),
		key("port", func(x *spec.Server) *int { return &x.Port }, count,
			"Where it listens. The default is the usual port of its system, and 8080 for `go`."),
	},
	executableKeys(func(x *spec.Server) *spec.Executable { return &x.Executable }),
)...)

var route = section(
	key("match", func(x *spec.Route) *string { return &x.Match }, label,
		"A method and a path, such as `POST /charges`."),
	key("takes", func(x *spec.Route) *dist.Dist { return &x.Takes }, distribution,
		"How long the server works on it."),
	key("replies", func(x *spec.Route) *[]string { return &x.Replies }, oneOrMore(filePath),
		"Files, one of which is the body of each answer."),
	key("once_per", func(x *spec.Route) *string { return &x.OncePer }, label,
		"A field of the request's body. Two effects for one value of it break `at-most-once`."),
	key("idempotency_key", func(x *spec.Route) *string { return &x.IdempotencyKey }, label,
		"A header. A request that repeats it gets the first reply, and has no effect."),
)

var finalCheck = section(
	key("server", func(x *spec.FinalCheck) *string { return &x.Server }, label,
		"The server to ask."),
	key("query", func(x *spec.FinalCheck) *string { return &x.Query }, label,
		"What to ask, in the server's own language."),
	key("equals", func(x *spec.FinalCheck) *string { return &x.Equals }, label,
		"The answer that it must give."),
)

// serverList is a map from names to servers, which keeps the file's order.
var serverList = codec[[]spec.Server]{
	schema: mapSchema(server.schema),
	read: func(r *reader, n *node, path string, into *[]spec.Server) error {
		if n.Kind != yamltree.Map {
			return wrongType(n, path, "a name for each server, as in redis: {system: redis}")
		}
		for _, p := range n.Pairs {
			inner := path + "." + p.Key
			r.places[inner] = p.Pos
			one := spec.Server{Name: p.Key}
			if err := server.read(r, p.Value, inner, &one); err != nil {
				return err
			}
			*into = append(*into, one)
		}
		return nil
	},
	write: func(w *writer, have, want *[]spec.Server) *node {
		*have = *want
		if len(*want) == 0 {
			return nil
		}
		n := &node{Kind: yamltree.Map}
		for i, item := range listOf(w, server, *want).Items {
			n.Pairs = append(n.Pairs, yamltree.Pair{Key: (*want)[i].Name, Value: item})
		}
		return n
	},
}
