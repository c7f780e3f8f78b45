package bubble

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/search/watchdog"
)

const unknownSite = "an unknown place"

// goroutine is one of a bubble's, as a stack dump shows it.
type goroutine struct {
	state, process string
	// site is where the code under test stands, and origin where it was started.
	site, origin string
	// inside is the function of Go's own library that it has called, if that is more than a lock or a sleep.
	inside string
	// durable is set if synctest counts it as at rest, main if it is a process's
	// first goroutine, calling if it waits in Call, and ours if it is the scheduler.
	durable, main, calling, ours bool
}

func (g *goroutine) busy() bool { return g.state == "running" || g.state == "runnable" }

// name says which goroutine it is, as the subject of a sentence.
func (g *goroutine) name() string {
	switch {
	case g.main:
		return g.process
	case g.origin == unknownSite:
		return "A goroutine of " + cmp.Or(g.process, "the code under test")
	}
	return "The goroutine that " + cmp.Or(g.process, "the code under test") + " started at " + g.origin
}

// where says where it stands.
func (g *goroutine) where() string {
	switch {
	case g.inside == "":
		return "at " + g.site
	case g.site == unknownSite:
		return "inside " + g.inside
	}
	return "at " + g.site + ", inside " + g.inside + ","
}

var (
	bubblePattern  = regexp.MustCompile(`synctest bubble \d+`)
	processPattern = regexp.MustCompile(`"` + processLabel + `": ("(?:[^"\\]|\\.)*")`)

	ownPackage = reflect.TypeFor[Config]().PkgPath()
	adapters   = strings.TrimSuffix(ownPackage, "sim/simtest/bubble") + "adapters/"
	// standard is where the standard library's files are. It is empty in a build with -trimpath.
	standard = func() string {
		f := runtime.FuncForPC(reflect.ValueOf(strconv.Itoa).Pointer())
		file, _ := f.FileLine(f.Entry())
		return file[:max(strings.LastIndex(file, "strconv/"), 0)]
	}()
)

func ownBubble() string {
	var head [128]byte
	return bubblePattern.FindString(string(head[:runtime.Stack(head[:], false)]))
}

// goroutinesOf lists the goroutines of one bubble, in an order that does not depend on Go's scheduler.
func goroutinesOf(bubble string) (all []goroutine) {
	for _, dumped := range watchdog.Goroutines() {
		if bubble == "" || bubblePattern.FindString(dumped.Head) != bubble {
			continue
		}
		g := goroutine{
			state:   dumped.State,
			site:    userSite(dumped.Frames),
			origin:  userSite(dumped.Creator),
			inside:  libraryCall(dumped.Frames),
			durable: strings.Contains(dumped.State, "(durable)"),
			main:    strings.Contains(dumped.Text, ownPackage+".(*Process).run("),
			calling: strings.Contains(dumped.Text, ownPackage+".(*Process).call("),
			ours: strings.Contains(dumped.Text, ownPackage+".(*plan).play.") ||
				strings.Contains(dumped.State, "synctest"),
		}
		if label := processPattern.FindStringSubmatch(dumped.Head); label != nil {
			g.process, _ = strconv.Unquote(label[1])
		}
		all = append(all, g)
	}
	// Those that stand in the user's code come first.
	unplaced := func(g goroutine) string { return strconv.FormatBool(g.site == unknownSite) }
	slices.SortFunc(all, func(a, b goroutine) int {
		return cmp.Or(cmp.Compare(unplaced(a), unplaced(b)), cmp.Compare(a.process, b.process),
			cmp.Compare(a.site, b.site), cmp.Compare(a.origin, b.origin), cmp.Compare(a.inside, b.inside))
	})
	return all
}

func framesOf(stack []uintptr) (list []watchdog.Frame) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		list = append(list, watchdog.Frame{Function: f.Function, File: f.File, Line: f.Line})
	}
	return list
}

// panicSite is where the first panic on a stack was raised, even if it was raised again since.
func panicSite(stack []byte) string {
	frames := watchdog.Parse(string(stack)).Frames
	for i, f := range slices.Backward(frames) {
		if f.Function == "panic" {
			return userSite(frames[i:])
		}
	}
	return userSite(frames)
}

// userSite is the innermost frame that is neither Go's nor ours.
func userSite(frames []watchdog.Frame) string {
	for _, f := range frames {
		ours := strings.HasPrefix(f.Function, ownPackage+".") || strings.HasPrefix(f.Function, adapters)
		if !isStandard(f) && (!ours || strings.HasSuffix(f.File, "_test.go")) {
			return place(f)
		}
	}
	return unknownSite
}

func place(f watchdog.Frame) string { return path.Base(f.File) + ":" + strconv.Itoa(f.Line) }

// libraryCall names the outermost of the standard library's frames at the top of a stack, or is "".
func libraryCall(frames []watchdog.Frame) (call string) {
	for _, f := range frames {
		if !isStandard(f) {
			break
		}
		top, _, _ := strings.Cut(strings.ReplaceAll(f.Function, ".", "/"), "/")
		if !slices.Contains([]string{"runtime", "internal", "sync", "time", "testing"}, top) {
			call = f.Function + " (" + place(f) + ")"
		}
	}
	return call
}

func isStandard(f watchdog.Frame) bool {
	if standard != "" {
		return strings.HasPrefix(f.File, standard)
	}
	top, _, _ := strings.Cut(f.File, "/")
	return slices.Contains([]string{
		"runtime", "internal", "sync", "time", "context", "testing", "os", "net", "io", "bufio", "syscall", "database",
	}, top)
}
