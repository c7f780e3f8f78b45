//go:build unix

// Workers writes the logs in examples/history/redis and examples/history/etcd. Against each real server, pod-a takes
// the locks of some orders and is frozen with SIGSTOP, pod-b takes over once they have lapsed, and pod-a goes on.
//
//	conformance/run.sh redis etcd -- go -C conformance run ./workers ../examples/history
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const ttl = 2 * time.Second

func main() {
	pod := flag.String("pod", "", "be this worker, and log to standard output")
	server := flag.String("server", "", "the worker's server: redis or etcd")
	flag.Parse()
	var err error
	switch {
	case *pod != "":
		err = work(*server, *pod)
	case flag.NArg() == 1:
		err = errors.Join(record("redis", flag.Arg(0)), record("etcd", flag.Arg(0)))
	default:
		err = errors.New("name the folder for the logs")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func record(server, folder string) error {
	a, err := start(server, "pod-a", folder)
	if err != nil {
		return err
	}
	var status syscall.WaitStatus
	_, err = syscall.Wait4(a.Process.Pid, &status, syscall.WUNTRACED, nil)
	if err != nil || !status.Stopped() {
		return errors.Join(errors.New("pod-a ended before it was frozen"), err)
	}
	time.Sleep(ttl + time.Second)
	b, err := start(server, "pod-b", folder)
	if err == nil {
		err = b.Wait()
	}
	time.Sleep(ttl / 4)
	return errors.Join(err, a.Process.Signal(syscall.SIGCONT), a.Wait())
}

func start(server, pod, folder string) (*exec.Cmd, error) {
	logs, err := os.Create(filepath.Join(folder, server, pod+".log"))
	if err != nil {
		return nil, err
	}
	defer logs.Close()
	cmd := exec.Command(os.Args[0], "-server", server, "-pod", pod)
	cmd.Stdout = logs
	cmd.Stderr = os.Stderr
	return cmd, cmd.Start()
}
