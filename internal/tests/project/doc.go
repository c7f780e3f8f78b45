// Package project holds the tests of the tree as a whole: that the manual's
// commands do what it says, that its links lead somewhere, and that imports run one way.
package project
