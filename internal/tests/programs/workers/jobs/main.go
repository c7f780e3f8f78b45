// A worker that claims a row of a job table, charges for the job over HTTP, and marks it done.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
)

func main() {
	db, err := sql.Open("pgx", os.Getenv("STORE"))
	if err != nil {
		log.Fatal(err)
	}
	for left := 1; left > 0; time.Sleep(2 * time.Second) {
		if err := work(context.Background(), db); err != nil && !errors.Is(err, sql.ErrNoRows) {
			fmt.Println("failed:", err)
		}
		if err := db.QueryRow("SELECT count(*) FROM jobs WHERE NOT done").Scan(&left); err != nil {
			fmt.Println("failed:", err)
		}
	}
}

func work(ctx context.Context, db *sql.DB) error {
	var job, attempt int
	err := db.QueryRowContext(ctx, `
		UPDATE jobs SET owner = $1, attempt = attempt + 1, expires_at = now() + interval '10s'
		WHERE id = (SELECT id FROM jobs WHERE NOT done AND expires_at <= now() ORDER BY id FOR UPDATE SKIP LOCKED LIMIT 1)
		RETURNING id, attempt`, os.Getenv("POD")).Scan(&job, &attempt)
	if err != nil {
		return err
	}
	keys := map[string]string{"job": fmt.Sprint(job), "attempt": fmt.Sprint(job, "-", attempt)}
	if err := charge(ctx, job, keys[os.Getenv("KEY")]); err != nil {
		return err
	}
	switch os.Getenv("FINISH") {
	case "attempt":
		_, err = db.ExecContext(ctx, "UPDATE jobs SET done = true WHERE id = $1 AND attempt = $2", job, attempt)
		return err
	case "reread":
		if err := db.QueryRowContext(ctx, "SELECT attempt FROM jobs WHERE id = $1", job).Scan(&attempt); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, "UPDATE jobs SET done = true WHERE id = $1", job)
	return err
}

func charge(ctx context.Context, job int, key string) error {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	body := strings.NewReader(fmt.Sprintf(`{"job": %d}`, job))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("PAYMENTS")+"/charges", body)
	if err != nil {
		return err
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
