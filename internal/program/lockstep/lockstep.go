// Package lockstep exchanges short messages with a process that runs only while simrun waits for it. It works on Linux.
//
// Most answers come within microseconds. Go would hand the waiting thread's processor to another thread and take it back,
// which costs more than the wait, so the first moments of each exchange are hidden from its scheduler.
package lockstep

import "errors"

// ErrSilent is the error of a wait that has lasted for its whole timeout.
var ErrSilent = errors.New("the process has sent nothing")
