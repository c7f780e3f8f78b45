package durations

import (
	"fmt"
	"time"
)

// overlaps finds files that have some of the same records, as do two exports of one table, or a log and its earlier self.
// It keeps the first records of each file, and a sample of the rest that is the same in any file.
type overlaps struct {
	firstIn map[uint64]string
	// kept counts the records that were kept of the present file, and shared those of them that each earlier file has.
	kept   int
	shared map[string]int
}

// noteRecord takes in a record whose time is known.
func (in *input) noteRecord(at, length time.Duration) {
	const keptWhole, sampledOneIn = 4096, 64
	o := in.out.overlaps
	if o == nil {
		return
	}
	const odd = 0x9e3779b97f4a7c15
	key := (uint64(at)*odd + uint64(length)) * odd
	if o.kept >= keptWhole && key>>32%sampledOneIn != 0 {
		return
	}
	o.kept++
	switch first, ok := o.firstIn[key]; {
	case !ok:
		o.firstIn[key] = in.file.Name
	case first != in.file.Name:
		o.shared[first]++
	}
}

// warn notes in a file that has just been read which earlier ones it repeats. A few records may agree by chance.
func (o *overlaps) warn(file *File, earlier []File) {
	if o == nil {
		return
	}
	for _, other := range earlier {
		if shared := o.shared[other.Name]; shared >= 10 && shared > o.kept/100 {
			file.Notes = append(file.Notes, fmt.Sprintf("It seems to repeat records of %s, at the very same times. "+
				"They were counted twice, which overstates the evidence: give each record once.", other.Name))
		}
	}
	o.kept = 0
	clear(o.shared)
}
