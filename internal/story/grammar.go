package story

import (
	"regexp"
	"strings"
	"sync"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/sim/history"
)

// form is the sentence for one verb.
type form struct {
	verb     Verb
	sentence string
	// site is the verb's only site, where the sentence does not name one.
	site history.Site
	// at says where the verb can be used, where the sentence names a site.
	at       func(history.Site, bool) bool
	variants []string
	// rare is a pattern for the variants that only some designs have.
	rare string
	// timed is set if the verb cannot wait for a condition.
	timed bool
}

func holdPoint(s history.Site, _ bool) bool {
	return s > 0 && s < history.InWork || s == history.BeforeCall
}

func message(s history.Site, _ bool) bool { return s.Request() }

func commit(s history.Site, reply bool) bool { return s == history.CommitRequest && !reply }

func ownRequest(s history.Site, reply bool) bool { return s == history.UserRequest && !reply }

func beforeCall(s history.Site, _ bool) bool { return s == history.BeforeCall }

func applied(s history.Site, reply bool) bool { return commit(s, reply) || ownRequest(s, reply) }

var forms = sync.OnceValue(func() []form {
	all := []form{
		{verb: Hold, sentence: "hold {worker} {site} {for}", at: holdPoint},
		{verb: Work, sentence: "{worker}'s call takes {time}", site: history.InWork},
		{verb: Travel, sentence: "{message} takes {time}", at: message},
		{verb: Skip, sentence: "{worker} has nothing to write", site: history.AfterPlan},
		{verb: Take, sentence: "{worker} works on {variant}", site: history.AtStart},
		{verb: Plan, sentence: "{worker} plans to {variant}", site: history.AtStart},
		{verb: Stop, sentence: "ask {worker} to stop {after}", site: history.InWork},
		{verb: Apply, sentence: "{message} is applied {after}", at: applied},
		{verb: Replicate, sentence: "{message} is replicated {after}", at: commit},
		{verb: Sweep, sentence: "the first sweep comes {after}", site: history.AtStart, timed: true},
		{verb: Wait, sentence: "{worker} waits {for}", site: history.UserRequest},
		{verb: Choose, sentence: "{worker} chooses {variant}", site: history.UserRequest},
		{verb: Answer, sentence: "{message} is answered with {variant}", at: ownRequest},
		{verb: Slow, sentence: "slow {worker}'s link {site} {by}", at: beforeCall, timed: true},
	}
	for _, k := range faults.Kinds() {
		f := form{
			verb:     Verb(k.Fault),
			sentence: k.Sentence,
			at:       k.At,
			variants: k.Variants,
			timed:    strings.Contains(k.Sentence, "{time}"),
		}
		if !strings.Contains(k.Sentence, "{site}") && !strings.Contains(k.Sentence, "{message}") {
			f.site = history.AtStart
		}
		if k.Fault == history.Failover {
			f.at = func(site history.Site, reply bool) bool { return k.At(site, reply) || reply && FailsBeforeReply(site) }
		}
		if k.Fault == history.LeaseExpiry || k.Fault == history.Stall { // a program can be frozen before it sees a reply
			f.at = func(site history.Site, reply bool) bool {
				return k.At(site, reply) || reply && site == history.UserRequest
			}
		}
		if k.Fault == history.Partition {
			f.at = func(site history.Site, reply bool) bool { return k.At(site, reply) || StrikesInQueue(k.Fault, site) }
			f.rare = "|" + MemberCut
		}
		if k.Fault == history.ClockSkew {
			f.at = func(site history.Site, reply bool) bool {
				return k.At(site, reply) || StrikesBeforeClaim(k.Fault, site)
			}
			f.rare = "|" + Suspended + "|" + strings.ReplaceAll(strings.Join(k.Variants, "|"), OwnClock, NodeName+`\d's clock `)
		}
		all = append(all, f)
	}
	return all
})

const (
	// MemberCut is the variant of a partition that parts one of a coordinator's members from the others.
	MemberCut = "with its member from the others"
	// Suspended is the variant of a clock-skew that stops a worker's host, and OwnClock begins those of a worker's clock.
	Suspended = "its host is suspended for"
	OwnClock  = "its clock "
	// NodeName and a digit name one node of a quorum.
	NodeName = "redis-"
)

// StrikesBeforeClaim reports whether the site is the start of an attempt, and the fault one that can skew a claimant there.
func StrikesBeforeClaim(f history.Fault, site history.Site) bool {
	return site == history.AtStart && f == history.ClockSkew
}

// StrikesInQueue reports whether the site is a claimant's place in a queue, and the fault one that can strike there.
func StrikesInQueue(f history.Fault, site history.Site) bool {
	return site == history.InQueue && f == history.Partition
}

// FailsBeforeReply reports whether the server of a request can fail over between applying it and answering it. Only a
// story or an aimed run has that happen. For a target it is the fault response-loss.
func FailsBeforeReply(site history.Site) bool {
	switch site {
	case history.ClaimRequest, history.RenewRequest, history.ReleaseRequest, history.UserRequest:
		return true
	}
	return false
}

func formOf(v Verb) *form {
	all := forms()
	for i := range all {
		if all[i].verb == v {
			return &all[i]
		}
	}
	panic("story: a verb has no sentence")
}

const (
	namePattern   = `[\pL\pN_.-]+`
	quotedPattern = `"(?:[^"\\]|\\.)*"`
	// callPattern is a call of the user's own, and servedPattern one that names its service.
	callPattern   = quotedPattern + `(?: to ` + namePattern + `)?`
	servedPattern = quotedPattern + ` to ` + namePattern
)

const (
	// coordinatorFails is where a failover names a service of the user's own, as its variant.
	coordinatorFails = "the coordinator fails"
	// awayFor leads to the length of a failover. Saved stories may have olderAwayFor, which means the same.
	awayFor      = " over and is away for "
	olderAwayFor = " over in "
	// awaitingReply begins a site between a request's being applied and its answer.
	awaitingReply = "awaiting the reply to its "
)

// ThatService is how a variant speaks of the service of the call at which its fault strikes.
const ThatService = "that service"

var wholeName = regexp.MustCompile(`^` + namePattern + `$`)

// IsName reports whether a step can name a process or a service so.
func IsName(s string) bool { return wholeName.MatchString(s) }

// pattern recognises the sentences of one form.
type pattern struct {
	*regexp.Regexp
	form *form
}

// patterns has a pattern for each form. After those come the patterns of steps at a call to a named service, whose
// variants are for the code under test to define.
var patterns = sync.OnceValue(func() (all []pattern) {
	var open []pattern
	for i := range forms() {
		f := &forms()[i]
		if f.variants == nil {
			all = append(
				all,
				f.pattern(quotedPattern+`|.+?`, `before `+callPattern+`|`+awaitingReply+`(?:`+callPattern+`|\S+?)|\S+?`),
			)
			continue
		}
		all = append(all, f.pattern(strings.Join(f.variants, "|")+f.rare, `before `+callPattern+`|\S+?`))
		open = append(open, f.pattern(`.+?`, `before `+servedPattern+`|before "`+Timer+`"`))
	}
	return append(all, open...)
})

func (f *form) pattern(variant, site string) pattern {
	const wait = `(?P<wait>.+?)`
	blanks := strings.NewReplacer(
		coordinatorFails, `(?:the coordinator|(?P<variant>`+ThatService+`(?:, losing [a-z ]+,)?|`+namePattern+`)) fails`,
		awayFor, `(?:`+awayFor+`|`+olderAwayFor+`)`,
		"{worker}", `(?P<worker>`+namePattern+`)`,
		"{site}", `(?P<site>`+site+`)`,
		"{message}", `(?P<reply>the reply to )?(?P<worker>`+namePattern+`)'s (?P<site>`+callPattern+`|[^\s"]+?)`,
		"{variant} {time}", `(?P<variant>`+variant+`) (?P<wait>until .+?|\S+ (?:is|reaches) \S+|-?[\d.]+ \pL+|\S+)`,
		"{variant}", `(?P<variant>`+variant+`)`,
		"{time}", wait,
		"{for}", `(?:for |until )`+wait,
		"{by}", `(?:by |until )`+wait,
		" {after}", `(?: (?:after|when) `+wait+`)?`,
		" {and}", `(?: and `+wait+`(?: more)?)?`,
	)
	const where = `(?: \((?P<where>(?:task|time) [^()]*)\))?`
	return pattern{regexp.MustCompile(`^` + blanks.Replace(f.sentence) + where + `$`), f}
}

// Sentences lists the form of every step, for help and error messages.
func Sentences() []string {
	blanks := strings.NewReplacer("{worker}", "A", "{site}", "BOUNDARY", "{message}", "MESSAGE", "{variant}", "...",
		"{time}", "5s", "{for}", "for 5s", "{by}", "by 5s", "{after}", "after 5s", "{and}", "and 5s more")
	var all []string
	for _, f := range forms() {
		all = append(all, blanks.Replace(f.sentence))
	}
	return all
}
