// Package catalogue has only tests. They hold the built-in scenarios, the
// contracts, the metrics and docs/catalogue.md to what they claim, through the
// same calls that a user makes.
package catalogue
