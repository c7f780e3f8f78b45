//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // the machine may have no database of zones
)

// etcd locks with a key on a lease, and writes only while that key stands. Its worker logs logfmt, in local time.
type etcd struct {
	url    string
	client *http.Client
}

func openEtcd() (store, error) {
	url, _, _ := strings.Cut(os.Getenv("FENCESIM_ETCD"), ",")
	if url == "" {
		return nil, errors.New("FENCESIM_ETCD is not set; run this under conformance/run.sh")
	}
	return etcd{url, &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}}, nil
}

func (etcd) logger() (*slog.Logger, error) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	localTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Value.Kind() == slog.KindTime {
			return slog.String(a.Key, a.Value.Time().In(berlin).Format("2006-01-02 15:04:05.000000"))
		}
		return a
	}
	return slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: localTime})), err
}

// object is a request to the JSON gateway.
type object = map[string]any

type reply struct {
	ID        string
	Succeeded bool
	Header    struct{ Revision string }
	Kvs       []struct {
		Version int64 `json:",string"`
	}
	Responses []struct {
		Range reply `json:"response_range"`
	}
}

func (r reply) version() int64 {
	if len(r.Kvs) == 0 {
		return 0
	}
	return r.Kvs[0].Version
}

func (e etcd) call(method string, request object) (r reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return r, err
	}
	response, err := e.client.Post(e.url+"/v3/"+method, "application/json", bytes.NewReader(body))
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return r, fmt.Errorf("%s: %s", method, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&r)
	return r, err
}

// lockIs compares the revision at which an order's lock was made, which is the lock's id and its fencing token.
func lockIs(order, revision string) []object {
	return []object{{"key": []byte("lock/" + order), "target": "CREATE", "create_revision": revision}}
}

func (e etcd) lock(order string) (string, error) {
	lease, err := e.call("lease/grant", object{"TTL": ttl.Seconds()})
	if err != nil {
		return "", err
	}
	put := object{"request_put": object{"key": []byte("lock/" + order), "lease": lease.ID}}
	r, err := e.call("kv/txn", object{"compare": lockIs(order, "0"), "success": []object{put}})
	if err == nil && !r.Succeeded {
		err = errors.New("the lock is taken")
	}
	return r.Header.Revision, err
}

func (e etcd) read(order string) (int64, error) {
	r, err := e.call("kv/range", object{"key": []byte("order/" + order)})
	return r.version(), err
}

func (e etcd) write(order, lock, status string) (int64, bool, error) {
	key := []byte("order/" + order)
	put := object{"request_put": object{"key": key, "value": []byte(status)}}
	get := object{"request_range": object{"key": key}}
	r, err := e.call(
		"kv/txn",
		object{"compare": lockIs(order, lock), "success": []object{put, get}, "failure": []object{get}},
	)
	if err != nil {
		return 0, false, err
	}
	return r.Responses[len(r.Responses)-1].Range.version(), r.Succeeded, nil
}

func (e etcd) unlock(order, lock string) (bool, error) {
	remove := object{"request_delete_range": object{"key": []byte("lock/" + order)}}
	r, err := e.call("kv/txn", object{"compare": lockIs(order, lock), "success": []object{remove}})
	return r.Succeeded, err
}
