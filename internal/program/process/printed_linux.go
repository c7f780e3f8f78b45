package process

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	maxPrinted = 32 << 20 // bytes in one life of a process
	maxTail    = 256 << 10
)

var printsTooMuch = fmt.Sprintf("floods its output: it printed more than %d MB in one run. Lower its log level",
	maxPrinted>>20)

// printed is a process's standard output and standard error: a file in memory, which unlike a pipe never fills.
type printed struct {
	file    *os.File
	read    int64  // how much of the file has been read
	partial string // a last line that has not ended yet
}

func (p *printed) open() error {
	fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	p.file = os.NewFile(uintptr(fd), "output")
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_APPEND)
	return err
}

func (p *printed) close() {
	if p.file != nil {
		_ = p.file.Close() // it is only in memory
		p.file = nil
	}
}

func (p *printed) size() int64 {
	var stat unix.Stat_t
	_ = unix.Fstat(int(p.file.Fd()), &stat) // it cannot fail on an open file in memory
	return stat.Size
}

func (p *printed) flooded() bool { return p.size() > maxPrinted }

// lines returns the lines that were completed since the last call. At the process's exit, every line is complete.
func (p *printed) lines(exited bool) ([]string, error) {
	size := p.size()
	if size > maxPrinted {
		return nil, &Error{Cause: printsTooMuch}
	}
	if size == p.read && !exited {
		return nil, nil
	}
	text := p.partial + p.between(p.read, size)
	p.read = size
	p.partial = ""
	var lines []string
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\n") && !exited {
			p.partial = line
			break
		}
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, nil
}

// tail returns the end of what has not been read.
func (p *printed) tail() string {
	size := p.size()
	return p.between(max(p.read, size-maxTail), size)
}

func (p *printed) between(from, to int64) string {
	data := make([]byte, max(to-from, 0)) // the program may have truncated the file
	n, _ := p.file.ReadAt(data, from)
	return string(data[:n])
}
