package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// maxCounter leaves room to count on, and keeps numbers exact in JSON.
const maxCounter = 1 << 49

// suffixes lists what is appended to the names of the resources that the entry stands for.
func (r *Resource) suffixes() []string {
	if r.Count <= 1 {
		return []string{""}
	}
	all := make([]string, r.Count)
	for i := range all {
		all[i] = "/" + strconv.Itoa(i+1)
	}
	return all
}

// Expand lists the resources that the entry stands for, each with its own name and aliases.
func (r Resource) Expand() []Resource {
	var all []Resource
	for _, suffix := range r.suffixes() {
		one := r
		one.Name = r.Name + suffix
		one.Count = 1
		one.Aliases = nil
		for _, alias := range r.Aliases {
			one.Aliases = append(one.Aliases, alias+suffix)
		}
		all = append(all, one)
	}
	return all
}

// resourceNames finds a name that is used twice, without listing the names that a count stands for.
type resourceNames struct {
	plain map[string]bool
	// counted has the count of each stem, and least the lowest N among the plain names that are STEM/N.
	counted, least map[string]int
}

// add takes a name, or with a count above 1 the names NAME/1, NAME/2 and so on. If one is taken, it returns that.
func (n resourceNames) add(name string, count int) (clash string, ok bool) {
	if count > 1 {
		first := n.least[name]
		if n.counted[name] > 0 {
			first = 1
		}
		n.counted[name] = count
		return name + "/" + strconv.Itoa(first), first == 0 || first > count
	}
	taken := n.plain[name] || name == ""
	n.plain[name] = true
	slash := strings.LastIndexByte(name, '/')
	number, _ := strconv.Atoi(name[slash+1:])
	if slash < 0 || number < 1 || strconv.Itoa(number) != name[slash+1:] {
		return name, !taken
	}
	stem := name[:slash]
	n.least[stem] = min(cmp.Or(n.least[stem], number), number)
	return name, !taken && number > n.counted[stem]
}

func (v *validation) resources() {
	v.require(len(v.Resources) > 0, "resources", "list at least one resource")
	names := resourceNames{plain: map[string]bool{}, counted: map[string]int{}, least: map[string]int{}}
	total := 0
	for i, r := range v.Resources {
		key := item("resources", i)
		v.require(r.Name != "", key+".name", "a name cannot be empty")
		v.between(key+".count", r.Count, 0, maxResources)
		total += min(max(r.Count, 1), maxResources) * min(1+len(r.Aliases), 1000)
		v.require(
			total <= maxResources && len(r.Aliases) < 1000,
			key,
			"resources and their aliases are over the limit of "+text.Number(maxResources)+" names, or 999 aliases of one",
		)
		if v.first != nil {
			return
		}
		for j, name := range append([]string{r.Name}, r.Aliases...) {
			if clash, ok := names.add(name, r.Count); !ok {
				at := key + ".name"
				if j > 0 {
					at = item(key+".aliases", j-1)
				}
				v.require(false, at, fmt.Sprintf("the name %q is empty or used twice", clash))
			}
		}
		v.require(
			max(r.Version, r.Generation, r.HighestToken) <= maxCounter,
			key,
			"version, generation and highest_token are limited to "+text.Number(int64(maxCounter)),
		)
		v.require(
			r.HighestToken <= r.Generation,
			key+".highest_token",
			"no such token has been issued; raise generation to match",
		)
		v.values(key, &r)
	}
}

func (v *validation) values(key string, r *Resource) {
	v.require(
		r.Value >= -maxCounter && r.Value <= maxCounter,
		key+".value",
		"a value is limited to "+text.Number(int64(maxCounter))+" either way",
	)
	v.require(r.Text == "" || r.Min == nil && r.Max == nil, key+".value", "min and max need a number, not text")
	v.require(
		r.Text == "" || len(r.Operations) > 0,
		key+".value",
		"a resource that holds text needs operations, such as [set R13]",
	)
	v.require(r.Min == nil || r.Value >= *r.Min, key+".min", "the initial value already breaks this rule")
	v.require(r.Max == nil || r.Value <= *r.Max, key+".max", "the initial value already breaks this rule")
	v.require(
		v.Contract != Merging || r.Value == 0 && r.Text == "" && r.Min == nil && r.Max == nil && len(r.Operations) == 0,
		key,
		"under contract: merge a resource is four fields that proposals edit; remove its value, operations and rule",
	)
	for j, op := range r.Operations {
		verb, operand, _ := strings.Cut(string(op), " ")
		n, err := strconv.ParseInt(operand, 10, 64)
		number := err == nil && n >= -1<<32 && n <= 1<<32
		ok := verb == "add" && number && r.Text == "" || verb == "set" && operand != "" && (number || r.Text != "")
		v.require(
			verb != "set" || len(v.Targets) == 1 || v.Workflow.OnPartial != Compensate,
			item(key+".operations", j),
			"a set cannot be compensated, since the old value is gone; use add",
		)
		way := `write "add N" or "set N", with N up to 2^32 either way; to set text, give the resource a value that is text`
		if r.Text != "" {
			way = `the resource holds text, so write "set TEXT"`
		}
		v.require(ok, item(key+".operations", j), fmt.Sprintf("cannot read %q; %s", op, way))
	}
}

func (v *validation) workerNames(atOnce int) map[string]bool {
	names := map[string]bool{}
	for i := range v.Workers * atOnce {
		names[story.WorkerName(i, atOnce)] = true
	}
	return names
}

func (v *validation) noSuchWorker(name string, atOnce int) string {
	return fmt.Sprintf(
		"there is no worker %q; with workers: %d they are %s to %s",
		name,
		v.Workers,
		story.WorkerName(0, atOnce),
		story.WorkerName(v.Workers*atOnce-1, atOnce),
	)
}

func (v *validation) groups() {
	if len(v.Groups) == 0 {
		return
	}
	known := v.workerNames(1)
	taken := map[string]bool{}
	for i, g := range v.Groups {
		key := item("groups", i)
		v.require(len(g.Workers) > 0, key, "a group needs workers, such as [B]")
		for j, name := range g.Workers {
			v.require(known[name], item(key+".workers", j), v.noSuchWorker(name, 1))
			v.require(!taken[name], item(key+".workers", j), name+" is already in a group")
			taken[name] = true
		}
		v.require(
			g.Contract == "" || g.Contract == v.Contract || g.Contract == CAS && v.Contract.grants(),
			key+".contract",
			"only cas writers can work beside the holders of a lease or a lock",
		)
		if g.Precondition != "" {
			oneOf(v, key+".precondition", g.Precondition, g.Precondition.Values())
		}
		v.require(
			g.TTL == 0 || v.Contract == Leased && g.TTL > v.Lease.Margin,
			key+".ttl",
			"a ttl needs contract: lease, and must be longer than lease.margin",
		)
		v.require(
			!g.BypassAdapter || slices.ContainsFunc(v.Targets, func(t Target) bool { return t.Guard == Adapter }),
			key+".bypass_adapter",
			"no target has guard: adapter",
		)
	}
}

func (v *validation) faults() {
	kinds := faults.Kinds()
	for i, f := range v.Faults {
		key := item("faults", i)
		k := slices.IndexFunc(kinds, func(k faults.Kind) bool { return k.Fault == f.Name })
		v.require(k >= 0, key, "a fault needs a name")
		if k < 0 {
			return
		}
		v.require(
			!slices.ContainsFunc(v.Faults[:i], func(o Fault) bool { return o.Name == f.Name }),
			key,
			f.Name.String()+" is listed twice",
		)
		if f.Rate != nil {
			v.chance(key+".rate", *f.Rate)
		}
		if f.Budget != nil {
			v.between(key+".budget", *f.Budget, 0, maxTasks)
		}
		v.require(f.Size == nil || kinds[k].Sizes != nil, key+".size", f.Name.String()+" has no size")
		if len(f.Calls) > 0 {
			v.require(len(f.At) == 0, key+".calls", "at and calls each say where it strikes; keep one")
			v.require(
				kinds[k].At(history.BeforeCall, false) || kinds[k].At(history.UserRequest, false) ||
					kinds[k].At(history.UserRequest, true),
				key+".calls",
				f.Name.String()+" cannot strike at a call",
			)
		}
		v.confinedSkew(key, f)
		for j, site := range f.At {
			v.require(
				site != history.InQueue || v.Client.OnLapseInQueue != "",
				item(key+".at", j),
				"a fault strikes in the queue only where client.on_lapse_in_queue is given",
			)
			v.require(
				kinds[k].At(site, false) || kinds[k].At(site, true) || story.StrikesInQueue(f.Name, site),
				item(key+".at", j),
				fmt.Sprintf("%s cannot strike at %s", f.Name, site),
			)
		}
	}
}

func (v *validation) script() {
	v.require(len(v.Script) <= maxSteps, "script", "a script is limited to "+text.Number(maxSteps)+" steps")
	if len(v.Script) == 0 || v.first != nil {
		return
	}
	known := v.workerNames(v.TasksAtOnce)
	placed := map[story.Step]int{}
	for i, sentence := range v.Script {
		key := item("script", i)
		step, err := story.Parse(string(sentence))
		if err != nil {
			v.require(false, key, err.Error())
			return
		}
		for _, name := range []string{step.Worker, step.Until.Worker} {
			// Users' own actors have names in lower case, and are not known here.
			if name != "" && name == strings.ToUpper(name) && !known[name] {
				v.require(false, key, v.noSuchWorker(name, v.TasksAtOnce))
			}
		}
		v.require(step.Task < v.Tasks, key, fmt.Sprintf("there is no task %d; tasks is %d", step.Task+1, v.Tasks))
		if earlier, ok := placed[step.Place()]; ok {
			v.require(
				false,
				key,
				fmt.Sprintf("step %d already decides this; add (time 2) for the next time that it happens", earlier+1),
			)
		}
		placed[step.Place()] = i
	}
}
