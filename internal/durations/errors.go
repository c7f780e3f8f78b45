package durations

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// placed is an error that already names its file and line.
type placed struct {
	place string
	cause error
}

func (p *placed) Error() string { return text.Terminal(p.place + ": " + p.cause.Error()) }
func (p *placed) Unwrap() error { return p.cause }

// errorf places an error at a line, or at the whole file if line is 0.
func (in *input) errorf(line int, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	if already := (*placed)(nil); errors.As(cause, &already) {
		return already
	}
	if line == 0 {
		return &placed{in.file.Name, cause}
	}
	return &placed{in.file.Name + ":" + strconv.Itoa(line), cause}
}

// invalid is a fault in one record, which Options.SkipInvalid may pass over. Other errors concern
// the whole file.
type invalid struct {
	reason string // for the count of skipped records
	detail string
}

func (e *invalid) Error() string { return e.detail }

func invalidf(reason, format string, args ...any) error {
	return &invalid{reason, fmt.Sprintf(format, args...)}
}

const skipHint = " (mend it, or add --skip-invalid, which counts such records as possibly over the lease)"

var errMissing = errors.New("no duration")

// reject counts a record that could not be used, or returns the error that must stop the reading.
func (in *input) reject(line int, err error) error {
	in.at(noTime)
	return in.rejectIn(nil, line, err)
}

// rejectIn is reject for a record whose group is known.
func (in *input) rejectIn(group []byte, line int, err error) error {
	var bad *invalid
	switch {
	case errors.Is(err, errMissing):
		in.skip(line, "no duration")
		return nil
	case !errors.As(err, &bad):
		return in.errorf(line, "%w", err)
	case in.SkipInvalid:
		// Long values are the ones that are written in another way, so leaving them out would flatter the lease.
		in.skip(line, bad.reason)
		return in.addUnreadable(group, 1)
	}
	return in.errorf(line, "%w%s", err, skipHint)
}

func (in *input) skip(line int, reason string) {
	for i := range in.file.Skipped {
		if in.file.Skipped[i].Reason == reason {
			in.file.Skipped[i].Count++
			return
		}
	}
	in.file.Skipped = append(in.file.Skipped, Skip{reason, 1, line})
}

func (in *input) note(sentence string) {
	if !slices.Contains(in.file.Notes, sentence) {
		in.file.Notes = append(in.file.Notes, sentence)
	}
}

// notASample refuses percentiles and averages, and says why.
func notASample(what string) error {
	return fmt.Errorf("%s, not task durations. A series of percentiles or averages is not a sample: each value stands for "+
		"an unknown number of tasks and hides the slowest, which are the ones that outlast a lease. "+
		"Export raw durations or histogram buckets", what)
}

// names remembers the first few distinct names in a file, to offer them in a message.
type names struct {
	list []string
	seen map[string]bool
}

func (n *names) add(name string) {
	if len(n.list) >= 500 || n.seen[name] {
		return
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.list = append(n.list, name)
	n.seen[name] = true
}

func quote(s string) string { return strconv.Quote(text.Shorten(s, 80)) }

func quoteAll(all []string) string {
	const most = 20
	var quoted []string
	for _, s := range all[:min(len(all), most)] {
		quoted = append(quoted, quote(s))
	}
	if len(all) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}

// notFound says that a flag's value names nothing in the file, and what it could name.
func notFound(flag, value, noun string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("%s %s: the file has no %s at all", flag, quote(value), noun)
	}
	hint := ""
	if near := text.Suggest(value, known); near != "" {
		hint = " did you mean " + quote(near) + "?"
	}
	return fmt.Errorf("%s %s: there is no such %s;%s the file has %s", flag, quote(value), noun, hint, quoteAll(known))
}

// mustSelect says that the file does not tell which of several things holds the durations.
func mustSelect(noun string, candidates []string) error {
	return fmt.Errorf(
		"the file does not say which %s holds the task durations; choose with --select NAME from %s",
		noun,
		quoteAll(candidates),
	)
}
