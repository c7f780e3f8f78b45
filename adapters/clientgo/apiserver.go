package clientgo

import (
	"cmp"
	"errors"
	"strconv"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// APIServer keeps the Leases of one run. Like the real one it compares resource
// versions and nothing else: candidates judge expiry, so its clock does not matter.
type APIServer struct {
	service *bubble.Service
	leases  map[key]*coordinationv1.Lease
	version int
}

type key = types.NamespacedName

var leases = coordinationv1.Resource("leases")

// NewAPIServer adds an API server with no Leases to the world.
func NewAPIServer(w *bubble.World, name string) *APIServer {
	return &APIServer{service: w.Service(name), leases: map[key]*coordinationv1.Lease{}}
}

func (a *APIServer) get(k key) (*coordinationv1.Lease, error) {
	if a.leases[k] == nil {
		return nil, apierrors.NewNotFound(leases, k.Name)
	}
	return a.leases[k].DeepCopy(), nil
}

func (a *APIServer) create(from *bubble.Process, k key, lease *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	if a.leases[k] != nil {
		return nil, apierrors.NewAlreadyExists(leases, k.Name)
	}
	return a.store(from, k, lease)
}

func (a *APIServer) update(from *bubble.Process, k key, lease *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	switch old := a.leases[k]; {
	case old == nil:
		return nil, apierrors.NewNotFound(leases, k.Name)
	case old.ResourceVersion != lease.ResourceVersion:
		return nil, apierrors.NewConflict(leases, k.Name, errors.New("its resource version has changed"))
	}
	return a.store(from, k, lease)
}

func (a *APIServer) store(from *bubble.Process, k key, lease *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	if seconds := lease.Spec.LeaseDurationSeconds; seconds != nil && *seconds <= 0 {
		cause := field.Invalid(field.NewPath("spec", "leaseDurationSeconds"), *seconds, "must be greater than 0")
		return nil, apierrors.NewInvalid(
			coordinationv1.SchemeGroupVersion.WithKind("Lease").GroupKind(),
			k.Name,
			field.ErrorList{cause},
		)
	}
	if was, is := holder(a.leases[k]), holder(lease); was != is {
		a.service.Note(
			"%s changes the holder of %s from %s to %s",
			from.Name(),
			k,
			cmp.Or(was, "nobody"),
			cmp.Or(is, "nobody"),
		)
	}
	a.version++
	a.leases[k] = lease.DeepCopy()
	a.leases[k].ResourceVersion = strconv.Itoa(a.version)
	return a.leases[k].DeepCopy(), nil
}

func holder(lease *coordinationv1.Lease) string {
	if lease == nil || lease.Spec.HolderIdentity == nil {
		return ""
	}
	return *lease.Spec.HolderIdentity
}
