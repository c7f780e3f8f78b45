// The counter on pgx under database/sql. Its lock is a row of leases or, with ADVISORY set, an advisory lock.
package main

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"os"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"example.com/workers/counter"
)

type store struct{ *sql.DB }

func main() {
	db, err := sql.Open("pgx", os.Getenv("STORE"))
	if err != nil {
		log.Fatal(err)
	}
	counter.Main(store{db})
}

func (s store) Lock(ctx context.Context) (token int64, unlock func(), err error) {
	if os.Getenv("ADVISORY") != "" {
		return s.lockSession(ctx)
	}
	for {
		err := s.QueryRowContext(ctx, `UPDATE leases SET token = token + 1, expires_at = now() + interval '10s'
			WHERE id = 7 AND expires_at <= now() RETURNING token`).Scan(&token)
		if !errors.Is(err, sql.ErrNoRows) {
			return token, func() { s.try(ctx, "UPDATE leases SET expires_at = now() WHERE id = 7 AND token = $1", token) }, err
		}
		time.Sleep(time.Second)
	}
}

func (s store) try(ctx context.Context, statement string, token int64) {
	if _, err := s.ExecContext(ctx, statement, token); err != nil {
		log.Print(err)
	}
}

// lockSession holds the lock in a transaction on a connection of its own.
func (s store) lockSession(ctx context.Context) (token int64, unlock func(), err error) {
	tx, err := s.BeginTx(ctx, nil)
	if err != nil {
		return 0, nil, err
	}
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", 7); err != nil {
		return 0, nil, errors.Join(err, tx.Rollback())
	}
	return 0, func() { _ = tx.Rollback() }, nil
}

func (s store) Read(ctx context.Context, check string, token int64) (seen counter.Seen, err error) {
	query, args := "SELECT value, version, fence FROM counter WHERE id = $1", []any{7}
	switch check {
	case "token":
		query = "UPDATE counter SET fence = $2 WHERE id = $1 AND fence <= $2 RETURNING value, version, fence"
		args = append(args, token)
	case "fence":
		query = "UPDATE counter SET fence = fence + 1 WHERE id = $1 RETURNING value, version, fence"
	}
	err = s.QueryRowContext(ctx, query, args...).Scan(&seen.Value, &seen.Version, &seen.Fence)
	return seen, err
}

func (s store) Write(ctx context.Context, check string, seen counter.Seen) (err error) {
	const update = "UPDATE counter SET value = $1, version = version + 1 WHERE id = 7"
	switch check {
	case "version":
		_, err = s.ExecContext(ctx, update+" AND version = $2", seen.Value+1, seen.Version)
	case "token", "fence":
		_, err = s.ExecContext(ctx, update+" AND fence = $2", seen.Value+1, seen.Fence)
	case "locked-too-late":
		_, err = s.ExecContext(ctx, "SELECT 1 FROM counter WHERE id = 7 FOR UPDATE")
		if err == nil {
			_, err = s.ExecContext(ctx, update, seen.Value+1)
		}
	case "increment":
		_, err = s.ExecContext(ctx, "UPDATE counter SET value = value + 1 WHERE id = 7")
	default:
		_, err = s.ExecContext(ctx, update, seen.Value+1)
	}
	return err
}
