module github.com/fencesim/fencesim/adapters/redsync

go 1.26.0

require (
	github.com/fencesim/fencesim v0.0.0-20261225093404-765af4937166
	// The oldest release that is tested, so that this module never upgrades the one under test.
	github.com/go-redsync/redsync/v4 v4.0.3
	github.com/yuin/gopher-lua v1.1.2
)

require (
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/goccy/go-yaml v1.19.2 // indirect
	github.com/hashicorp/errwrap v1.0.0 // indirect
	github.com/hashicorp/go-multierror v1.1.0 // indirect
	github.com/hbollon/go-edlib v1.8.0 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.41.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

// For work in this checkout. A module that requires this one gets the release above.
replace github.com/fencesim/fencesim => ../..
