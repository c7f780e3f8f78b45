module example.com/rueidislock

go 1.26.0

require github.com/redis/rueidis v1.0.69 // under test

require golang.org/x/sys v0.31.0 // indirect
