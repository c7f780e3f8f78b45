package reports_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
)

func ExampleJUnit() {
	s, err := scenarios.Builtin("fenced")
	if err != nil {
		log.Fatal(err)
	}
	r, err := sim.Gate(context.Background(), s, sim.Options{Runs: 500})
	if err != nil {
		log.Fatal(err)
	}
	var xml strings.Builder
	if err := reports.JUnit(&xml, []reports.Searched{{Result: r, Source: "fenced"}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Split(xml.String(), "\n")[1])
	// Output: <testsuites name="fencesim" tests="1" failures="0" errors="0" time="0">
}
