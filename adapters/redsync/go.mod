module github.com/fencesim/fencesim/adapters/redsync

go 1.26.0

require (
	github.com/fencesim/fencesim v0.0.0-20261225093404-765af4937166
	// The oldest release that is tested, so that this module never upgrades the one under test.
	github.com/go-redsync/redsync/v4 v4.0.3
	github.com/yuin/gopher-lua v1.1.2
)

require (
	github.com/alicebob/miniredis/v2 v2.41.0 // indirect
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/goccy/go-yaml v1.19.2 // indirect
	github.com/hashicorp/errwrap v1.0.0 // indirect
	github.com/hashicorp/go-multierror v1.1.0 // indirect
	github.com/hbollon/go-edlib v1.8.0 // indirect
	github.com/jackc/pgpassfile v1.0.0 // indirect
	github.com/jackc/pgservicefile v0.0.0-20240606120523-5a60cdf6a761 // indirect
	github.com/jackc/pgx/v5 v5.13.0 // indirect
	github.com/kballard/go-shellquote v0.0.0-20180428030007-95032a82bc51 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

// For work in this checkout. A module that requires this one gets the release above.
replace github.com/fencesim/fencesim => ../..
