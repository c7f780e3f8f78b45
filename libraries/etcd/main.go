// A worker on package concurrency of etcd's client, with a Mutex or an Election. It works until its session ends.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"
)

func main() {
	client, err := etcd.New(etcd.Config{Endpoints: []string{os.Getenv("ETCD_ADDR")}, Logger: zap.NewNop()})
	if err != nil {
		log.Fatal(err)
	}
	session, err := concurrency.NewSession(client, concurrency.WithTTL(10))
	if err != nil {
		log.Fatal(err)
	}
	if err := acquire(context.Background(), session); err != nil {
		log.Fatal(err)
	}
	fmt.Println("got orders")
	select {
	case <-session.Done():
		fmt.Println("lost orders")
	case <-time.After(15 * time.Second):
		fmt.Println("done with orders")
	}
	_ = session.Close() // a lease that is not revoked expires
}

func acquire(ctx context.Context, session *concurrency.Session) error {
	if os.Getenv("RECIPE") == "election" {
		return concurrency.NewElection(session, "lock/orders").Campaign(ctx, "candidate")
	}
	return concurrency.NewMutex(session, "lock/orders").Lock(ctx)
}
