// Package pins has only tests. They hold seeds, saved failures and exhaustive
// searches to the runs that they gave when they were released. They use only the
// public API, so they say whether a change to the internal packages has changed a run.
//
// Rewrite a golden file with -update only to correct a wrong result. The files in
// testdata/saved were written by a release, and are never rewritten.
package pins
