package conformance

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestKubernetes(t *testing.T) {
	var about struct{ GitVersion string }
	newKubernetes(t).call(http.MethodGet, "/version", nil, &about)
	version(t, systems.Coordinators(), "kubernetes", "kube-apiserver "+about.GitVersion)
	t.Parallel()

	const generic = "target: {placement: remote}"
	usual := rig{design: "coordinator: {system: kubernetes}", open: openKubernetes, short: time.Second}
	transitions := rig{
		design: "coordinator: {system: kubernetes, token: lease-transitions}",
		open:   openKubernetes,
		short:  time.Second,
	}
	usual.sequences(t, "resourceVersion")
	transitions.sequences(t, "leaseTransitions")
	usual.story(t, "zombie", usual.zombie(), "refused", "coordinator: {system: kubernetes}, target: {checks: [version]}")

	const a, b = 0, 1
	usual.story(t, "the server never ends a Lease", []op{
		{client: a, verb: claim, time: time.Second}, {verb: sleep, time: 3 * time.Second}, {client: a, verb: renew},
	}, "renewed", generic)
	usual.story(t, "a candidate counts from its first look", []op{
		{
			client: a,
			verb:   claim,
			time:   4 * time.Second,
		},
		{verb: sleep, time: 5 * time.Second},
		{client: b, verb: await, time: long},
	}, "granted", generic)
	transitions.story(t, "leaseTransitions repeats", []op{
		{client: a, verb: claim, time: long}, {client: a, verb: claim, time: long},
	}, "granted for 10m0s with the same token", usual.design)
}

// kubernetes is candidates that follow client-go's rules. The server's part is to
// keep a Lease as it was written, to refuse an update from an old resourceVersion,
// and to hand those out in order.
type kubernetes struct {
	web
	prefix      string
	transitions bool
	seen        [clients][keys]struct {
		version string
		at      time.Time
	}
	// written has the Lease as each grant last wrote it.
	written map[*grant]lease
}

type lease struct {
	Metadata struct {
		Name            string `json:"name"`
		ResourceVersion string `json:"resourceVersion,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Holder      string `json:"holderIdentity"`
		Seconds     int64  `json:"leaseDurationSeconds"`
		RenewTime   string `json:"renewTime"`
		Transitions uint64 `json:"leaseTransitions"`
	} `json:"spec"`
}

const leases = "/apis/coordination.k8s.io/v1/namespaces/default/leases"

func newKubernetes(t *testing.T) *kubernetes {
	url := server(t, "FENCESIM_KUBERNETES")
	authority, err := os.ReadFile(os.Getenv("FENCESIM_KUBERNETES_CA"))
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return &kubernetes{
		web:     newWeb(t, url, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}),
		prefix:  unique(),
		written: map[*grant]lease{},
	}
}

func openKubernetes(t *testing.T, s *spec.Scenario) (locks, records) {
	k := newKubernetes(t)
	k.transitions = s.Coordinator.Token == "lease-transitions"
	return k, nil
}

func (k *kubernetes) call(method, path string, in, out any) bool {
	k.t.Helper()
	return k.json(method, path, in, out, "Authorization", "Bearer "+os.Getenv("FENCESIM_KUBERNETES_TOKEN"))
}

// store makes or updates a Lease, and reports false for a conflict.
func (k *kubernetes) store(g *grant, l lease) bool {
	l.Spec.RenewTime = time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	method, path := http.MethodPut, leases+"/"+l.Metadata.Name
	if l.Metadata.ResourceVersion == "" {
		method, path = http.MethodPost, leases
	}
	if !k.call(method, path, l, &l) {
		return false
	}
	k.written[g] = l
	return true
}

func (k *kubernetes) claim(client, key int, ttl time.Duration) (*grant, bool) {
	identity := unique()
	if k.transitions {
		identity = fmt.Sprint("pod-", client)
	}
	var l lease
	l.Metadata.Name = fmt.Sprint(k.prefix, key)
	found := k.call(http.MethodGet, leases+"/"+l.Metadata.Name, nil, &l)
	seen := &k.seen[client][key]
	if seen.version != l.Metadata.ResourceVersion {
		seen.version, seen.at = l.Metadata.ResourceVersion, time.Now()
	}
	if found && l.Spec.Holder != identity {
		if l.Spec.Holder != "" && time.Since(seen.at) < time.Duration(l.Spec.Seconds)*time.Second {
			return nil, false
		}
		l.Spec.Transitions++
	}
	l.Spec.Holder, l.Spec.Seconds = identity, int64(ttl/time.Second)
	g := &grant{key: key}
	if !k.store(g, l) {
		return nil, false
	}
	l = k.written[g]
	g.ttl, g.token = time.Duration(l.Spec.Seconds)*time.Second, uint64(number(l.Metadata.ResourceVersion))
	if k.transitions {
		g.token = l.Spec.Transitions + 1 // it counts from zero, which here means no token
	}
	return g, true
}

func (k *kubernetes) renew(g *grant) bool { return k.store(g, k.written[g]) }

// release keeps the Lease that it started from, so that the server refuses a second one.
func (k *kubernetes) release(g *grant) bool {
	l := k.written[g]
	l.Spec.Holder = ""
	return k.store(&grant{}, l)
}
