package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/invariants"
)

// Outside is the name of the service that receives a task's outside effect.
const Outside = "outside"

// Elsewhere names the breaks of an invariant that are in none of the places that [Expect.Where] gives for it.
func Elsewhere(name invariants.Name) invariants.Name { return name + "-elsewhere" }

// ofResources are the invariants that break on one resource, and ofRecords those that also do so at one target.
var (
	ofResources = []invariants.Name{invariants.SingleWriter, invariants.ExclusiveWork}
	ofRecords   = []invariants.Name{
		invariants.NoLostUpdate, invariants.NoStaleApply, invariants.OneCommitPerVersion, invariants.TokenOrder,
		invariants.Evidence, invariants.AtMostOnce, invariants.MergePreserves, invariants.ResourceRule,
	}
)

func (v *validation) expectedCommits() {
	v.require(v.Expect.Commits >= 0 && v.Expect.Commits <= 1, "expect.commits", "a share is from 0 to 1, such as 0.9")
	v.require(v.Expect.Commits == 0 || len(v.Programs) == 0, "expect.commits",
		"programs have no tasks to count; check their work with finally")
}

func (v *validation) expectedPlaces() {
	for _, name := range slices.Sorted(maps.Keys(v.Expect.Where)) {
		i := slices.Index(v.Expect.Breaks, name)
		v.require(i >= 0, "expect.breaks", fmt.Sprintf("%s is given a place, and is not listed", name))
		key := item("expect.breaks", i) + ".where"
		v.require(v.Version >= 2, key, `this key needs "version: 2"`)
		v.require(len(v.Programs) == 0, key, "only a design's breaks can be confined to a place; remove this")
		places := v.placesOf(name)
		v.require(places != nil, key, fmt.Sprintf("%s does not break in one place; remove this", name))
		v.require(len(v.Expect.Where[name]) > 0, key, "name a place, or remove this")
		for j, place := range v.Expect.Where[name] {
			oneOf(v, item(key, j), place, places)
			isTaken := slices.Contains(places[slices.Index(places, place)+1:], place)
			v.require(!isTaken, item(key, j), fmt.Sprintf("%q names two places; rename the target or the resource", place))
		}
	}
}

// placesOf lists where an invariant can break.
func (v *validation) placesOf(name invariants.Name) (places []string) {
	if slices.Contains(ofRecords, name) {
		for _, t := range v.Targets {
			places = append(places, t.Name)
		}
	} else if !slices.Contains(ofResources, name) {
		return nil
	}
	if name == invariants.AtMostOnce && v.Effects.Send != NoEffects {
		places = append(places, Outside)
	}
	for _, r := range v.Resources {
		places = append(places, r.Name)
	}
	return places
}
