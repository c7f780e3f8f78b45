package kernel

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
)

// Fault is how one fault is dealt, in every run.
type Fault struct {
	// Question asks whether it strikes. Its Lever numbers the fault, and is the Verb of its labels.
	Question scheduler.Question
	// Budget is how often it may strike in a run.
	Budget int32
	// Operations, if there are any, confines it to the calls that have these names.
	Operations []string
}

// Faults has each fault under its number.
type Faults [scheduler.MaxLevers]Fault

// Dealer asks a run's source whether faults strike, and keeps each within its budget.
type Dealer struct {
	// Source makes every choice of the run.
	Source scheduler.Source
	// Seeded is Source again if that is a plain seed, which can be asked faster since it reads no label.
	Seeded *scheduler.Seeded
	// Armed has a bit for each fault that can still strike.
	Armed uint32
	// Struck counts the strikes of each fault.
	Struck [scheduler.MaxLevers]int32

	faults    *Faults
	unlimited bool
}

// Deal begins a run. With unlimited set, as for a story, budgets do not count.
func (d *Dealer) Deal(faults *Faults, source scheduler.Source, armed uint32, unlimited bool) {
	*d = Dealer{Source: source, Armed: armed, faults: faults, unlimited: unlimited}
	d.Seeded, _ = source.(*scheduler.Seeded)
}

// NextStrike asks about faults in turn, skipping those that are not armed or not in the set allowed. It returns the
// index of the first that strikes, or -1. The label's Verb is then that fault's.
func (d *Dealer) NextStrike(asked []*scheduler.Question, allowed uint32, at *scheduler.Label) (int, scheduler.Answer) {
	allowed &= d.Armed
	if at.Operation != "" {
		allowed &^= d.confinedElsewhere(asked, at.Operation)
	}
	for i, q := range asked {
		if allowed&(1<<q.Lever) == 0 {
			continue
		}
		at.Verb = q.Lever
		if answer := d.Source.Choose(*at, q); answer.Yes {
			d.spend(q.Lever)
			return i, answer
		}
	}
	return -1, scheduler.Answer{}
}

// NextSeededStrike is NextStrike for a plain seed, away from any call that has a name. It needs no label.
func (d *Dealer) NextSeededStrike(asked []*scheduler.Question, allowed uint32, actor int32) (int, scheduler.Answer) {
	i, answer := d.Seeded.FirstStrike(actor, asked, allowed&d.Armed)
	if i >= 0 {
		d.spend(asked[i].Lever)
	}
	return i, answer
}

// confinedElsewhere binds a story too, or shrinking could slide a step onto another call.
func (d *Dealer) confinedElsewhere(asked []*scheduler.Question, operation string) (set uint32) {
	for _, q := range asked {
		if only := d.faults[q.Lever].Operations; len(only) > 0 && !slices.Contains(only, operation) {
			set |= 1 << q.Lever
		}
	}
	return set
}

func (d *Dealer) spend(fault uint8) {
	d.Struck[fault]++
	if !d.unlimited && d.Struck[fault] >= d.faults[fault].Budget {
		d.Armed &^= 1 << fault
	}
}
