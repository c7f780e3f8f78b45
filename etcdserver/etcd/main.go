// Command etcd is the etcd server that simrun starts for "system: etcd": one member, on the port that its argument
// names. It prints what happens to its keys, for simrun to judge; see report.go.
package main

import (
	"log"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"google.golang.org/grpc"
)

func main() {
	config := embed.NewConfig()
	config.Dir = filepath.Join(os.TempDir(), "etcd")
	config.LogLevel = "error"
	config.ListenClientUrls = []url.URL{{Scheme: "http", Host: "0.0.0.0:" + os.Args[1]}}
	config.ListenPeerUrls = nil
	config.EnableGRPCGateway = false

	// No machine fails here, only the process. The rest spares a run the timers and files that one member has no use for.
	config.UnsafeNoFsync = true
	config.TickMs = 500
	config.ElectionMs = 2500
	config.BackendBatchInterval = time.Hour
	config.QuotaBackendBytes = 64 << 20
	wal.SegmentSizeBytes = 1 << 20

	r := &reporter{}
	config.GRPCAdditionalServerOptions = []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(r.unary),
		grpc.ChainStreamInterceptor(r.stream),
	}
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		log.Fatal(err)
	}
	r.watch(etcd.Server)
}
