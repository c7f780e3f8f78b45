package postgres

import "testing"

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
