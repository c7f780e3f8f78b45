package command

import (
	"fmt"
	"strings"
	"sync"

	"github.com/fencesim/fencesim/internal/text"
)

// Error is a command that could not be started, ended, hung, or broke the protocol.
type Error struct {
	role   role
	args   []string
	what   string
	stderr string
}

func (e *Error) Error() string {
	var words []string
	for _, arg := range e.args {
		words = append(words, text.ShellQuote(arg))
	}
	s := fmt.Sprintf("the %s's command (%s) %s", e.role, text.Shorten(strings.Join(words, " "), 200), e.what)
	if e.stderr != "" {
		s += "\nits standard error ends:"
		for line := range strings.Lines(e.stderr) {
			s += "\n  " + text.Terminal(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  "))
		}
	}
	return s
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

const tailBytes, tailLines = 8 << 10, 30

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - tailBytes; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(t.kept)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
