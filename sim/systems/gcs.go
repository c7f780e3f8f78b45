package systems

var gcs = target{
	System:               System{Name: "gcs", About: "an upload with ifGenerationMatch"},
	noOrder:              "a precondition of Cloud Storage compares generations for equality, and cannot order tokens",
	optionalPrecondition: true,
	refused:              preconditionFailed,
	noIdempotencyKeys:    true,
	conditions:           wholeObjectConditions,
}
