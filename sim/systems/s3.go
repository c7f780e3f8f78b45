package systems

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

var s3 = target{
	System:  System{Name: "s3", About: "PutObject with If-Match, on an ETag that repeats with the content"},
	noOrder: "a conditional write to S3 compares ETags for equality, and cannot order tokens",
	// An ETag is unique only if the writer puts something unique in every body.
	etags:   []spec.ETag{spec.ContentETag, spec.UniqueETag},
	refused: preconditionFailed,
	// It is a bucket policy that requires the header.
	codes: map[fence.Refusal]string{fence.MissingPrecondition: "403 Access Denied"},

	noIdempotencyKeys: true,
	conditions:        s3Conditions,
}

func s3Conditions(s *spec.Scenario, t *spec.Target) (conditions []string) {
	if t.RequirePrecondition && t.Guard != spec.Adapter {
		conditions = append(conditions, "The model has a bucket policy that refuses a PutObject with no If-Match. "+
			"Without that policy, set require_precondition: false.")
	}
	return append(conditions, wholeObjectConditions(s, t)...)
}
