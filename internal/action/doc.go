// Package action holds the scripts behind action.yml, and their tests.
package action
