package durations

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// series is one histogram with one set of labels, over all the scrapes in a file.
type series struct {
	family, group string
	line          int
	timedOut      bool // its labels say that a timeout cut its tasks off

	scrape  scrape   // the one being read
	lives   []scrape // the last complete one of each life of the process
	scrapes int
}

// scrape holds cumulative counts by upper edge.
type scrape map[string]int64

// endScrape replaces the scrape before, unless the process has restarted since. It returns how many buckets that frees.
func (s *series) endScrape() (freed int) {
	last := len(s.lives) - 1
	if last >= 0 && !s.scrape.restartedSince(s.lives[last]) {
		freed = len(s.lives[last])
		s.lives = s.lives[:last]
	}
	s.lives = append(s.lives, s.scrape)
	s.scrape = scrape{}
	s.scrapes++
	return freed
}

// restartedSince reports whether any bucket has lost tasks, which shows a restart even if the total has since caught up.
func (now scrape) restartedSince(before scrape) bool {
	length := func(edge string) float64 {
		at, _ := strconv.ParseFloat(edge, 64) // a bad edge is reported when the buckets are read
		return at
	}
	edges := slices.SortedFunc(maps.Keys(now), func(a, b string) int {
		return cmp.Or(cmp.Compare(length(a), length(b)), strings.Compare(a, b))
	})
	var gained int64
	for _, edge := range edges {
		earlier, known := before[edge]
		if !known || now[edge]-earlier < gained {
			return true
		}
		gained = now[edge] - earlier
	}
	return false
}

func (in *input) addSeries(s *series, edges *cellReader) error {
	s.endScrape()
	if s.scrapes > len(s.lives) {
		in.note("The file holds several scrapes. Their counts are cumulative, so only the last was used.")
	}
	if len(s.lives) > 1 {
		in.note("The counts fall between two scrapes, as when a process restarts, so those from before were added.")
	}
	for _, counts := range s.lives {
		err := in.addScrape(s, counts, edges)
		if err != nil {
			return err
		}
	}
	return nil
}

// addScrape keeps each series' own buckets, since series of one family need not share their edges.
func (in *input) addScrape(s *series, counts scrape, edges *cellReader) error {
	var buckets []Range
	for _, edge := range slices.Sorted(maps.Keys(counts)) {
		atMost := Unbounded
		if !strings.EqualFold(strings.TrimPrefix(edge, "+"), "inf") {
			var err error
			atMost, _, err = edges.duration([]byte(edge))
			if err != nil {
				// Some libraries write the largest float64 where they mean no edge.
				huge, _ := strconv.ParseFloat(edge, 64)
				if !(huge > 1e9) || edges.unit == 0 {
					return err
				}
				atMost = Unbounded
			}
		}
		buckets = append(buckets, Range{AtMost: atMost, Count: counts[edge]})
	}
	slices.SortFunc(
		buckets,
		func(a, b Range) int { return cmp.Or(cmp.Compare(a.AtMost, b.AtMost), cmp.Compare(a.Count, b.Count)) },
	)
	if buckets[len(buckets)-1].AtMost != Unbounded {
		return fmt.Errorf(
			`a series of %s has no le="+Inf" bucket, so the scrape looks truncated; fetch it again`,
			quote(s.family),
		)
	}
	if len(buckets) == 1 {
		in.note(
			"A series has no bucket but +Inf, as a native histogram has in a scrape. Ask Prometheus's API for it instead.",
		)
	}
	above, below := time.Duration(-1), int64(0)
	for _, b := range buckets {
		if b.Count < below {
			return fmt.Errorf(
				"the buckets of %s are not cumulative: one holds fewer than the one before; the scrape may be truncated",
				quote(s.family),
			)
		}
		var err error
		if s.timedOut && in.heedsMarks() && !in.forScenario {
			err = in.addCutOff([]byte(s.group), above, b.Count-below)
		} else {
			err = in.addRange([]byte(s.group), Range{above, b.AtMost, b.Count - below})
		}
		if err != nil {
			return err
		}
		above, below = b.AtMost, b.Count
	}
	return nil
}
