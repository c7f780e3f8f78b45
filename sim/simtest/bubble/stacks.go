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

// The text of a stack dump is no stable interface. Whatever cannot be read here
// is shown raw, and no verdict depends on it.

const unknownSite = "an unknown place"

type frame struct {
	function, file string
	line           int
}

// goroutine is one entry of a stack dump.
type goroutine struct {
	state, process string
	// site is where the code under test stands, and origin where it was started.
	site, origin string
	// durable is set if synctest counts it as at rest, main if it is a process's
	// first goroutine, and calling if it waits in Call.
	durable, main, calling bool
}

func (g *goroutine) busy() bool {
	return (g.state == "running" || g.state == "runnable") && g.site != unknownSite
}

func (g *goroutine) owner() string { return cmp.Or(g.process, "The code under test") }

var (
	bubblePattern  = regexp.MustCompile(`synctest bubble \d+`)
	statePattern   = regexp.MustCompile(`^goroutine [^\[]*\[([^,\]]*)`)
	processPattern = regexp.MustCompile(`"` + processLabel + `": ("(?:[^"\\]|\\.)*")`)
	framePattern   = regexp.MustCompile(`(?m)^(created by )?(\S.*?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.+):(\d+)`)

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

// dump has the goroutines of one bubble, in an order that does not depend on Go's
// scheduler, and the text of them all.
type dump struct {
	goroutines []goroutine
	raw        string
}

func dumpOf(bubble string) dump {
	raw := watchdog.Stacks()
	var all []goroutine
	for stack := range strings.SplitSeq(raw, "\n\n") {
		head, _, _ := strings.Cut(stack, "\n")
		state := statePattern.FindStringSubmatch(head)
		if state == nil || bubble == "" || bubblePattern.FindString(head) != bubble {
			continue
		}
		frames, creator := parseFrames(stack)
		g := goroutine{
			state: state[1], durable: strings.Contains(state[1], "(durable)"), site: userSite(frames), origin: userSite(creator),
			main: strings.Contains(stack, ownPackage+".(*Process).run("), calling: strings.Contains(stack, ownPackage+".(*Process).call("),
		}
		if label := processPattern.FindStringSubmatch(head); label != nil {
			g.process, _ = strconv.Unquote(label[1])
		}
		all = append(all, g)
	}
	slices.SortFunc(all, func(a, b goroutine) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.site, b.site), cmp.Compare(a.origin, b.origin))
	})
	return dump{all, raw}
}

func parseFrames(stack string) (frames, creator []frame) {
	for _, m := range framePattern.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(m[4])
		if f := (frame{m[2], m[3], line}); m[1] != "" {
			creator = append(creator, f)
		} else {
			frames = append(frames, f)
		}
	}
	return frames, creator
}

func framesOf(stack []uintptr) (list []frame) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		list = append(list, frame{f.Function, f.File, f.Line})
	}
	return list
}

// panicSite is where the first panic on a stack was raised, even if it was raised again since.
func panicSite(stack []byte) string {
	frames, _ := parseFrames(string(stack))
	for i, f := range slices.Backward(frames) {
		if f.function == "panic" {
			return userSite(frames[i:])
		}
	}
	return userSite(frames)
}

// userSite is the innermost frame that is neither Go's nor ours.
func userSite(frames []frame) string {
	for _, f := range frames {
		ours := strings.HasPrefix(f.function, ownPackage+".") || strings.HasPrefix(f.function, adapters)
		if !isStandard(f.file) && (!ours || strings.HasSuffix(f.file, "_test.go")) {
			return path.Base(f.file) + ":" + strconv.Itoa(f.line)
		}
	}
	return unknownSite
}

func isStandard(file string) bool {
	if standard != "" {
		return strings.HasPrefix(file, standard)
	}
	top, _, _ := strings.Cut(file, "/")
	return slices.Contains([]string{"runtime", "internal", "sync", "time", "context", "testing", "os", "net", "io", "bufio", "syscall"}, top)
}
