package bubble

import (
	"math"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// driver says where a run's choices come from.
type driver struct {
	// name is the seed under which the run is reported.
	name string
	// random seeds the global sources of the code under test.
	random uint64

	// told is set if steps make the simulator's choices. Otherwise seed does.
	told  bool
	steps []story.Step
	seed  seeds.Seed
	// calm, if not zero, confines a seed to these faults and to the usual latency.
	calm uint32
}

func seeded(seed seeds.Seed) driver {
	return driver{name: seed.String(), random: seed.Number, seed: seed}
}

// telling is the same run of the code under test, with a story in charge.
func (d driver) telling(steps []story.Step) driver {
	d.told, d.steps = true, steps
	return d
}

// chooser makes the choices of one run, and writes them down.
type chooser struct {
	source *story.Recorder
	// player is set if a story drives the run.
	player *story.Player
	// armed has a bit for each fault that can still strike, and strikes counts them.
	armed   uint32
	strikes [history.Stall + 1]int
}

func (w *World) direct(d driver) {
	w.source = &story.Recorder{Actors: w.setup.Actors}
	if d.told {
		w.player = story.NewPlayer(w.plan.numbered(d.steps), w.setup.Actors)
		w.source.Source, w.armed = w.player, math.MaxUint32
		return
	}
	source := scheduler.NewSeeded(len(w.setup.Actors), 2*w.plan.length/len(w.processes), w.plan.levers)
	d.seed.Reset(source)
	w.source.Source, w.armed = source, source.Armed()
	if d.calm != 0 {
		w.source.Source, w.armed = usualLatency{source}, w.armed&d.calm
	}
}

type usualLatency struct{ scheduler.Source }

func (u usualLatency) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	if q.Form == scheduler.HowLong {
		return q.UsualAnswer()
	}
	return u.Source.Choose(at, q)
}
