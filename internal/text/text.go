// Package text reads and writes the small pieces of text that people type and see: durations, counts,
// misspelt words, and strings that must stay harmless in a terminal or a shell.
package text

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Terminal makes control characters, bidirectional controls and invalid bytes visible, so that a
// user's text cannot move the cursor, start a line or reorder what is around it.
func Terminal(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case hidden(r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func hidden(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// ShellQuote returns s as one word of a shell command. Text that Terminal would change is written
// as $'...', so that the command is safe both to print and to paste.
//
// The quoting libraries do not write that form, and some leave "!" bare, which an interactive shell expands.
func ShellQuote(s string) string {
	special := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=,+@%", r)
	}
	if s != "" && s[0] != '=' && !strings.ContainsFunc(s, special) {
		return s
	}
	if Terminal(s) == s {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	var b strings.Builder
	b.WriteString("$'")
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String() + "'"
}

// Number writes n with thousands separators: 2,995.
func Number[N ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64](n N) string {
	if n < 0 {
		return humanize.Comma(int64(n))
	}
	return humanize.BigComma(new(big.Int).SetUint64(uint64(n)))
}

// Count writes a number and a regular English noun: "1 run", "2,000 runs", "3 retries", "2 crashes".
func Count[N ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + english.PluralWord(2, noun, "")
}

// Shorten cuts s to at most limit characters and marks the cut, for quoting a user's text in a message.
func Shorten(s string, limit int) string {
	for i := range s {
		if limit <= 0 {
			return s[:i] + "..."
		}
		limit--
	}
	return s
}

// And lists items as "a, b and c".
func And[S ~string](items []S) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return english.WordSeries(words, "and")
}
