module github.com/fencesim/fencesim/conformance

go 1.26.0

require (
	github.com/fencesim/fencesim v0.0.0
	github.com/gomodule/redigo v1.9.3
	github.com/lib/pq v1.12.3
)

require (
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/goccy/go-yaml v1.19.2 // indirect
	github.com/hbollon/go-edlib v1.8.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.41.0 // indirect
)

replace github.com/fencesim/fencesim => ../
