package durations

import "regexp"

var (
	goCycle = regexp.MustCompile(`\bgc \d+ @([\d.]+)s \d+%`)
	// goClock has the two phases that stop the world, around the concurrent one.
	goClock = regexp.MustCompile(`: ([\d.]+)\+[\d.]+\+([\d.]+) ms clock`)
)

func isGCTrace(in *input) bool { return in.column == "" && goCycle.Match(in.head) }

// readGCTrace reads what a Go program prints with GODEBUG=gctrace=1. The two pauses of a cycle count as one.
func readGCTrace(in *input) error {
	p, err := newPauseLog(in, "the pauses of each cycle, summed")
	if err != nil {
		return err
	}
	return p.read(func(line string, number int) error {
		cycle := goCycle.FindStringSubmatch(line)
		phases := goClock.FindStringSubmatch(line)
		if cycle == nil && phases == nil { // the program's own output can break a line in two
			in.skip(number, "not a pause")
			return nil
		}
		if cycle != nil {
			p.reached(cycle[1], "s")
		}
		if phases == nil {
			return p.truncated(number)
		}
		return p.add(number, "ms", phases[1], phases[2])
	})
}
