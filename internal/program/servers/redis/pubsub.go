package redis

import (
	"bytes"
	"path"
	"slices"
	"strings"

	mini "github.com/alicebob/miniredis/v2/server"
)

// The embedded engine has its own publish and subscribe, because miniredis delivers from goroutines, in real time.

// subscriber is what a link has to do with channels.
type subscriber struct {
	channels, patterns []string
	// deferred has what it has published since MULTI, and is nil outside a transaction.
	deferred []command
}

func (l *embeddedLink) interceptPubSub(c command) (answered bool) {
	switch name := c[0]; {
	case name == "MULTI":
		l.deferred = []command{}
	case name == "PUBLISH" && len(c) == 3 && l.deferred != nil:
		l.deferred = append(l.deferred, c)
	case name == "PUBLISH" && len(c) == 3:
		l.peer.WriteInt(l.engine.publish(c[1], c[2]))
		return true
	case name == "PING" && !l.peer.Resp3 && len(l.channels)+len(l.patterns) > 0:
		l.peer.WriteStrings([]string{"pong", strings.Join(c[1:], "")})
		return true
	case slices.ContainsFunc(c[1:], isKeyspaceChannel) && strings.HasSuffix(name, "SUBSCRIBE"), name == "PUBSUB":
		l.peer.WriteError("ERR unsupported: keyspace notifications, and PUBSUB")
		return true
	case name == "SUBSCRIBE" || name == "UNSUBSCRIBE":
		l.subscribe(&l.channels, c)
		return true
	case name == "PSUBSCRIBE" || name == "PUNSUBSCRIBE":
		l.subscribe(&l.patterns, c)
		return true
	}
	return false
}

func isKeyspaceChannel(name string) bool { return strings.HasPrefix(name, "__key") }

// subscribe adds to a list of channels or patterns, or takes from it.
func (l *embeddedLink) subscribe(list *[]string, c command) {
	names := c[1:]
	if len(names) == 0 {
		names = slices.Clone(*list)
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		*list = slices.DeleteFunc(*list, func(other string) bool { return other == name })
		if !strings.Contains(c[0], "UNSUB") {
			*list = append(*list, name)
		}
		l.peer.Block(func(w *mini.Writer) {
			w.WritePushLen(3)
			w.WriteBulk(strings.ToLower(c[0]))
			w.WriteBulk(name)
			w.WriteInt(len(l.channels) + len(l.patterns))
		})
	}
}

// endTransaction publishes what was deferred, if the reply to EXEC shows that the transaction has run.
func (l *embeddedLink) endTransaction(executed bool) {
	l.peer.Flush()
	reply := l.written.Bytes()
	if executed && bytes.HasPrefix(reply, []byte("*")) && !bytes.HasPrefix(reply, []byte("*-")) {
		for _, c := range l.deferred {
			l.engine.publish(c[1], c[2])
		}
	}
	l.deferred = nil
}

// publish returns how many subscriptions have the message.
func (e *embedded) publish(channel, message string) (receivers int) {
	for _, l := range e.links {
		deliver := func(words ...string) {
			receivers++
			l.peer.Block(func(w *mini.Writer) {
				w.WritePushLen(len(words))
				for _, word := range words {
					w.WriteBulk(word)
				}
			})
		}
		if slices.Contains(l.channels, channel) {
			deliver("message", channel, message)
		}
		for _, pattern := range l.patterns {
			if globMatches(pattern, channel) {
				deliver("pmessage", pattern, channel, message)
			}
		}
	}
	return receivers
}

// globMatches is Redis's matching, to which a slash is like any other character.
func globMatches(pattern, name string) bool {
	hideSlashes := strings.NewReplacer("/", "\x00").Replace
	matches, _ := path.Match(hideSlashes(pattern), hideSlashes(name)) // a bad pattern matches nothing
	return matches
}
