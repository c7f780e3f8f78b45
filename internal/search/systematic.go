package search

import (
	"context"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/search/seeds"
)

const (
	// One in scoutShare of a systematic search's runs is a scout, and as many are tours, up to maxTours.
	scoutShare = 3
	maxTours   = 20
	// pairsOfScout is how many second faults are kept to follow a scout's own.
	pairsOfScout = 48
)

// systematic is the aimed search of a subject whose runs are too slow to be swept. It begins with the tours of an
// [aim.Guide]. Then it tries single faults at the places of a quiet run, in the order of [aim.Rank]. The first of these
// runs are scouts: where one reaches an order of grants, reads and writes that no earlier run has, second faults are
// tried at the places that follow its own.
//
// Every shard makes all the tours and scouts, and counts its share, so the plan depends on neither Jobs nor Shard.
type systematic struct {
	*aiming
	base     aim.Base
	tours    int64
	familiar map[aim.Situation]bool
	// quietOrder is the order of events in the base.
	quietOrder uint64
	singles    []aim.Trial
	scouts     []scout
}

// scout is what a run with a single fault has shown.
type scout struct {
	order uint64
	next  []aim.Trial
}

// shot is one run of a systematic search, and isFirst is set if no other before it has had its single fault's place.
type shot struct {
	seed    aim.Seed
	isFirst bool
}

func (j *job) newSystematic(base seeds.Seed) *systematic {
	const bases = 1000 // which keeps the printed seeds short
	a := j.newAiming(base)
	a.subjects[pairSize] = a.subject
	return &systematic{aiming: a, base: aim.Base{Size: pairSize, Kind: aim.Quiet, Number: a.seed % bases}}
}

// tour adds the tours to a tally, and reports whether ctx cut them short. Each needs to know what the earlier ones have
// tried, so one job makes them all.
func (y *systematic) tour(ctx context.Context, into *tally, enough func(*tally) bool, deadline time.Time) bool {
	alone := *y.job
	alone.Jobs = 1
	b := &batches{job: &alone, total: min(maxTours, y.aimBudget/scoutShare), into: into, enough: enough, deadline: deadline}
	b.newWorker = func(ctx context.Context) func(int64) *tally {
		s := y.newShooter(ctx)
		s.guide = aim.NewGuide(aim.Rank(y.info.Survey, y.info.Lease, nil, y.seed))
		return func(n int64) *tally {
			if !s.guide.Next() {
				return &tally{}
			}
			y.tours++
			s.fire(shot{seed: aim.Seed{Base: y.base}}, n)
			return s.resultIfOwn(n)
		}
	}
	return b.run(ctx)
}

// try adds the other runs to a tally, and reports whether ctx cut them short.
func (y *systematic) try(ctx context.Context, into *tally, enough func(*tally) bool, deadline time.Time) bool {
	if !y.runBase(ctx, into) || y.isOver(into, enough) {
		return into.err == nil && ctx.Err() != nil
	}
	round := func(total int64, batch func(s *shooter, n int64) *tally) bool {
		b := &batches{job: y.job, total: total, into: into, enough: enough, deadline: deadline}
		b.newWorker = func(ctx context.Context) func(int64) *tally {
			s := y.newShooter(ctx)
			return func(n int64) *tally { return batch(s, n) }
		}
		return b.run(ctx)
	}
	y.scouts = make([]scout, min(int64(len(y.singles)), y.aimBudget/scoutShare))
	if interrupted := round(int64(len(y.scouts)), y.runScout); interrupted || y.isOver(into, enough) {
		return interrupted
	}
	if !deadline.IsZero() && time.Now().After(deadline) {
		return false
	}
	rest := y.rest()
	return round(y.shareOf(int64(len(rest))), func(s *shooter, n int64) *tally {
		n = y.indexOf(n)
		s.fire(rest[n], y.tours+int64(len(y.scouts))+n)
		return s.result()
	})
}

// runBase makes the quiet run, and ranks the single faults. It reports whether more runs may follow.
func (y *systematic) runBase(ctx context.Context, into *tally) bool {
	s := y.newShooter(ctx)
	s.index = y.tours
	s.tally = &tally{}
	h, _ := s.shoot(aim.Seed{Base: y.base})
	into.err = s.err
	if h == nil {
		return false
	}
	if y.Shard.Index == 0 {
		into.add(s.tally)
	}
	places := s.sources[pairSize].Places()
	into.Aimed.Places = int64(len(places))
	if y.info.FailsQuietly && len(y.info.Scenario.Expect.Breaks) == 0 && len(s.Broken)+len(y.info.Doubts) > 0 {
		stopAtQuietRun(into, s.tally)
		return false
	}
	y.quietOrder = aim.ShapeOf(h, s.exclusive).Order()
	y.familiar = aim.Situations(places)
	y.singles = aim.Rank(places, y.info.Lease, nil, y.seed)
	return true
}

// stopAtQuietRun ends a search whose verdict no fault could change to "holds". Every shard tells why.
func stopAtQuietRun(into, quiet *tally) {
	into.last = true
	into.addNotes([]string{"The run with no fault has gone wrong, so no fault was tried. Mend that, and search again."})
	for _, f := range quiet.Broken {
		f.Count = 0 // the first shard has counted it
		into.addFailure(f)
	}
}

func (y *systematic) single(i int) shot {
	return shot{aim.Seed{Base: y.base, Change: y.singles[i].Change}, y.singles[i].IsFirst}
}

func (y *systematic) runScout(s *shooter, n int64) *tally {
	s.listsWhatFollows = true
	if order, ok := s.fire(y.single(int(n)), y.tours+n); ok {
		next := aim.Rank(s.sources[pairSize].Places(), y.info.Lease, y.familiar, y.seed)
		y.scouts[n] = scout{order, slices.Clone(next[:min(len(next), pairsOfScout)])}
	}
	return s.resultIfOwn(n)
}

// resultIfOwn is the result of a run that every shard makes, which counts in only one of them.
func (s *shooter) resultIfOwn(n int64) *tally {
	if shard := s.job.Shard; n%int64(shard.Count) != int64(shard.Index) {
		s.tally = &tally{err: s.err}
	}
	return s.result()
}

// rest lists the runs that follow the scouts: the other single faults and the pairs, by turns.
func (y *systematic) rest() (shots []shot) {
	pairs := y.pairs()
	budget := int(y.aimBudget-y.tours) - len(y.scouts)
	for i := 0; len(shots) < budget && (len(y.scouts)+i < len(y.singles) || i < len(pairs)); i++ {
		if len(y.scouts)+i < len(y.singles) {
			shots = append(shots, y.single(len(y.scouts)+i))
		}
		if i < len(pairs) && len(shots) < budget {
			shots = append(shots, pairs[i])
		}
	}
	return shots
}

// pairs has the best second fault of each scout that reached a new order, then the next best of each, and so on.
func (y *systematic) pairs() (shots []shot) {
	reached := map[uint64]bool{y.quietOrder: true}
	var novel []int
	for i, s := range y.scouts {
		if !reached[s.order] {
			novel = append(novel, i)
		}
		reached[s.order] = true
	}
	for rank := range pairsOfScout {
		for _, i := range novel {
			if next := y.scouts[i].next; rank < len(next) {
				seed := y.single(i).seed
				seed.Then[0] = next[rank].Change
				shots = append(shots, shot{seed: seed})
			}
		}
	}
	return shots
}

// fire makes a batch of one run, and returns its order of events if it ran to its end.
func (s *shooter) fire(one shot, index int64) (order uint64, ok bool) {
	s.index = index
	s.tally = &tally{}
	h, _ := s.shoot(one.seed)
	if one.isFirst {
		s.Aimed.Swept++
	}
	if h == nil || s.cutOff > 0 {
		return 0, false
	}
	return aim.ShapeOf(h, s.exclusive).Order(), true
}
