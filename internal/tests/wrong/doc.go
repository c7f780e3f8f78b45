// Package wrong has a test for each kind of wrong verdict, and wrong remedy, that a release has given.
package wrong
