package postgres

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func TestAQueryIsNamedByItsFirstStatementOfSubstance(t *testing.T) {
	for sql, want := range map[string]string{
		"BEGIN; SET LOCAL lock_timeout = 30; UPDATE jobs SET n = 1; COMMIT": "UPDATE jobs",
		"SET search_path = app": "SET",
		"BEGIN":                 "BEGIN",
	} {
		opened, _ := (&server{}).Open(nil)
		opened.(*conn).greeted = true
		data, _ := (&pgproto3.Query{String: sql}).Encode(nil)
		if requests, err := opened.Split(data); err != nil || len(requests) != 1 || requests[0].Operation != want {
			t.Errorf("%s: got %+v, %v", sql, requests, err)
		}
	}
}

func TestWhichSelectsAskOnlyForKeys(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT 1 AS one FROM acct WHERE id = 1 FOR UPDATE":        true,
		`SELECT a."id" FROM acct a WHERE id = 1 FOR NO KEY UPDATE`: true,
		"SELECT EXISTS (SELECT * FROM acct FOR UPDATE)":            true,
		"SELECT count(*), id::text FROM acct GROUP BY id":          true,
		"SELECT * FROM acct":           false,
		"SELECT a.* FROM acct a":       false,
		"SELECT a FROM acct a":         false,
		"SELECT id, n FROM acct":       false,
		"SELECT balance(id) FROM acct": false,
	} {
		if got := parseStatements(sql)[0].selectsOnly([]string{"id"}); got != want {
			t.Errorf("%s: got %t", sql, got)
		}
	}
}
