//go:build unix

package main

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// store keeps the orders and their locks.
type store interface {
	// lock returns the lock's id.
	lock(order string) (string, error)
	read(order string) (version int64, err error)
	// write returns the order's version afterwards.
	write(order, lock, status string) (version int64, accepted bool, err error)
	unlock(order, lock string) (held bool, err error)
	logger() (*slog.Logger, error)
}

// job sets one order's status. Each method is a step, and logs as an application would.
type job struct {
	store         store
	log           *slog.Logger
	order, status string

	lock     string
	lockSent time.Time
	version  int64
}

func work(server, pod string) error {
	open := openRedis
	if server == "etcd" {
		open = openEtcd
	}
	s, err := open()
	if err != nil {
		return err
	}
	log, err := s.logger()
	if err != nil {
		return err
	}
	log = log.With("pod", pod)
	log.Info("worker started")
	steps := ordinarySteps
	status := "refunded"
	if pod == "pod-a" {
		steps = frozenSteps
		status = "shipped"
	}
	var jobs []*job
	for _, order := range []string{"4411", "4412", "4413", "4414"} {
		log := log.With("job", "job-"+rand.Text()[:6], slog.Group("order", "id", order))
		jobs = append(jobs, &job{store: s, log: log, order: order, status: status})
	}
	for _, step := range steps(jobs) {
		err = step()
		if err != nil {
			return fmt.Errorf("%s on %s: %w", pod, server, err)
		}
	}
	log.Info("worker stopped")
	return nil
}

func ordinarySteps(jobs []*job) []func() error {
	var steps []func() error
	for _, j := range jobs {
		steps = append(steps, j.claim, j.logClaim, j.read, j.write, j.release)
	}
	return steps
}

// frozenSteps finishes one order. The freeze finds two more read and not yet written, and the last locked and not logged.
func frozenSteps(jobs []*job) []func() error {
	b, c, d := jobs[1], jobs[2], jobs[3]
	return append(ordinarySteps(jobs[:1]),
		b.claim, b.logClaim, b.read,
		c.claim, c.logClaim, c.read,
		d.claim,
		freeze,
		d.logClaim, d.read, d.write, d.release,
		b.write, b.release,
		c.write, c.release,
	)
}

func freeze() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	err := syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	if err == nil {
		<-continued
	}
	return err
}

func (j *job) claim() (err error) {
	j.lockSent = time.Now()
	j.lock, err = j.store.lock(j.order)
	return err
}

func (j *job) logClaim() error {
	j.log = j.log.With("lock", j.lock)
	j.log.Info("lock acquired", "ttl_ms", ttl.Milliseconds(), "sent", j.lockSent)
	return nil
}

func (j *job) read() (err error) {
	sent := time.Now()
	j.version, err = j.store.read(j.order)
	if err == nil {
		j.log.Info("order loaded", "rev", j.version, "sent", sent)
	}
	return err
}

func (j *job) write() error {
	sent := time.Now()
	version, accepted, err := j.store.write(j.order, j.lock, j.status)
	switch {
	case err != nil:
		return err
	case accepted:
		j.log.Info("order saved", "status", j.status, "loaded_rev", j.version, "rev", version, "sent", sent)
	default:
		j.log.Warn("save rejected: lock lost", "loaded_rev", j.version, "rev", version, "sent", sent)
	}
	return nil
}

func (j *job) release() error {
	sent := time.Now()
	held, err := j.store.unlock(j.order, j.lock)
	switch {
	case err != nil:
		return err
	case held:
		j.log.Info("lock released", "sent", sent)
	default:
		j.log.Warn("unlock failed: not the owner", "sent", sent)
	}
	return nil
}
