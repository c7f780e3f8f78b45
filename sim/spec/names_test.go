package spec

import (
	"math/rand/v2"
	"testing"
)

func TestANameThatIsUsedTwiceIsFoundWithoutExpandingCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "a/1", "a/3", "a/03", "a/1/2", "b", "b/2"}
	clashes := 0
	for range 2000 {
		s := Default(Leased, Colocated)
		s.Resources = nil
		seen, twice := map[string]bool{}, false
		for range 3 {
			r := Resource{Name: names[random.IntN(len(names))], Count: random.IntN(4)}
			s.Resources = append(s.Resources, r)
			for _, one := range r.Expand() {
				twice = twice || seen[one.Name]
				seen[one.Name] = true
			}
		}
		if err := s.Validate(); (err != nil) != twice {
			t.Fatalf("%+v gave %v", s.Resources, err)
		}
		if twice {
			clashes++
		}
	}
	if clashes < 200 || clashes > 1800 {
		t.Errorf("%d of the lists had a name twice", clashes)
	}
}
