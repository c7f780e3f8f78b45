// Uses of PostgreSQL that wait, time out, notify or roll back. Its argument names one.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	ctx   = context.Background()
	start = time.Now()
	db    *pgx.Conn
)

// do prints what became of a statement, and when.
func do(label, sql string, args ...any) {
	_, err := db.Exec(ctx, sql, args...)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = errors.New(refused.Code)
	}
	if label != "" || err != nil {
		fmt.Println(time.Since(start).Round(time.Second), label, err)
	}
}

// cutShort has the second process leave the first only so much of its lease.
func cutShort(first bool, left string) {
	if !first {
		time.Sleep(2 * time.Second)
		do("", "UPDATE leases SET expires_at = now() + interval '"+left+"'")
		return
	}
	do("", "UPDATE leases SET token = token + 1, expires_at = now() + interval '10s'")
	do("", "UPDATE counter SET value = value + 1")
	time.Sleep(8 * time.Second)
}

// increment reads and writes in a transaction of the given kind.
func increment(begin, suffix, table string) {
	var value int
	do("", begin)
	do("", "SELECT 1")
	time.Sleep(time.Second)
	err := db.QueryRow(ctx, "SELECT value FROM "+table+" WHERE id = $1"+suffix, 8).Scan(&value)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		log.Print(err)
		return
	}
	time.Sleep(time.Second)
	do("", "INSERT INTO "+table+" (id, value) VALUES (8, $1) ON CONFLICT (id) DO UPDATE SET value = EXCLUDED.value", value+1)
	do("", "COMMIT")
}

var behaviours = map[string]func(first bool){
	"waits": func(first bool) {
		if first {
			do("", "LISTEN news; BEGIN; UPDATE counter SET value = value + 1")
			do("slept", "SELECT pg_sleep(10)")
			do("", "SAVEPOINT s; INSERT INTO counter VALUES (9); ROLLBACK TO s; COMMIT")
			note, err := db.WaitForNotification(ctx)
			fmt.Println(time.Since(start).Round(time.Second), note.Payload, err)
			return
		}
		time.Sleep(time.Second)
		do("lock_timeout", "SET LOCAL lock_timeout = '2s'; UPDATE counter SET value = 5")
		do("", "SET statement_timeout = '3s'")
		do("statement_timeout", "SELECT pg_sleep(60)")
		do("", "RESET ALL")
		do("waited", "UPDATE counter SET value = value + 1")
		do("", "SELECT pg_sleep(2); NOTIFY news, 'done'")
	},
	"renews": func(first bool) {
		if !first {
			return
		}
		for range 5 {
			do("", "UPDATE leases SET token = 1, expires_at = now() + interval '10s'")
			do("", "UPDATE counter SET value = value + 1")
			time.Sleep(3 * time.Second)
		}
	},
	"shortens": func(first bool) { cutShort(first, "1s") },
	"ends":     func(first bool) { cutShort(first, "0s") },
	"deadlock": func(first bool) {
		tables := map[bool][]string{true: {"counter", "leases"}, false: {"leases", "counter"}}[first]
		do("", "BEGIN; UPDATE "+tables[0]+" SET id = 7")
		time.Sleep(map[bool]time.Duration{true: time.Second, false: 4 * time.Second}[first])
		do("second", "UPDATE "+tables[1]+" SET id = 7")
		do("", "COMMIT")
	},
	"migrate": func(first bool) {
		if first {
			do("made", "CREATE TABLE extra (id int); INSERT INTO counter VALUES (1)")
		}
	},
	"read-committed": func(bool) { increment("BEGIN", "", "counter") },
	"serializable":   func(bool) { increment("BEGIN ISOLATION LEVEL SERIALIZABLE", "", "counter") },
	"for-update": func(bool) {
		do("", "INSERT INTO counter VALUES (8) ON CONFLICT DO NOTHING")
		increment("BEGIN", " FOR UPDATE", "counter")
	},
}

func main() {
	var err error
	db, err = pgx.Connect(ctx, os.Getenv("STORE"))
	if err != nil {
		log.Fatal(err)
	}
	name, _ := os.Hostname()
	behaviours[os.Args[1]](name == "worker-1")
}
