package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/server/v3/etcdserver"
	"google.golang.org/grpc"
)

// report is one line for simrun.
type report struct {
	// Event is put, delete, read, refused, or lease for one that has been granted or renewed.
	Event      string
	Key, Value []byte        `json:",omitempty"`
	Lease      string        `json:",omitempty"`
	TTL        time.Duration `json:",omitempty"`
	// Missed is how many writes a read of an old revision did not see, and Fenced says that its request also wrote.
	Missed int  `json:",omitempty"`
	Fenced bool `json:",omitempty"`
}

func (r report) print() {
	line, _ := json.Marshal(r) // it has nothing that JSON cannot hold
	fmt.Printf("fencesim %s\n", line)
}

// leaseName is an ID as clients write it into the keys of locks.
func leaseName(id int64) string {
	if id == 0 {
		return ""
	}
	return fmt.Sprintf("%x", id)
}

func printLease(id, seconds int64) {
	if seconds > 0 {
		report{Event: "lease", Lease: leaseName(id), TTL: time.Duration(seconds) * time.Second}.print()
	}
}

// printRecoveredLeases prints those of a server that has restarted. As a new leader it has renewed each, for its TTL and
// an election timeout.
func printRecoveredLeases(server *etcdserver.EtcdServer) {
	ctx := context.Background()
	all, err := server.LeaseLeases(ctx, &pb.LeaseLeasesRequest{})
	if err != nil {
		log.Fatal(err)
	}
	slices.SortFunc(all.Leases, func(a, b *pb.LeaseStatus) int { return cmp.Compare(a.ID, b.ID) })
	for _, lease := range all.Leases {
		status, err := server.LeaseTimeToLive(ctx, &pb.LeaseTimeToLiveRequest{ID: lease.ID})
		if err != nil {
			continue // it has just been revoked
		}
		ttl := time.Duration(status.GrantedTTL)*time.Second + server.Cfg.ElectionTimeout()
		report{Event: "lease", Lease: leaseName(lease.ID), TTL: ttl}.print()
	}
}

type reporter struct {
	// revisions has those at which each key was written.
	revisions map[string][]int64
}

// watch prints every change to a key, for ever.
func (r *reporter) watch(server *etcdserver.EtcdServer) {
	<-server.ReadyNotify()
	stream := server.Watchable().NewWatchStream()
	if _, err := stream.Watch(context.Background(), 0, []byte{0}, []byte{}, 0); err != nil {
		log.Fatal(err)
	}
	printRecoveredLeases(server)
	r.revisions = map[string][]int64{}
	for response := range stream.Chan() {
		for _, e := range response.Events {
			event := "put"
			if e.Type == mvccpb.Event_DELETE {
				event = "delete"
			}
			r.revisions[string(e.Kv.Key)] = append(r.revisions[string(e.Kv.Key)], e.Kv.ModRevision)
			report{Event: event, Key: e.Kv.Key, Value: e.Kv.Value, Lease: leaseName(e.Kv.Lease)}.print()
		}
	}
}

func (r *reporter) unary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
	response, err := serve(ctx, request)
	if err != nil {
		return response, err
	}
	switch response := response.(type) {
	case *pb.LeaseGrantResponse:
		printLease(response.ID, response.TTL)
	case *pb.RangeResponse:
		r.printRange(request.(*pb.RangeRequest), response, false)
	case *pb.TxnResponse:
		r.printTxn(request.(*pb.TxnRequest), response)
	}
	return response, nil
}

func (r *reporter) printRange(request *pb.RangeRequest, response *pb.RangeResponse, fenced bool) {
	if request.KeysOnly || request.CountOnly {
		return
	}
	var keys [][]byte
	for _, kv := range response.Kvs {
		keys = append(keys, kv.Key)
	}
	if len(keys) == 0 && len(request.RangeEnd) == 0 {
		keys = append(keys, request.Key) // its absence
	}
	for _, key := range keys {
		read := report{Event: "read", Key: key, Fenced: fenced}
		if written := r.revisions[string(key)]; request.Revision > 0 {
			seen, _ := slices.BinarySearch(written, request.Revision+1)
			read.Missed = len(written) - seen
		}
		read.print()
	}
}

func (r *reporter) printTxn(request *pb.TxnRequest, response *pb.TxnResponse) {
	taken := request.Success
	if !response.Succeeded {
		taken = request.Failure
		for _, op := range request.Success {
			if put := op.GetRequestPut(); put != nil {
				report{Event: "refused", Key: put.Key}.print()
			}
		}
	}
	writes := slices.ContainsFunc(taken, func(op *pb.RequestOp) bool { return op.GetRequestPut() != nil })
	for i, op := range taken {
		if get := op.GetRequestRange(); get != nil {
			r.printRange(get, response.Responses[i].GetResponseRange(), writes)
		}
		if inner := op.GetRequestTxn(); inner != nil {
			r.printTxn(inner, response.Responses[i].GetResponseTxn())
		}
	}
}

func (r *reporter) stream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
	return serve(server, renewals{stream})
}

// renewals prints the answers to keep-alives.
type renewals struct{ grpc.ServerStream }

func (s renewals) SendMsg(message any) error {
	if renewed, ok := message.(*pb.LeaseKeepAliveResponse); ok {
		printLease(renewed.ID, renewed.TTL)
	}
	return s.ServerStream.SendMsg(message)
}
