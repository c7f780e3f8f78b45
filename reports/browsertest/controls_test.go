package browsertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestAmongFiftyWorkersTheViolationIsInSight(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("crowd.yaml", "{version: 1, workers: 50, tasks: 1, target: {checks: []}, faults: [lease-expiry]}")
		p := f.page(1, "replay", "crowd.yaml", "--seed", "1", "--lanes=false")
		p.inSight(".lead", ".controls", ".now.bad", `.lanes use[href="#g-broken"]`)
		words := strings.Fields(strings.NewReplacer("'s", "", ".", "").Replace(p.text(".lead")))
		named := 0
		lanes := eval[[]string](p, `[...document.querySelectorAll(".gutter .name")].map(n => n.firstChild.data)`)
		for i, name := range lanes {
			if slices.Contains(words, name) {
				named++
				p.inSight(fmt.Sprintf(".gutter > :nth-child(%d of .name)", i+1))
			}
		}
		if named != 2 {
			t.Errorf("%d of the workers in %q have a lane", named, words)
		}
		p.looksRight("crowd")
	})
}

func TestPodsAreToldApart(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("pods.jsonl", `{"at": 0, "event": "granted", "actor": "orders-worker-7d9f8b6c5-x2k4q", "resource": "r", "token": 1, "ttl": "30s"}
{"at": 9, "event": "granted", "actor": "orders-worker-7d9f8b6c5-m8zt1", "resource": "r", "token": 2}
{"at": 20, "event": "released", "actor": "orders-worker-7d9f8b6c5-x2k4q", "resource": "r", "token": 1, "ttl": "30s"}
`)
		p := f.page(1, "check", "pods.jsonl")
		p.shows(".gutter", "orders…-x2k4q", "orders…-m8zt1")
		p.shows(".lanes", "x2k4q: token 1", "m8zt1: token 2")
		p.looksRight("pods")
	})
}

// longStory opens a story of 90 steps, in which nothing breaks.
func (f folder) longStory() *tab {
	f.write("long.yaml", "{version: 1, workers: 3, tasks: 10, script: []}")
	return f.page(0, "replay", "long.yaml")
}

func TestAStoryIsListedWhole(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		p := f.longStory()
		p.shows(".position", "step 90 of 90")
		if listed, plain := p.count(".story li"), p.count(".plain dd"); listed != 90 || plain != 90 {
			t.Errorf("%d steps are listed, and %d for a reader without scripts", listed, plain)
		}
	})
}

func TestADoubleClickStaysOnItsLine(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		p := f.longStory()
		p.press(home)
		for _, line := range []int{13, 40, 28} {
			p.click(fmt.Sprintf(".story li:nth-child(%d)", line), 2)
			p.shows(".position", fmt.Sprintf("step %d of", line))
		}
	})
}

func TestKeysLeaveATimelineThatIsOffTheScreen(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		p := f.page(1, "run", "thursday-version-only")
		p.click(".story li", 1)
		before := p.step()
		eval[any](p, `scrollTo(0, document.body.scrollHeight)`)
		p.press(right)
		if p.step() != before {
			t.Error("it moved out of sight")
		}
		eval[any](p, `scrollTo(0, 0)`)
		p.press(right)
		if p.step() == before {
			t.Error("it did not move in sight")
		}
	})
}
