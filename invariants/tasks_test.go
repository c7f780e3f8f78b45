package invariants_test

import (
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
)

// task gives every event of the examples to A's first task, unless it names an actor.
func task(examples []example) []example {
	for i, x := range examples {
		events := strings.Split(x.events, ";")
		for j, e := range events {
			if !strings.Contains(e+" ", " A ") && !strings.Contains(e+" ", " B ") {
				events[j] += " A intent=1"
			}
		}
		examples[i].events = strings.Join(events, ";")
	}
	return examples
}

func TestNoPartialEffect(t *testing.T) {
	const wrote = "wrote B intent=2 version=1 value=5 stamp=1;"
	judge(t, invariants.NoPartialEffect, task([]example{
		{name: "a refusal changes nothing", events: wrote + "refused version=1 value=5 stamp=1"},
		{
			name:   "a refusal raises the version",
			events: wrote + "!refused site=commit version=2 value=5 stamp=1",
			why:    "commit was refused, yet it changed",
		},
		{name: "a refusal changes the value", events: wrote + "!refused version=1 value=6 stamp=1"},
		{name: "a refusal stores an equal value", events: wrote + "!refused version=1 value=5 stamp=2"},
		{name: "a refusal after an empty write", events: wrote + "touched version=2; refused version=2 value=5 stamp=1"},
		{name: "a refusal at a replica", events: wrote + "refused", setup: replicated},
		{name: "half done", events: "wrote; !finished outcome=unknown", why: "only some of its targets", setup: twoSteps},
		{name: "half done by a dead worker", events: "wrote; died; !settled", setup: twoSteps},
		{name: "half done, on record", events: "ledger-opened; wrote; finished outcome=unknown; settled", setup: twoSteps},
		{
			name:   "half done, and the record closed",
			events: "ledger-opened; wrote; ledger-closed; !finished outcome=failed",
			setup:  twoSteps,
		},
		{name: "wholly done", events: "wrote; wrote target=cache; finished outcome=committed; settled", setup: twoSteps},
		{
			name:   "wholly undone",
			events: "wrote; wrote compensating; finished outcome=compensated; settled",
			setup:  twoSteps,
		},
		{name: "an effect with no commit", events: "assigned; effect; refused; !settled", why: "never landed"},
		{name: "a commit with no effect", events: "wrote; !settled", why: "never happened", setup: effects},
		{name: "an effect and then its commit", events: "effect; wrote; settled", setup: effects},
		{
			name:   "an effect after the task ends",
			events: "wrote; finished outcome=committed; effect; settled",
			setup:  effects,
		},
		{name: "a task that needs no effect", events: "wrote; settled"},
	}))
}

func TestBoundedRetry(t *testing.T) {
	const (
		propose, commit = "entered state=PROPOSED", "entered state=COMMITTING"
		refused         = commit + "; told site=commit refusal=version_conflict;"
	)
	judge(t, invariants.BoundedRetry, task([]example{
		{name: "without reading", events: refused + "!" + commit, why: "without reading it again"},
		{name: "after reading", events: refused + "read;" + commit},
		{name: "after only verifying", events: refused + "read verifying; !" + commit},
		{name: "after reading another target", events: refused + "read target=cache; !" + commit},
		{name: "after another's read", events: refused + "read B intent=2; !" + commit},
		{name: "resent after a timeout", events: commit + "; timed-out site=commit;" + commit},
		{name: "after a refused read", events: "told site=read refusal=stale_token;" + commit},
		{name: "within the budget", events: propose + ";" + propose, setup: twoTries},
		{
			name:   "past the budget",
			events: propose + ";" + propose + ";!" + propose,
			why:    "budget of 2 attempts",
			setup:  twoTries,
		},
		{
			name:   "past the budget inside one attempt",
			events: propose + ";" + refused + "read;" + refused + "read;!" + commit,
			why:    "budget",
			setup:  twoTries,
		},
		{
			name:   "a new budget after a restart",
			events: propose + ";" + propose + "; died; restarted;" + propose,
			setup:  twoTries,
		},
		{name: "a budget for each task", events: propose + ";" + propose + ";" + propose + " A intent=2", setup: twoTries},
		{name: "no budget", events: propose + ";" + propose + ";" + propose},
	}))
}

func TestStaleOwnerStops(t *testing.T) {
	const stale = "assigned; granted grant=1; entered state=STALE_OWNER grant=1;"
	judge(t, invariants.StaleOwnerStops, task([]example{
		{name: "commits again", events: stale + "!entered state=COMMITTING grant=1", why: "under the same grant"},
		{
			name:   "commits again, having been told",
			events: "granted grant=1; told site=commit grant=1 refusal=stale_token; read; !entered state=COMMITTING grant=1",
			why:    "under the same grant",
		},
		{
			name:   "commits again after a mere conflict",
			events: "granted grant=1; told site=commit grant=1 refusal=version_conflict; entered state=COMMITTING grant=1",
		},
		{name: "commits under a new grant", events: stale + "granted grant=2; entered state=COMMITTING grant=2"},
		{name: "its earlier commit lands", events: stale + "wrote grant=1"},
		{name: "never ends", events: stale + "!settled", why: "neither ended"},
		{name: "ends", events: stale + "finished outcome=stale-owner; settled"},
		{name: "dies", events: stale + "died; settled"},
		{name: "never ends, and was never stale", events: "assigned; settled"},
	}))
}

func TestHonestOutcome(t *testing.T) {
	examples := []example{
		{name: "committed", events: "wrote; finished outcome=committed"},
		{name: "committed, with no write", events: "refused; !finished outcome=committed", why: "had not landed"},
		{name: "committed, on another's write", events: "wrote B intent=2; !finished outcome=committed"},
		{name: "committed, then overwritten", events: "wrote; wrote B intent=2; finished outcome=committed"},
		{name: "committed by half", events: "wrote; !finished outcome=committed", setup: twoSteps},
		{name: "committed, and undone", events: "wrote; wrote compensating; !finished outcome=committed"},
		{name: "compensated", events: "wrote; wrote compensating; finished outcome=compensated"},
		{name: "unknown, landed", events: "wrote; finished outcome=unknown"},
		{name: "unknown, landing later", events: "finished outcome=unknown; wrote"},
		{name: "waiting", events: "!finished outcome=waiting", why: "it had ended"},
		{
			name:   "a conflict that was staleness",
			events: "told refusal=version_conflict,stale_token; !finished outcome=conflict",
			why:    "as a stale owner",
		},
		{name: "a conflict", events: "told refusal=version_conflict; finished outcome=conflict"},
		{
			name:   "a conflict in a later attempt",
			events: "told refusal=stale_token; entered state=PROPOSED; finished outcome=conflict",
		},
		{
			name:   "a false version conflict",
			events: "!refused site=commit refusal=version_conflict expected=3 version=3",
			why:    "the one that it expected",
		},
		{name: "a true version conflict", events: "refused refusal=version_conflict expected=2 version=3"},
		{
			name:   "a false stale token",
			events: "wrote B token=2; !refused refusal=stale_token token=2",
			why:    "no higher token",
		},
		{name: "a token made stale by a write", events: "wrote B token=2; refused refusal=stale_token token=1"},
		{name: "a token made stale by a read", events: "read B token=2; refused refusal=stale_token token=1"},
		{
			name:   "a false stale generation",
			events: "granted grant=1 token=1; !refused refusal=stale_read_generation grant=1 token=1",
			why:    "its grant was live",
		},
		{
			name:   "a true stale generation",
			events: "granted grant=1 token=1; reclaimed grant=1; refused refusal=stale_read_generation grant=1 token=1",
		},
		{
			name:   "a token that is not its grant's",
			events: "granted grant=1 token=2; refused refusal=stale_read_generation grant=1 token=1",
		},
	}
	for _, denial := range []string{"conflict", "stale-owner", "skipped", "failed", "rejected", "cancelled", "manual-merge", "compensated"} {
		examples = append(
			examples,
			example{name: denial, events: "refused; finished outcome=" + denial},
			example{name: denial + ", landed", events: "wrote; !finished outcome=" + denial, why: "its write had landed"},
			example{
				name:   denial + ", landing later",
				events: "finished outcome=" + denial + "; !wrote",
				why:    "and then its write landed",
			},
		)
	}
	judge(t, invariants.HonestOutcome, task(examples))
}

func TestProgress(t *testing.T) {
	judge(t, invariants.Progress, task([]example{
		{name: "never ends", events: "assigned; !settled", why: "still never ended."},
		{
			name:   "behind a dead worker's lock",
			events: "granted B grant=1; died B; assigned; !settled",
			why:    "made to B was never given up",
		},
		{name: "ends, however badly", events: "assigned; finished outcome=failed; settled"},
		{name: "not settled yet", events: "assigned"},
		{name: "its worker is dead", events: "assigned; died; settled"},
		{name: "its worker came back", events: "assigned; died; restarted; !settled"},
		{
			name:   "one of two",
			events: "assigned; finished outcome=committed; assigned B intent=2; !settled",
			why:    "B's task",
		},
	}))
}
