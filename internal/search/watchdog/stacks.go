package watchdog

import (
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// The text of a stack dump is no stable interface. No verdict depends on what can be read from it here.

// Goroutine is one entry of a stack dump.
type Goroutine struct {
	// Parent is the ID of the goroutine that started it.
	ID, Parent string
	// Head is its first line, and State what that says it is doing, such as "chan receive".
	Head, State string
	// Frames has the innermost first. Creator is the go statement that started it, if there was one.
	Frames, Creator []Frame
	Text            string
}

// Frame is a place in the source.
type Frame struct {
	Function, File string
	Line           int
}

var (
	headPattern   = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[([^,\]]*).*`)
	parentPattern = regexp.MustCompile(`(?m)^created by .* in goroutine (\d+)$`)
	framePattern  = regexp.MustCompile(`(?m)^(created by )?(\S.*?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.+):(\d+)`)
)

// GoroutineID is the ID of the calling goroutine.
func GoroutineID() string {
	var head [32]byte
	id, _, _ := strings.Cut(strings.TrimPrefix(string(head[:runtime.Stack(head[:], false)]), "goroutine "), " ")
	return id
}

// Goroutines lists every goroutine of the process.
func Goroutines() (all []Goroutine) {
	for stack := range strings.SplitSeq(dump(), "\n\n") {
		all = append(all, Parse(stack))
	}
	return all
}

func dump() string {
	for size := 1 << 18; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, true); n < size {
			return string(buffer[:n])
		}
	}
}

// Parse reads the stack of one goroutine.
func Parse(stack string) Goroutine {
	g := Goroutine{Text: stack}
	if head := headPattern.FindStringSubmatch(stack); head != nil {
		g.Head = head[0]
		g.ID = head[1]
		g.State = head[2]
	}
	if parent := parentPattern.FindStringSubmatch(stack); parent != nil {
		g.Parent = parent[1]
	}
	for _, match := range framePattern.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(match[4])
		frame := Frame{Function: match[2], File: match[3], Line: line}
		if match[1] != "" {
			g.Creator = append(g.Creator, frame)
		} else {
			g.Frames = append(g.Frames, frame)
		}
	}
	return g
}

// stackOfJob is the top of the stack that has control: that of the job's goroutine, or of a coroutine that it resumed.
func stackOfJob(root string) string {
	const shownLines = 13
	all := Goroutines()
	family := []string{root}
	for i := 0; i < len(family); i++ {
		for _, g := range all {
			isCoroutine := len(g.Creator) > 0 && strings.HasPrefix(g.Creator[0].Function, "iter.Pull")
			if g.Parent == family[i] && isCoroutine {
				family = append(family, g.ID)
			}
		}
	}
	for _, g := range all {
		if slices.Contains(family, g.ID) && !strings.HasPrefix(g.State, "coroutine") {
			lines := strings.Split(g.Text, "\n")
			return strings.Join(lines[:min(len(lines), shownLines)], "\n")
		}
	}
	return ""
}
