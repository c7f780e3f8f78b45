module github.com/fencesim/fencesim/reports/browsertest

go 1.26.0

require (
	github.com/coder/websocket v1.8.15
	github.com/yuin/goldmark v1.8.8
)
