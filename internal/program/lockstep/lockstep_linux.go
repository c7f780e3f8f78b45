package lockstep

import (
	"errors"
	"io"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hiddenWait is about as long as Go lets a goroutine keep its processor.
const hiddenWait = 10 * time.Millisecond

// Send writes a message to a Unix socket. If the process has died, the wait for its answer says so.
func Send(socket int, message []byte) {
	sent, _, failure := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(socket), uintptr(unsafe.Pointer(&message[0])),
		uintptr(len(message)), unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT, 0, 0)
	if failure != 0 {
		sent = 0
	}
	if int(sent) < len(message) {
		_, _ = unix.SendmsgN(socket, message[sent:], nil, nil, unix.MSG_NOSIGNAL)
	}
}

// Receive reads from a Unix socket. Its error is [io.EOF] once the process has closed its end.
func Receive(socket int, buffer []byte, timeout time.Duration) (int, error) {
	if err := await(socket, timeout); err != nil {
		return 0, err
	}
	n, err := unix.Read(socket, buffer)
	if n == 0 || errors.Is(err, unix.ECONNRESET) {
		return 0, io.EOF
	}
	return max(n, 0), err
}

// await polls, since a blocked read would also be woken each time that the process takes a message.
func await(socket int, timeout time.Duration) error {
	watched := []unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}
	left := unix.NsecToTimespec(int64(hiddenWait))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&watched[0])), 1, uintptr(unsafe.Pointer(&left)), 0, 0, 0)
	left = unix.NsecToTimespec(int64(timeout)) // each call takes off the time that it has waited
	for watched[0].Revents == 0 {
		ready, err := unix.Ppoll(watched, &left, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case ready == 0:
			return ErrSilent
		}
	}
	return nil
}
