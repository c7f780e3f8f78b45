package redis

import (
	"bufio"
	"bytes"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
	mini "github.com/alicebob/miniredis/v2/server"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// embedded is miniredis, called directly.
type embedded struct {
	redis *miniredis.Miniredis
	now   time.Duration
	links []*embeddedLink
	// called has the commands that scripts have called.
	called []command
}

type embeddedLink struct {
	engine  *embedded
	peer    *mini.Peer
	written bytes.Buffer
	subscriber
}

// ballast is never touched, and so takes no memory. It makes the garbage collector run less often: miniredis makes a new
// Lua interpreter for each script, and collecting those from a small heap took a seventh of a search.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

func startEmbedded() (engine, error) {
	ballast()
	e := &embedded{redis: miniredis.NewMiniRedis()}
	if err := e.redis.Start(); err != nil {
		return nil, err
	}
	e.redis.Server().Close() // it needs to have been started, and not to listen
	e.redis.Server().SetPreHook(e.intercept)
	return e, nil
}

// intercept sees every command first, and reports whether it has answered it. A script has a peer of its own.
func (e *embedded) intercept(peer *mini.Peer, name string, args ...string) bool {
	c := append(command{name}, args...)
	i := slices.IndexFunc(e.links, func(l *embeddedLink) bool { return l.peer == peer })
	if i >= 0 {
		return e.links[i].interceptPubSub(c)
	}
	e.called = append(e.called, c)
	if name == "PUBLISH" && len(args) == 2 {
		peer.WriteInt(e.publish(args[0], args[1]))
		return true
	}
	return false
}

func (e *embedded) connect() (link, error) {
	l := &embeddedLink{engine: e}
	l.peer = mini.NewPeer(bufio.NewWriter(&l.written))
	e.links = append(e.links, l)
	return l, nil
}

func (e *embedded) setTime(now time.Duration) error {
	if now == 0 {
		e.redis.Seed(1)
	}
	e.redis.FastForward(max(now-e.now, 0))
	e.redis.SetTime(servers.Epoch.Add(now))
	e.now = now
	return nil
}

func (e *embedded) scriptCommands() ([]command, error) {
	called := e.called
	e.called = nil
	return called, nil
}

var lacking = regexp.MustCompile(`(?i)unknown (redis )?(sub)?command|unsupported|not supported|not implemented|` +
	`nonexistent global|attempt to (call a non-function|index a non-table)`)

func (e *embedded) lacks(reply string) bool { return lacking.MatchString(reply) }

func (e *embedded) close() error {
	e.redis.Close()
	return nil
}

func (l *embeddedLink) exchange(commands ...command) ([]byte, error) {
	for _, c := range commands {
		l.engine.redis.Server().Dispatch(l.peer, slices.Clone(c))
		if c[0] == "EXEC" || c[0] == "DISCARD" {
			l.endTransaction(c[0] == "EXEC")
		}
	}
	return l.pushed(), nil
}

func (l *embeddedLink) pushed() []byte {
	l.peer.Flush()
	defer l.written.Reset()
	return append([]byte{}, l.written.Bytes()...)
}

func (l *embeddedLink) close() {
	l.engine.links = slices.DeleteFunc(l.engine.links, func(other *embeddedLink) bool { return other == l })
}
