// Package redis is Redis as a server of a run: miniredis inside simrun, or the real redis-server on a virtual clock.
//
// Either only executes commands. This package makes blocking commands wait in virtual time, looks at the keys that each
// request has touched, and plays a failover by executing again all but the latest writes.
package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/sim/spec"
)

// engine executes commands.
type engine interface {
	connect() (link, error)
	// setTime moves its clock forward or, once it is empty, back.
	setTime(now time.Duration) error
	// scriptCommands returns the commands that scripts have called since it was last asked.
	scriptCommands() ([]command, error)
	// lacks reports whether an error reply means that the real Redis would have known what to do.
	lacks(reply string) bool
	close() error
}

// link is one connection to an engine.
type link interface {
	// exchange returns the replies to some commands, none of which may block.
	exchange(...command) ([]byte, error)
	// pushed returns the messages that have come for its subscriptions.
	pushed() []byte
	close()
}

type server struct {
	servers.Defaults
	config servers.Config
	engine engine
	setup  []command
	// own is the server's own link, through which it looks at keys, and ownDB the database that it has selected.
	own   link
	ownDB string

	run servers.Run
	now time.Duration
	// conns are the open connections, and blocked those that wait, the longest first.
	conns, blocked []*conn
	locks          []*lock
	records        map[string]*record
	expiries       expiries
	// log has every command that can have changed something. Those from lastChange on are what a failover loses.
	log        []logged
	lastChange int
}

type logged struct {
	at      time.Duration
	db      string
	command command
}

// Start starts a server.
func Start(ctx context.Context, config servers.Config) (servers.Server, error) {
	s := &server{config: config, ownDB: "0"}
	var err error
	s.setup, err = readSetup(config.Setup)
	if err != nil {
		return nil, config.Error("setup", err)
	}
	if config.Real {
		s.engine, err = startReal(ctx)
	} else {
		s.engine, err = startEmbedded()
	}
	if err != nil {
		return nil, err
	}
	own, err := s.engine.connect()
	if err == nil {
		s.own = own
		err = s.load(s.setup)
	}
	if err != nil {
		return nil, errors.Join(config.Error("setup", err), s.Close())
	}
	return s, nil
}

// readSetup reads a command from each line, quoted as for a shell.
func readSetup(path string) (commands []command, err error) {
	if path == "" {
		return nil, nil
	}
	content, err := servers.ReadText(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(content, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		words, err := shellquote.Split(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		commands = append(commands, newCommand(words))
	}
	return commands, nil
}

// ask executes a command of the server's own.
func (s *server) ask(db string, c ...string) (value, error) {
	replies, err := s.askAll(db, c)
	if err != nil {
		return value{}, err
	}
	if replies[0].isError() {
		err = &refusal{c, replies[0].text()}
	}
	return replies[0], err
}

// askAll executes several in one step of the engine. A reply may be an error.
func (s *server) askAll(db string, commands ...command) ([]value, error) {
	if db != s.ownDB {
		s.ownDB = db
		if _, err := s.ask(db, "SELECT", db); err != nil {
			return nil, err
		}
	}
	data, err := s.own.exchange(commands...)
	replies := make([]value, len(commands))
	for i := 0; i < len(replies) && err == nil; i++ {
		replies[i], err = parse(data)
		data = data[min(replies[i].size, len(data)):]
	}
	return replies, err
}

// refusal is an error reply.
type refusal struct {
	command command
	reply   string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%q gets %q", strings.Join(r.command, " "), r.reply)
}

// load empties the engine, turns its clock back, and executes some commands.
func (s *server) load(commands []command) error {
	_, flushed := s.ask("0", "FLUSHALL")
	_, forgotten := s.ask("0", "SCRIPT", "FLUSH")
	if err := errors.Join(flushed, forgotten, s.engine.setTime(0)); err != nil {
		return err
	}
	for _, c := range commands {
		if c[0] == "SELECT" || c.blocksFor() > 0 {
			return fmt.Errorf("%s cannot be used here", c[0])
		}
		if _, err := s.ask("0", c...); err != nil {
			return err
		}
	}
	_, err := s.engine.scriptCommands()
	return err
}

func (s *server) Reset(run servers.Run) error {
	for _, c := range s.conns {
		c.link.close()
	}
	*s = server{config: s.config, engine: s.engine, setup: s.setup, own: s.own, ownDB: s.ownDB, run: run}
	s.records = map[string]*record{}
	if err := s.load(s.setup); err != nil || len(s.setup) == 0 {
		return err
	}
	return s.scan("0")
}

func (s *server) Advance(now time.Duration) error {
	s.now = now
	if err := errors.Join(s.engine.setTime(now), s.expireTracked(), s.expireLocks()); err != nil {
		return err
	}
	if s.expiries != nil {
		s.sendPushes()
	}
	for _, c := range slices.Clone(s.blocked) {
		if c.giveUpAt <= now {
			if err := c.resume(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) NextTimer() time.Duration {
	next := s.expiries.next()
	for _, l := range s.locks {
		next = min(next, l.goneBy())
	}
	for _, c := range s.blocked {
		next = min(next, c.giveUpAt)
	}
	return next
}

func (s *server) Fail(how spec.ServerFailover, _ time.Duration) error {
	setup, kept := s.setup, s.lastChange
	switch how {
	case spec.LosesNothing: // but its scripts, which are neither saved nor sent to replicas
		_, err := s.ask("0", "SCRIPT", "FLUSH")
		return err
	case spec.LosesEverything:
		setup, kept = nil, 0
	}
	if err := s.load(setup); err != nil {
		return err
	}
	s.log = s.log[:kept]
	s.lastChange = kept
	for _, entry := range s.log {
		if err := errors.Join(s.engine.setTime(entry.at), s.execute(entry)); err != nil {
			return err
		}
	}
	if err := s.engine.setTime(s.now); err != nil {
		return err
	}
	return s.observeLoss(kept)
}

// execute makes a logged command happen again. In a transaction it cannot block, and its error is only a reply.
func (s *server) execute(entry logged) error {
	_, err := s.ask(entry.db, "MULTI")
	for _, c := range []command{entry.command, {"EXEC"}} {
		_, failed := s.own.exchange(c)
		err = errors.Join(err, failed)
	}
	return err
}

func (s *server) Query(query string) (string, error) {
	words, err := shellquote.Split(query)
	if err != nil || len(words) == 0 || newCommand(words).blocksFor() > 0 {
		return "", errors.New("give one command that does not block, such as GET counter")
	}
	reply, err := s.ask("0", words...)
	return reply.text(), err
}

func (s *server) Close() error {
	for _, c := range s.conns {
		c.link.close()
	}
	if s.own != nil {
		s.own.close()
	}
	return s.engine.close()
}
