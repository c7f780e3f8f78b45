package reports

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnnotationsFitInWhatGitHubKeeps(t *testing.T) {
	for _, count := range []int{9, 10, 11, 25} {
		var all []Searched
		for i := range count {
			all = append(all, Unsearched(fmt.Sprintf("bad-%d.yaml", i), "it does not load"))
		}
		got := written(t, Annotations, all...)
		if errors := strings.Count(got, "::error "); errors != min(count, 10) {
			t.Errorf("%d scenarios gave %d errors", count, errors)
		}
		if strings.Contains(got, fmt.Sprintf("title=%d more", count-9)) != (count > 10) {
			t.Errorf("%d scenarios are not counted rightly:\n%s", count, got)
		}
		for _, s := range all {
			if !strings.Contains(got, s.Source) {
				t.Errorf("of %d scenarios, %s is not named", count, s.Source)
			}
		}
	}
}
