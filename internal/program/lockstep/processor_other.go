//go:build !linux

package lockstep

// BeginRun works only on Linux.
func BeginRun() (end func()) { return func() {} }

// Join works only on Linux.
func Join(int) {}
