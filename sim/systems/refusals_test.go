package systems_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestRefusals(t *testing.T) {
	const kubernetes = "coordinator: {system: kubernetes}, "
	for keys, want := range map[string]string{
		kubernetes + "lease: {ttl: 15s}":                                       "",
		kubernetes + "lease: {ttl: 1s}":                                        "",
		kubernetes + "lease: {ttl: 900ms}":                                     "lease.ttl",
		kubernetes + "lease: {margin: 0s}":                                     "lease.margin",
		kubernetes + "lease: {margin: 3s, renew_every: 10s}":                   "lease.renew_every",
		kubernetes + "lease: {margin: 3s, renew_every: 9999ms}":                "",
		kubernetes + "lease: {trust_clock: false}":                             "",
		kubernetes + "groups: [{workers: [A], ttl: 7s}]":                       "groups[0].ttl",
		"coordinator: {system: dynamodb}, lease: {renew_every: 10s}":           "",
		"coordinator: {system: dynamodb}, lease: {renew_every: 11s}":           "lease.renew_every",
		"coordinator: {system: sqs}, lease: {ttl: 1500ms}":                     "lease.ttl",
		"target: {system: s3, idempotency_keys: true}":                         "target.idempotency_keys",
		"targets: [{}, {system: gcs, idempotency_keys: true}]":                 "targets[1].idempotency_keys",
		"target: {system: s3, idempotency_keys: true, guard: adapter}":         "",
		"target: {system: dynamodb, idempotency_keys: true}":                   "",
		"lease: {ttl: 900ms, trust_clock: true, renew_every: 800ms}, tasks: 1": "",
	} {
		s := load(t, keys)
		var got []string
		for _, refusal := range systems.Refusals(&s) {
			got = append(got, refusal.Key)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("{%s}: refused %q, want %q", keys, got, want)
		}
	}
}

func TestAllows(t *testing.T) {
	const zookeeper = "coordinator: {system: zookeeper}, "
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"target: {system: s3}", "target: {system: s3, idempotency_keys: true}", false},
		{"target: {system: postgres}", "target: {system: postgres, idempotency_keys: true}", true},
		{"target: {system: s3, idempotency_keys: true}", "target: {system: s3, idempotency_keys: true, etag: unique}", true},
		{zookeeper + "lease: {ttl: 10s}", zookeeper + "lease: {ttl: 40s}", true},
		{zookeeper + "lease: {ttl: 20s}", zookeeper + "lease: {ttl: 80s}", false},
		{zookeeper + "lease: {ttl: 80s}", zookeeper + "lease: {ttl: 80s}, retry: {attempts: 5}", true},
	} {
		before := load(t, c.before)
		after := load(t, c.after)
		if got := systems.Allows(&before, &after); got != c.want {
			t.Errorf("from {%s} to {%s}: got %t", c.before, c.after, got)
		}
	}
	before := load(t, "coordinator: {system: sqs}, lease: {ttl: 4h}")
	after := before.Clone()
	after.Lease.TTL *= 4
	if systems.Allows(&before, &after) {
		t.Error("SQS was allowed a timeout of 16h")
	}
}

func TestADynamoDBTransactionHasOneAnswer(t *testing.T) {
	for keys, want := range map[string]string{
		"contract: cas, target: {system: dynamodb}":                   "ConditionalCheckFailedException",
		"contract: transaction, target: {system: dynamodb}":           "TransactionCanceledException",
		"coordinator: {system: dynamodb}, target: {system: dynamodb}": "TransactionCanceledException",
	} {
		s := load(t, keys)
		if got := systems.CodesIn(&s, s.Targets[0])[fence.VersionConflict]; got != want {
			t.Errorf("{%s}: a version conflict is %s, want %s", keys, got, want)
		}
	}
}
