module github.com/fencesim/fencesim/conformance

go 1.26.0

require (
	github.com/fencesim/fencesim v0.0.0
	github.com/gomodule/redigo v1.9.3
	github.com/lib/pq v1.12.3
)

require (
	github.com/goccy/go-yaml v1.19.2 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.41.0 // indirect
)

replace github.com/fencesim/fencesim => ../
