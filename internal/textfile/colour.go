package textfile

import (
	"bytes"
	"regexp"
)

// colour matches the control sequences of ECMA-48, and the change of character set with which tput resets a colour.
var colour = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\(B)`)

// StripColour removes the escapes that a logger writes for a terminal.
func StripColour(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return line
	}
	return colour.ReplaceAll(line, nil)
}
