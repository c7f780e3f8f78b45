// Package program runs users' own programs, unmodified, against their servers under virtual time.
//
// Each process is a real one, and only one runs at a time. Its bytes pass through a simulated network on their way to
// a server, and every wait and every fault is a labelled question to a [scheduler.Source]. The servers report what
// happened inside them to a judge, which gives the run's history and its violations.
package program

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/fencesim/fencesim/internal/program/goshim"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/sim/spec"
)

// Host has the built programs and the started servers of one command. It is safe for concurrent use.
type Host struct {
	// Status is told of anything slow, such as a first build.
	Status func(message string)
	// BeforeStep, if set, is called before each step of each program's process.
	BeforeStep func(Step)

	building sync.Mutex
	built    map[string]process.Spec

	mu   sync.Mutex
	idle []*rack
}

// rack is one job's set of servers.
type rack struct {
	specs   []spec.Server
	servers []servers.Server
}

// once prepares a program once. The words of key say which program it is.
func (h *Host) once(key []string, prepare func() (process.Spec, error)) (process.Spec, error) {
	h.building.Lock()
	defer h.building.Unlock()
	joined := strings.Join(key, "\x00")
	if prepared, ok := h.built[joined]; ok {
		return prepared, nil
	}
	prepared, err := prepare()
	if err != nil {
		return prepared, err
	}
	if h.built == nil {
		h.built = map[string]process.Spec{}
	}
	h.built[joined] = prepared
	return prepared, nil
}

// build builds a Go package.
func (h *Host) build(ctx context.Context, dir, pkg string) (process.Command, error) {
	built, err := h.once([]string{dir, pkg}, func() (process.Spec, error) {
		command, err := goshim.Build(ctx, dir, pkg, h.Status)
		return process.Spec{Command: command}, err
	})
	return built.Command, err
}

// borrow takes a scenario's servers for one run, and starts them if none are idle.
func (h *Host) borrow(ctx context.Context, s *spec.Scenario) (*rack, error) {
	h.mu.Lock()
	i := slices.IndexFunc(h.idle, func(r *rack) bool { return reflect.DeepEqual(r.specs, s.Servers) })
	if i >= 0 {
		defer h.mu.Unlock()
		found := h.idle[i]
		h.idle = slices.Delete(h.idle, i, i+1)
		return found, nil
	}
	h.mu.Unlock()

	started := &rack{specs: s.Servers}
	for _, server := range s.Servers {
		known := variables(s, server.Name)
		config := servers.Config{
			Server: server,
			Build:  func(dir, pkg string) (process.Command, error) { return h.build(ctx, dir, pkg) },
			Expand: func(value string) string { return expand(value, known) },
		}
		config.Port = portOf(&server)
		one, err := systems[server.System].start(ctx, config)
		if _, placed := errors.AsType[*spec.Error](err); err != nil && !placed {
			err = &spec.Error{Key: "servers." + server.Name, Cause: err.Error()}
		}
		if err != nil {
			return nil, errors.Join(err, started.close())
		}
		started.servers = append(started.servers, one)
	}
	return started, nil
}

func (h *Host) giveBack(r *rack) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.idle = append(h.idle, r)
}

func (r *rack) close() (err error) {
	for i, server := range r.servers {
		if failed := server.Close(); failed != nil {
			err = errors.Join(err, fmt.Errorf("stopping %s: %w", r.specs[i].Name, failed))
		}
	}
	return err
}

// Close stops every server. No run may be under way.
func (h *Host) Close() (err error) {
	for _, r := range h.idle {
		err = errors.Join(err, r.close())
	}
	for _, prepared := range h.built {
		err = errors.Join(err, prepared.Command.Close())
	}
	return err
}
