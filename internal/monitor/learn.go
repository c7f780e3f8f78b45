package monitor

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// makeRoom creates the entries that an event refers to.
func (f *Facts) makeRoom(e *history.Event) {
	for int(e.Grant) >= len(f.Grants) {
		f.Grants = append(f.Grants, Grant{})
	}
	for int(e.Intent) >= len(f.Intents) {
		f.Intents = append(f.Intents, Intent{})
	}
	if !f.Resources[e.Resource].touched {
		f.firstUse(e.Resource)
	}
}

func (f *Facts) firstUse(r fence.Resource) {
	f.Resources[r].touched = true
	f.touched = append(f.touched, r)
	info := &f.Setup.Resources[r]
	for t := range f.Setup.Targets {
		*f.Record(r, uint8(t)) = Record{
			Version:  info.Version,
			Value:    info.Value,
			Accepted: info.HighestToken,
			Seen:     info.HighestToken,
		}
	}
}

func (f *Facts) learn(e *history.Event) {
	intent := &f.Intents[e.Intent]
	actor := &f.Actors[e.Actor]
	switch e.Kind {
	case history.Granted:
		r := &f.Resources[e.Resource]
		f.Grants[e.Grant] = Grant{
			Until:    e.Until,
			Since:    e.At,
			Token:    e.Token,
			Actor:    e.Actor,
			Resource: e.Resource,
			Key:      e.Key,
			Next:     r.Open,
		}
		r.Latest = e.Grant
		r.Open = e.Grant
	case history.Renewed:
		f.Grants[e.Grant].Until = e.Until
	case history.Released, history.Reclaimed, history.Forgotten:
		f.endGrant(e)
	case history.LetGo:
		f.Grants[e.Grant].LetGo = true
	case history.Read:
		f.visit(e)
		if e.Flags&history.Verifying == 0 {
			intent.Unread &^= 1 << e.Target
		}
	case history.Wrote, history.Added, history.Merged:
		f.commit(e, intent)
	case history.Touched:
		f.Record(e.Resource, e.Target).Version = e.Version
	case history.Began:
		actor.InTransaction = true
		actor.Began = e.At
	case history.Ended:
		actor.InTransaction = false
	case history.Effect:
		intent.HadEffect = true
		f.Resources[e.Resource].HadEffect = true
	case history.Assigned:
		intent.Assigned = true
		intent.Actor = e.Actor
		intent.Resource = e.Resource
		actor.Intent = e.Intent
	case history.Entered:
		switch e.State {
		case history.Proposed:
			intent.Attempts++
			intent.Told = 0
		case history.Claimed:
			if g := &f.Grants[e.Grant]; e.Grant != 0 && g.Until == 0 {
				g.Actor = e.Actor // a grant that only its holder has spoken of
			}
		case history.StaleOwner:
			intent.StaleGrant = e.Grant
		}
	case history.Told:
		intent.Told = e.Refusal
		if e.Refusal.Stale() {
			intent.StaleGrant = e.Grant
		}
		if e.Site == history.CommitRequest {
			intent.Unread |= 1 << e.Target
			intent.Refusals++
		}
	case history.WorkBegan:
		f.stopWork(actor)
		actor.Working = true
		actor.WorkingOn = e.Resource
		f.Resources[e.Resource].Working++
	case history.WorkEnded:
		f.stopWork(actor)
	case history.LedgerOpened, history.LedgerClosed:
		intent.LedgerOpen = e.Kind == history.LedgerOpened
	case history.Finished:
		intent.Finished = true
		intent.Outcome = e.Outcome
	case history.Died:
		f.stopWork(actor)
		actor.Dead = true
		intent.Attempts = 0
		intent.Refusals = 0
		intent.Unread = 0
		intent.Told = 0
		intent.StaleGrant = 0
	case history.Restarted:
		actor.Dead = false
	}
}

func (f *Facts) endGrant(e *history.Event) {
	g := &f.Grants[e.Grant]
	g.Status = e.Kind
	g.Since = e.At
	if e.Kind == history.Forgotten {
		g.LostAt = e.Site
		return
	}
	for link := &f.Resources[g.Resource].Open; *link != 0; link = &f.Grants[*link].Next {
		if *link == e.Grant {
			*link = g.Next
			return
		}
	}
}

func (f *Facts) visit(e *history.Event) *Record {
	r := f.Record(e.Resource, e.Target)
	r.Visitor = max(r.Visitor, e.Grant)
	r.Seen = max(r.Seen, e.Token)
	if e.Grant != 0 && f.Setup.Targets[e.Target].OwnFence {
		f.visits = append(f.visits, visit{e.Grant, e.Resource, e.Target, e.Kind == history.Read})
	}
	return r
}

func (f *Facts) commit(e *history.Event, intent *Intent) {
	r := f.visit(e)
	r.Version = e.Version
	r.Value = e.Value
	r.Stamp = e.Stamp
	r.Intent = e.Intent
	r.Author = e.Actor
	r.Accepted = max(r.Accepted, e.Token)
	if e.Flags&history.HasExpected != 0 {
		f.commits = append(f.commits, commit{e.Expected, e.Actor, r.lastCommit})
		r.lastCommit = int32(len(f.commits) - 1)
		r.maxExpected = max(r.maxExpected, e.Expected)
	}
	intent.Actor = e.Actor
	intent.Resource = e.Resource
	if e.Flags&history.Compensating != 0 {
		intent.InEffect &^= 1 << e.Target
		return
	}
	intent.InEffect |= 1 << e.Target
	intent.Landed |= 1 << e.Target
}

func (f *Facts) stopWork(a *Actor) {
	if a.Working {
		a.Working = false
		f.Resources[a.WorkingOn].Working--
	}
}
