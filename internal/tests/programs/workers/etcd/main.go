// The counter on etcd's own client and Mutex.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"

	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"

	"example.com/workers/counter"
)

const record, fence = "counter/7", "fence/7"

type store struct{ *etcd.Client }

func main() {
	client, err := etcd.New(etcd.Config{Endpoints: []string{os.Getenv("STORE")}, Logger: zap.NewNop()})
	if err != nil {
		log.Fatal(err)
	}
	counter.Main(store{client})
}

func (s store) Lock(ctx context.Context) (token int64, unlock func(), err error) {
	session, err := concurrency.NewSession(s.Client, concurrency.WithTTL(10))
	if err != nil {
		return 0, nil, err
	}
	mutex := concurrency.NewMutex(session, "lock/7")
	if err := mutex.Lock(ctx); err != nil {
		return 0, nil, errors.Join(err, session.Close())
	}
	own, err := s.Get(ctx, mutex.Key())
	if err != nil || len(own.Kvs) == 0 {
		return 0, nil, errors.Join(err, errors.New("the lock is lost"), session.Close())
	}
	return own.Kvs[0].CreateRevision, func() { _ = session.Close() }, nil
}

func padded(n int64) string { return fmt.Sprintf("%020d", n) }

func (s store) Read(ctx context.Context, check string, token int64) (seen counter.Seen, err error) {
	var allowed []etcd.Cmp
	steps := []etcd.Op{etcd.OpGet(record)}
	if check == "token" {
		created := s.Txn(ctx).If(etcd.Compare(etcd.Version(fence), "=", 0)).Then(etcd.OpPut(fence, padded(0)))
		if _, err := created.Commit(); err != nil {
			return seen, err
		}
		allowed = append(allowed, etcd.Compare(etcd.Value(fence), "<", padded(token+1)))
	}
	if check == "token" || check == "fence" {
		steps = append(steps, etcd.OpPut(fence, padded(token)))
	}
	reply, err := s.Txn(ctx).If(allowed...).Then(steps...).Commit()
	if err != nil || !reply.Succeeded {
		return seen, errors.Join(err, errors.New("not read"))
	}
	seen.Fence = reply.Header.Revision
	for _, kv := range reply.Responses[0].GetResponseRange().Kvs {
		seen.Version = kv.ModRevision
		seen.Value, err = strconv.ParseInt(string(kv.Value), 10, 64)
	}
	return seen, err
}

func (s store) Write(ctx context.Context, check string, seen counter.Seen) error {
	var allowed []etcd.Cmp
	switch check {
	case "version":
		allowed = append(allowed, etcd.Compare(etcd.ModRevision(record), "=", seen.Version))
	case "token", "fence":
		allowed = append(allowed, etcd.Compare(etcd.ModRevision(fence), "=", seen.Fence))
	}
	_, err := s.Txn(ctx).If(allowed...).Then(etcd.OpPut(record, strconv.FormatInt(seen.Value+1, 10))).Commit()
	return err
}
