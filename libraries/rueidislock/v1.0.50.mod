module example.com/rueidislock

go 1.26.0

require github.com/redis/rueidis v1.0.50 // under test

require golang.org/x/sys v0.24.0 // indirect
