package search

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fencesim/fencesim/sim/results"
)

const (
	progressEvery = 200 * time.Millisecond
	maxJobs       = 1024
)

// batches is work that several jobs share. Batches are counted in order, so that no result depends on which job made
// which run.
type batches struct {
	job   *job
	total int64
	// newWorker is called once by each job. The function that it returns makes a batch, or gives nil if it was abandoned.
	newWorker func(context.Context) func(n int64) *tally
	// into receives the batches, until enough, if it is set, says so or the deadline, if it is set, has passed.
	into     *tally
	enough   func(*tally) bool
	deadline time.Time

	next atomic.Int64
	stop atomic.Bool

	mu sync.Mutex
	// counted is the next batch to count, and early has later ones that are ready.
	counted  int64
	early    map[int64]*tally
	done     bool
	reported time.Time
}

// run reports whether ctx ended the work before its time.
func (b *batches) run(ctx context.Context) (interrupted bool) {
	b.early = map[int64]*tally{}
	var jobs sync.WaitGroup
	for range min(int64(b.job.Jobs), b.total, maxJobs) {
		jobs.Go(func() { b.work(ctx) })
	}
	jobs.Wait()
	return ctx.Err() != nil && !b.done && b.counted < b.total
}

func (b *batches) work(ctx context.Context) {
	defer func() {
		if value := recover(); value != nil {
			b.stop.Store(true)
			b.mu.Lock()
			defer b.mu.Unlock()
			b.into.err = fmt.Errorf("%w in the search of seed %s: %v\n%s", ErrInternal, b.job.Seed, value, debug.Stack())
		}
	}()
	makeBatch := b.newWorker(ctx)
	for !b.stop.Load() && ctx.Err() == nil {
		n := b.next.Add(1) - 1
		if n >= b.total {
			return
		}
		batch := makeBatch(n)
		if batch == nil {
			return
		}
		b.finish(n, batch)
	}
}

func (b *batches) finish(n int64, batch *tally) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.early[n] = batch
	for !b.done && b.early[b.counted] != nil {
		b.count(b.early[b.counted])
		delete(b.early, b.counted)
		b.counted++
	}
	now := time.Now()
	if b.done || !b.deadline.IsZero() && now.After(b.deadline) {
		b.stop.Store(true)
	}
	if b.job.Progress != nil && now.Sub(b.reported) >= progressEvery {
		b.reported = now
		b.job.Progress(results.Progress{Runs: b.into.Runs, Budget: b.job.runsOfShard(), Broken: len(b.into.Broken)})
	}
}

func (b *batches) count(batch *tally) {
	t := b.into
	if batch.err != nil {
		t.err = batch.err
		b.done = true
		return
	}
	t.add(batch)
	// The self-check takes its sample ever more sparsely, and from the first batch alone where runs are large or slow.
	if b.counted == 0 || b.counted&(b.counted-1) == 0 && b.job.info.BatchSize > 1 {
		t.first = append(t.first, batch.first...)
	}
	b.done = b.job.isOver(t, b.enough)
}

// isOver reports whether a search should make no more runs.
func (j *job) isOver(t *tally, enough func(*tally) bool) bool {
	return t.err != nil || j.FailFast && len(t.Broken) > 0 || t.mustStop() || enough != nil && enough(t)
}

// runsOfShard is zero if only time limits the search.
func (j *job) runsOfShard() int64 { return j.shareOf(j.Runs) }

// shareOf is how many of n things, numbered from zero, fall to the job's shard.
func (j *job) shareOf(n int64) int64 {
	count := int64(j.Shard.Count)
	return (n - int64(j.Shard.Index) + count - 1) / count
}

// indexOf is the number, in the whole search, of the shard's thing i.
func (j *job) indexOf(i int64) int64 { return i*int64(j.Shard.Count) + int64(j.Shard.Index) }
