// Package bench holds the benchmarks behind docs/performance.md. Each reports a
// ratio between things measured in turn in one run, since a shared machine's
// speed drifts more than the differences that matter.
package bench
