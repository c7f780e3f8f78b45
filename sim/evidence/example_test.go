package evidence_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/evidence"
)

func ExampleAudit() {
	design, err := scenarios.Parse("orders.yaml", []byte("{version: 2, target: {guard: check-then-act, gap: 1ms}}"))
	if err != nil {
		log.Fatal(err)
	}
	audited, err := evidence.Audit(context.Background(), design, sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	finding := audited.Findings[3]
	fmt.Println(finding.Name, finding.Answer)
	fmt.Println(finding.Failure.Remedies[0].Change)
	if err := reports.AuditHTML(io.Discard, audited, "orders.yaml"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// atomic-check no
	// set target.guard: atomic
}

func ExampleCheck() {
	const history = `
{"at": 1, "event": "wrote", "actor": "B", "resource": "orders", "token": 2}
{"at": 2, "event": "wrote", "actor": "A", "resource": "orders", "token": 1}
`
	options := evidence.CheckOptions{Invariants: []invariants.Name{invariants.TokenOrder}}
	checked, err := evidence.Check("database.jsonl", strings.NewReader(history), options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(checked.Verdict, checked.Broken[0].Why)
	// Output: broken A wrote orders with token 1 after token 2 had been accepted there.
}
