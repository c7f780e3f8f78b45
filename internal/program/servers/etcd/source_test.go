package etcd

import (
	"os"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fencesim/fencesim/internal/tests/testkit"
)

func TestTheEmbeddedSourceIsThatOfTheNestedModule(t *testing.T) {
	archive := &txtar.Archive{Comment: []byte("Written by: go test ./internal/program/servers/etcd -update\n")}
	for _, name := range []string{"go.mod", "go.sum", "etcd/main.go", "etcd/report.go"} {
		content, err := os.ReadFile("../../../../etcdserver/" + name)
		if err != nil {
			t.Fatal(err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: content})
	}
	testkit.Golden(t, "etcdserver.txtar", string(txtar.Format(archive)))
}
