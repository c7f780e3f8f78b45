package redis

import (
	"errors"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// record is a key that the scenario names as a record.
type record struct {
	servers.Named
	db      string
	content content
	// writes has the place in the log of each write that was reported.
	writes []int
}

// content is what a key holds. Anything but a hash is one field, named Whole. A key that does not exist has none.
type content struct {
	kind   string
	fields map[string]string
}

// record is nil for a key that is none.
func (s *server) record(db, key string) *record {
	if s.records[key] == nil {
		named, ok := servers.Find(s.config.Records, key)
		if !ok {
			return nil
		}
		s.records[key] = &record{Named: named, db: db}
	}
	return s.records[key]
}

// readers has the command that shows a key of each kind, with its arguments after the key.
var readers = map[string]command{
	"string": {"GET"}, "hash": {"HGETALL"}, "list": {"LRANGE", "0", "-1"}, "set": {"SMEMBERS"},
	"zset": {"ZRANGE", "0", "-1", "WITHSCORES"}, "stream": {"XRANGE", "-", "+"},
}

func (s *server) contentOf(db, key string) (content, error) {
	kind, err := s.ask(db, "TYPE", key)
	c := content{kind: kind.text(), fields: map[string]string{}}
	reader := readers[c.kind]
	if err != nil || reader == nil {
		return c, err
	}
	reply, err := s.ask(db, slices.Insert(slices.Clone(reader), 1, key)...)
	if c.kind != "hash" {
		c.fields[servers.Whole] = reply.text()
		return c, err
	}
	for pair := range slices.Chunk(reply.words, 2) {
		c.fields[pair[0]] = pair[1]
	}
	return c, err
}

// observe reports what the steps of one request have done: the locks that they took, their uses of records, and the
// locks that they freed.
func (s *server) observe(db string, steps []step, reply value) error {
	start := len(s.log)
	var touched []string
	for _, st := range steps {
		if st.canChange() {
			s.log = append(s.log, logged{s.now, db, st.command})
		}
		touched = append(touched, st.keys()...)
		if flushes[st.command[0]] {
			touched = append(touched, s.knownKeys()...)
		}
	}
	slices.Sort(touched)
	var held, used, freed []servers.Observation
	for _, key := range slices.Compact(touched) {
		on := slices.DeleteFunc(slices.Clone(steps), func(st step) bool {
			return !slices.Contains(st.keys(), key) && !flushes[st.command[0]]
		})
		change, err := s.observeLock(db, key, on)
		if err := errors.Join(err, s.noteExpiry(db, key)); err != nil {
			return err
		}
		if _, isFreed := change.(servers.Freed); isFreed {
			freed = append(freed, change)
		} else if change != nil {
			held = append(held, change)
		}
		if r := s.record(db, key); r != nil {
			uses, err := s.observeRecord(r, on, len(s.log) > start, reply)
			if err != nil {
				return err
			}
			used = append(used, uses...)
		}
	}
	for _, o := range slices.Concat(held, used, freed) {
		switch o := o.(type) {
		case servers.Write:
			s.records[o.Record.Name].writes = append(s.records[o.Record.Name].writes, start)
			s.lastChange = start
		case servers.Held, servers.Freed:
			s.lastChange = start
		}
		s.run.Observe(o)
	}
	return nil
}

func (s *server) knownKeys() []string {
	keys := slices.Collect(maps.Keys(s.records))
	for _, l := range s.locks {
		keys = append(keys, l.Name)
	}
	return keys
}

func (s *server) observeLock(db, key string, steps []step) (servers.Observation, error) {
	if !slices.ContainsFunc(steps, step.canChange) {
		return nil, nil
	}
	if named, isLock := servers.Find(s.config.Locks, key); isLock {
		change, err := s.changeOfLock(db, named, steps, servers.Deleted)
		if change == nil && s.config.HolderField != "" { // the field may be misspelt
			change = servers.Unnamed{Key: key}
		}
		return change, err
	}
	takesLock := func(st step) bool { return st.onlyCreates() || st.script != "" && st.command[0] == "PEXPIRE" }
	if s.record(db, key) == nil && slices.ContainsFunc(steps, takesLock) {
		return servers.Unnamed{Key: key}, nil
	}
	return nil, nil
}

func (st step) access(r *record) servers.Access {
	statement := st.command[0] + " " + r.Name
	if st.script != "" {
		statement = "script"
	}
	return servers.Access{Request: st.request, Record: r.Named, Statement: statement}
}

// dataFields leaves a record's fences out of a list of its fields.
func (s *server) dataFields(r *record, fields []string) []string {
	return slices.DeleteFunc(slices.Clone(fields), func(f string) bool { return slices.Contains(s.config.Fences[r.Pattern], f) })
}

// observeRecord is given the steps of one request that name a record, and whether the request can have changed any key.
func (s *server) observeRecord(r *record, steps []step, changes bool, reply value) (uses []servers.Observation, err error) {
	before := r.content
	if slices.ContainsFunc(steps, func(st step) bool { return st.canChange() }) {
		r.content, err = s.contentOf(r.db, r.Name)
	}
	write := servers.Write{Unchanged: true}
	var read, attempt *step
	for i, st := range steps {
		fields := s.dataFields(r, st.fields())
		changed := slices.ContainsFunc(fields, func(f string) bool { return differs(before, r.content, f) })
		replaces := st.replaces(len(before.fields) > 0)
		if len(fields) > 0 && (replaces || changed && st.canChange()) {
			write.Access = st.access(r)
			write.Fields = append(write.Fields, fields...)
			write.Unchanged = write.Unchanged && !changed
			if scriptHasRead := read != nil && read.script != ""; replaces && !scriptHasRead {
				write.Replaces = append(write.Replaces, fields...)
			}
		}
		if len(fields) > 0 && st.showsData() {
			read = &steps[i]
		}
		if st.script != "" || st.onlyCreates() {
			attempt = &steps[i]
		}
	}
	wrote := write.Request != nil
	if wrote {
		uses = append(uses, write)
	}
	switch {
	case read != nil && (read.script == "" || s.returns(r, reply, wrote)):
		uses = append(uses, servers.Read{Access: read.access(r), Fenced: changes && !wrote})
	case !wrote && attempt != nil && (!changes || attempt.script == ""):
		uses = append(uses, servers.Refused{Access: attempt.access(r)})
	}
	return uses, err
}

func differs(before, after content, field string) bool {
	if field == servers.Whole {
		return !maps.Equal(before.fields, after.fields)
	}
	was, existed := before.fields[field]
	is, exists := after.fields[field]
	return was != is || existed != exists
}

// returns reports whether the reply to a script shows its sender a record's data, or that there is none.
func (s *server) returns(r *record, reply value, wrote bool) bool {
	data := s.dataFields(r, slices.Collect(maps.Keys(r.content.fields)))
	if reply.isError() || wrote && reply.kind == ':' { // a bare number is then its way of saying yes
		return false
	}
	return len(data) == 0 && !wrote ||
		slices.ContainsFunc(data, func(field string) bool { return slices.Contains(reply.words, r.content.fields[field]) })
}

// observeAborted reports the writes of a transaction that did not run, because a key that it watched had changed.
func (s *server) observeAborted(db string, steps []step) {
	for _, st := range steps {
		for _, key := range st.keys() {
			if r := s.record(db, key); r != nil && st.canChange() {
				s.run.Observe(servers.Refused{Access: st.access(r)})
			}
		}
	}
}

// observeUnreached reports the records that a script was given, if it returned with no change and without touching them.
// That is how one refuses a write when it finds that its lock is gone.
func (s *server) observeUnreached(db string, script step, called []step) {
	if slices.ContainsFunc(called, func(st step) bool { return st.canChange() }) {
		return
	}
	for _, key := range script.keys() {
		isTouched := slices.ContainsFunc(called, func(st step) bool { return slices.Contains(st.keys(), key) })
		if r := s.record(db, key); r != nil && !isTouched {
			s.run.Observe(servers.Refused{Access: servers.Access{Request: script.request, Record: r.Named, Statement: "script"}})
		}
	}
}

// observeLoss reports what has gone with the part of the log from kept on.
func (s *server) observeLoss(kept int) (err error) {
	for _, key := range slices.Sorted(maps.Keys(s.records)) {
		r := s.records[key]
		left, _ := slices.BinarySearch(r.writes, kept)
		if left < len(r.writes) {
			s.run.Observe(servers.LostWrites{Record: r.Named, Count: len(r.writes) - left})
		}
		r.writes = r.writes[:left]
		r.content, err = s.contentOf(r.db, key)
		if err != nil {
			return err
		}
	}
	if err := s.loseLocks(); err != nil {
		return err
	}
	dbs := map[string]bool{"0": true}
	for _, entry := range s.log {
		dbs[entry.db] = true
	}
	for _, db := range slices.Sorted(maps.Keys(dbs)) {
		err = errors.Join(err, s.scan(db))
	}
	return err
}

// scan learns, and does not report, the locks and records that no request has made: those of the setup, and those that
// a failover has brought back.
func (s *server) scan(db string) error {
	keys, err := s.ask(db, "KEYS", "*")
	slices.Sort(keys.words)
	for _, key := range keys.words {
		if r := s.record(db, key); r != nil && err == nil {
			r.content, err = s.contentOf(db, key)
		}
		if named, isLock := servers.Find(s.config.Locks, key); isLock && err == nil {
			_, err = s.changeOfLock(db, named, nil, servers.Lost)
		}
	}
	return err
}
