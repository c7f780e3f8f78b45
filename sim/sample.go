package sim

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// maxUnfinished is how many runs may be cut off before a search gives up. Each
// costs thousands of ordinary runs, and the verdict can no longer be "holds".
const maxUnfinished = 5

// sampling is a seeded search under way. Runs are handed out in batches, and
// counted in order, so that no result depends on which job made which run.
type sampling struct {
	*job
	base seed
	// size is the runs in a batch, and total those of this shard.
	size, total int64
	deadline    time.Time
	// enough, if set, ends the search early.
	enough func(*Result) bool

	next atomic.Int64
	stop atomic.Bool

	mu     sync.Mutex
	result *Result
	// counted is the next batch to count, and early has later ones that are ready.
	counted  int64
	early    map[int64]*batch
	done     bool
	reported time.Time
	recheck  []sampled
	err      error
}

// batch is what some consecutive runs of a shard showed.
type batch struct {
	Result
	// first has its first few runs, for the self-check.
	first []sampled
	// err is the failure of a command that cut it short.
	err error
}

type sampled struct {
	seed   seed
	digest history.Digest
}

// sample makes seeded runs until the budget is spent, or enough says so.
func (j *job) sample(ctx context.Context, enough func(*Result) bool) (*Result, error) {
	s := &sampling{job: j, base: parseSeed(j.Seed, j.Search), enough: enough, total: math.MaxInt64, early: map[int64]*batch{}}
	s.result = j.newResult(Search(s.base.Search))
	s.result.Budget = j.Runs
	s.size = min(max(1536/int64(j.plan.Scenario.Workers*j.plan.Scenario.Tasks), 1), 128)
	if j.Parts.any() {
		s.size = min(s.size, 16)
	}
	if j.Runs > 0 {
		count := int64(j.Shard.Count)
		s.total = j.Runs/count + min(max(j.Runs%count-int64(j.Shard.Index), 0), 1)
	}
	if j.Time > 0 {
		s.deadline = time.Now().Add(j.Time)
	}
	var jobs sync.WaitGroup
	for range min(int64(j.Jobs), s.total/s.size+1, 1024) {
		jobs.Go(func() { s.work(ctx) })
	}
	jobs.Wait()
	if s.err != nil {
		return nil, s.err
	}
	r := s.result
	r.Interrupted = ctx.Err() != nil && !s.done && r.Runs < s.total
	if r.Interrupted {
		return r, nil // whoever stopped it does not want to wait for the self-check
	}
	for _, f := range r.Broken {
		s.recheck = append(s.recheck, sampled{parseSeed(f.Seed, Mixed), f.Digest})
	}
	return r, selfCheck(j.plan, s.recheck)
}

func (s *sampling) work(ctx context.Context) {
	var current seed
	defer func() {
		if value := recover(); value != nil {
			s.stop.Store(true)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.err = fmt.Errorf("%w in the run of seed %s: %v\n%s", ErrInternal, current, value, debug.Stack())
		}
	}()
	collector := stats.NewCollector(&s.plan.Setup)
	w, source := model.New(s.plan, collector), s.plan.NewSeeded()
	w.Cancelled = func() bool { return ctx.Err() != nil }
	for !s.stop.Load() && ctx.Err() == nil {
		n := s.next.Add(1) - 1
		if n*s.size >= s.total {
			return
		}
		b := &batch{}
		for i := n * s.size; i < min((n+1)*s.size, s.total); i++ {
			index := i*int64(s.Shard.Count) + int64(s.Shard.Index)
			current = s.base.run(index)
			run := current.play(w, source, false)
			if run.Err != nil {
				b.err = fmt.Errorf("in the run of seed %s, %w", current, run.Err)
				break
			}
			if run.Ending == model.Abandoned {
				return
			}
			s.add(b, index, current, &run)
			if s.FailFast && len(b.Broken) > 0 || b.tooUnfinished() {
				break
			}
		}
		b.Coverage, b.Metrics = collector.Take()
		s.finish(n, b)
	}
}

func (s *sampling) add(b *batch, index int64, from seed, run *model.Run) {
	// The digest is a sum, so that shards add up, and a search of one run has that run's.
	if b.Runs, b.Events = b.Runs+1, b.Events+run.Events; index == 0 {
		b.Digest += run.Digest
	} else {
		b.Digest += history.Digest(scheduler.Mix(uint64(run.Digest), uint64(index)))
	}
	if len(b.first) < 4 {
		b.first = append(b.first, sampled{from, run.Digest})
	}
	if run.Ending != model.Settled {
		if b.Unfinished++; b.Unfinished == 1 {
			b.Reasons = []string{fmt.Sprintf("the run of seed %s %s", from, cutOff(s.plan, run.Ending))}
		}
	}
	for _, v := range run.Broken {
		if f := b.failure(v.Invariant); f != nil {
			f.Count++
		} else {
			b.Broken = append(b.Broken, Failure{Invariant: v.Invariant, Seed: from.String(), Digest: run.Digest, Run: index, Count: 1, Why: v.Why})
		}
	}
}

func (s *sampling) finish(n int64, b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.result
	for s.early[n] = b; !s.done && s.early[s.counted] != nil; s.counted++ {
		b := s.early[s.counted]
		delete(s.early, s.counted)
		if b.err != nil {
			s.err, s.done = b.err, true
			break
		}
		if r.Unfinished == 0 {
			r.Reasons = append(r.Reasons, b.Reasons...)
		}
		r.add(&b.Result)
		if s.counted&(s.counted-1) == 0 && s.size > 1 || s.counted == 0 { // ever more sparsely
			s.recheck = append(s.recheck, b.first...)
		}
		s.done = s.FailFast && len(r.Broken) > 0 || r.tooUnfinished() || s.enough != nil && s.enough(r)
	}
	now := time.Now()
	if s.done || s.Time > 0 && now.After(s.deadline) {
		s.stop.Store(true)
	}
	if s.Progress != nil && now.Sub(s.reported) >= progressEvery {
		s.reported = now
		p := Progress{Runs: r.Runs, Broken: len(r.Broken)}
		if s.Runs > 0 {
			p.Budget = s.total
		}
		s.Progress(p)
	}
}

const progressEvery = 200 * time.Millisecond

// add counts another part of the same search in.
func (r *Result) add(part *Result) {
	r.Runs, r.Events, r.Unfinished, r.Digest = r.Runs+part.Runs, r.Events+part.Events, r.Unfinished+part.Unfinished, r.Digest+part.Digest
	r.Coverage.Add(part.Coverage)
	r.Metrics = stats.Sum(append(r.Metrics, part.Metrics...))
	for _, f := range part.Broken {
		have := r.failure(f.Invariant)
		if have == nil {
			r.Broken = append(r.Broken, f)
			continue
		}
		if have.Count += f.Count; f.Run < have.Run {
			f.Count = have.Count
			*have = f
		}
	}
}
