// Package watchdog has what it takes to notice, in real time, that users' code has
// stopped giving control back, and to see where it stands.
package watchdog

import (
	"runtime"
	"time"
)

// Ticks is how many ticks make up the patience. It is counted in ticks, so that a
// process that is suspended loses only one.
const Ticks = 10

// Start begins the ticks. With a patience that is not above zero, none ever comes.
func Start(patience time.Duration) (ticks <-chan time.Time, stop func()) {
	if patience <= 0 {
		return nil, func() {}
	}
	ticker := time.NewTicker(max(patience/Ticks, time.Millisecond))
	return ticker.C, ticker.Stop
}

// Stacks is the whole stack dump of every goroutine.
func Stacks() string {
	for size := 1 << 18; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, true); n < size {
			return string(buffer[:n])
		}
	}
}
