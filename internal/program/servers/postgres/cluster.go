package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/preload"
	"github.com/fencesim/fencesim/internal/textfile"
)

// settings keep the server off the network and the disk, and its work inside the process that was asked for it.
var settings = []string{
	"listen_addresses=", "fsync=off", "full_page_writes=off", "synchronous_commit=off", "autovacuum=off", "jit=off",
	"max_parallel_workers_per_gather=0", "max_wal_size=64MB", "shared_buffers=32MB", "wal_level=minimal", "max_wal_senders=0",
	"dynamic_shared_memory_type=mmap", "timezone=UTC", "log_min_messages=fatal", "log_min_error_statement=panic",
}

// findPrograms finds the folder of the server's programs: on the path, or where Debian keeps the newest.
func findPrograms() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(textfile.RealPath(path)), nil
	}
	installed, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb") // the pattern is well formed
	if len(installed) == 0 {
		return "", &servers.Missing{Program: "PostgreSQL", Install: "sudo apt-get install postgresql"}
	}
	return filepath.Dir(slices.Max(installed)), nil
}

// startCluster makes a cluster in the clock's folder, starts it, and connects as its superuser.
func (s *server) startCluster(ctx context.Context, programs string) error {
	dir := s.clock.Dir
	data := filepath.Join(dir, "data")
	initdb := exec.CommandContext(ctx, filepath.Join(programs, "initdb"),
		"--pgdata", data, "--username", superuser, "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	initdb.Dir = dir
	postgres := exec.Command(filepath.Join(programs, "postgres"), "-D", data, "-k", dir, "-p", "5432")
	for _, setting := range settings {
		postgres.Args = append(postgres.Args, "-c", setting)
	}
	if err := leaveRoot(dir, initdb, postgres); err != nil {
		return err
	}
	if printed, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb failed (%w):\n%s", err, printed)
	}
	var first *pgconn.PgConn
	err := s.clock.Start(ctx, postgres, syscall.SIGQUIT, func() (err error) {
		first, err = s.connect(ctx, superuser, "postgres")
		return err
	})
	if err != nil {
		return err
	}
	// The programs' role has the rights of every owner. It is no superuser, to whom policies would not apply.
	for _, statement := range []string{"CREATE ROLE app LOGIN IN ROLE " + superuser, "CREATE DATABASE app"} {
		_, failed := first.Exec(ctx, statement).ReadAll()
		err = errors.Join(err, failed)
	}
	if err := errors.Join(err, first.Close(ctx)); err != nil {
		return err
	}
	s.own, err = s.connect(ctx, superuser, "app")
	return err
}

const superuser = "postgres"

// leaveRoot makes root's commands run as nobody, since PostgreSQL refuses root, and gives nobody the folder.
func leaveRoot(dir string, commands ...*exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return fmt.Errorf("PostgreSQL refuses to run as root, and there is no other user to run it as: %w", err)
	}
	uid, _ := strconv.Atoi(nobody.Uid) // on Linux these are numbers
	gid, _ := strconv.Atoi(nobody.Gid)
	for _, command := range commands {
		preload.RunAs(command, uid, gid)
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chown(path, uid, gid))
	})
}

// connect takes nothing from the user's own PG* variables that could lead elsewhere.
func (s *server) connect(ctx context.Context, role, database string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig("host=/ port=5432 sslmode=disable target_session_attrs=any")
	if err != nil {
		return nil, err
	}
	config.Host = s.clock.Dir
	config.User = role
	config.Database = database
	config.RuntimeParams = map[string]string{}
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { s.committed[n.Payload] = true }
	return pgconn.ConnectConfig(ctx, config)
}
