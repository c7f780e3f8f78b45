// Package exhaustive has only tests. They compare the exhaustive search, which has no
// time, with seeded searches and scripts, which have.
package exhaustive
