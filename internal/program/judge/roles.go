package judge

import "github.com/fencesim/fencesim/internal/program/servers"

// Role is what a kind of request is for. Stories name a request by it, so that a saved one still finds "the write" after
// a repair has turned that from a SET into a script.
type Role uint8

// The roles. A request that has several is known by the last of them.
const (
	Read Role = iota + 1
	Renewal
	Release
	Write
	Claim
)

func (r Role) String() string {
	return [...]string{"", "read", "renewal", "release", "write", "claim"}[r]
}

// Kind is the requests to one server that differ only in their arguments.
type Kind struct {
	Server           int
	Operation, Shape string
}

// KindOf is the kind of a request.
func KindOf(server int, r *servers.Request) Kind {
	return Kind{server, r.Operation, r.Shape}
}

func (j *Judge) sawRole(server int, r *servers.Request, role Role) {
	if r != nil {
		j.Seen.Roles[KindOf(server, r)] = max(j.Seen.Roles[KindOf(server, r)], role)
	}
}
