// This file is added to package net. Every socket is a Unix socket that leads to simrun, and no name reaches DNS.

package net

import (
	"context"
	"internal/poll"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const simDir = "/proc/self/fd/4/"

// Only one goroutine runs at a time, and none is preempted, so these need no lock.
var (
	// simHosts has the names that have been looked up. The one at index i has the address 198.18.0.0 + i + 1.
	simHosts     []string
	simListening = map[int]bool{}
	simLastPort  = 40000
)

func simOwnIP() IP { return ParseIP(runtime.SimAddress()) }

func simFreePort() int {
	simLastPort = max((simLastPort+1)%65536, 40000)
	return simLastPort
}

func simResolve(host string) IP {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	switch host {
	case "localhost":
		return IPv4(127, 0, 0, 1)
	case runtime.SimHostname():
		return simOwnIP()
	}
	if !slices.Contains(simHosts, host) {
		simHosts = append(simHosts, host)
	}
	number := slices.Index(simHosts, host) + 1
	return IPv4(198, 18, byte(number>>8), byte(number))
}

// simSpell is an address as the program spelled it.
func simSpell(ip IP, port int) string {
	host := ip.String()
	if len(ip) == 0 || ip.IsLoopback() || ip.IsUnspecified() {
		host = "localhost"
	}
	if v4 := ip.To4(); v4 != nil && v4[0] == 198 && v4[1] == 18 {
		if number := int(v4[2])<<8 | int(v4[3]); number >= 1 && number <= len(simHosts) {
			host = simHosts[number-1]
		}
	}
	return JoinHostPort(host, strconv.Itoa(port))
}

func simSocket(ctx context.Context, network string, local, remote sockaddr) (*netFD, error) {
	switch to := remote.(type) {
	case *TCPAddr:
		if to != nil {
			return simDialTCP(ctx, to)
		}
	case *UDPAddr:
		if to != nil {
			return simDial(ctx, "udp://"+simSpell(to.IP, to.Port))
		}
	case *UnixAddr:
		if to != nil {
			return simDial(ctx, "unix://"+strings.ReplaceAll(to.Name, "\n", " "))
		}
	}
	at, isTCP := local.(*TCPAddr)
	if !isTCP {
		runtime.SimUnsupported("listens on a " + network + " socket, and only TCP is simulated")
	}
	return simListen(at)
}

// simOpen makes a Unix socket that passes for a TCP one, once prepare has connected or bound it.
func simOpen(prepare func(socket int) error) (*netFD, error) {
	socket, err := sysSocket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	if err := prepare(socket); err != nil {
		poll.CloseFunc(socket)
		return nil, err
	}
	return simAdopt(socket)
}

func simAdopt(socket int) (*netFD, error) {
	fd := &netFD{
		pfd:    poll.FD{Sysfd: socket, IsStream: true, ZeroReadIsEOF: true},
		family: syscall.AF_INET,
		sotype: syscall.SOCK_STREAM,
		net:    "tcp",
	}
	return fd, fd.init()
}

func simConnect(name string) (*netFD, error) {
	return simOpen(func(socket int) error {
		return os.NewSyscallError("connect", syscall.Connect(socket, &syscall.SockaddrUnix{Name: simDir + name}))
	})
}

func simDialTCP(ctx context.Context, to *TCPAddr) (fd *netFD, err error) {
	address := simSpell(to.IP, to.Port)
	isOwn := strings.HasPrefix(address, "localhost:") || to.IP.Equal(simOwnIP())
	if isOwn && simListening[to.Port] {
		fd, err = simConnect(".port-" + strconv.Itoa(to.Port))
		if err == nil {
			_, err = fd.Write(simOwnIP().To4())
		}
	} else {
		fd, err = simDial(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	fd.setAddr(&TCPAddr{IP: simOwnIP(), Port: simFreePort()}, to)
	return fd, nil
}

// simDial waits until simrun accepts or refuses the connection, or ctx ends.
func simDial(ctx context.Context, address string) (*netFD, error) {
	if err := ctx.Err(); err != nil {
		return nil, mapErr(err)
	}
	fd, err := simConnect(".dial")
	if err != nil {
		return nil, err
	}
	runtime.SimSay("dial " + address)
	stop := context.AfterFunc(ctx, func() { fd.pfd.SetReadDeadline(aLongTimeAgo) })
	_, err = fd.pfd.Read(make([]byte, 1))
	switch {
	case !stop():
		err = mapErr(ctx.Err())
	case err != nil:
		err = os.NewSyscallError("connect", syscall.ECONNREFUSED)
	default:
		return fd, nil
	}
	fd.Close()
	return nil, err
}

func simListen(at *TCPAddr) (*netFD, error) {
	bound := &TCPAddr{IP: IPv4zero}
	if at != nil && at.IP != nil {
		bound.IP = at.IP
	}
	if at != nil {
		bound.Port = at.Port
	}
	if bound.Port == 0 {
		bound.Port = simFreePort()
	}
	path := simDir + ".port-" + strconv.Itoa(bound.Port)
	syscall.Unlink(path)
	fd, err := simOpen(func(socket int) error {
		if err := syscall.Bind(socket, &syscall.SockaddrUnix{Name: path}); err != nil {
			return os.NewSyscallError("bind", err)
		}
		return os.NewSyscallError("listen", syscall.Listen(socket, 1000))
	})
	if err != nil {
		return nil, err
	}
	fd.setAddr(bound, nil)
	simListening[bound.Port] = true
	runtime.SimSay("listen " + strconv.Itoa(bound.Port))
	return fd, nil
}

// simAccept takes a connection, whose first four bytes are the address of its peer.
func (fd *netFD) simAccept() (*netFD, error) {
	socket, _, call, err := fd.pfd.Accept()
	if err != nil {
		if call != "" {
			err = wrapSyscallError(call, err)
		}
		return nil, err
	}
	accepted, err := simAdopt(socket)
	if err != nil {
		return nil, err
	}
	var peer [4]byte
	accepted.pfd.Read(peer[:])
	from := netip.AddrPortFrom(netip.AddrFrom4(peer), uint16(simFreePort()))
	accepted.setAddr(&TCPAddr{IP: simOwnIP(), Port: fd.laddr.(*TCPAddr).Port}, TCPAddrFromAddrPort(from))
	return accepted, nil
}
