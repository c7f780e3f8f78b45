package durations

// limits keep a wrong or hostile file from using up the machine. docs/limits.md lists them.
type limits struct {
	bytes     int64 // of one file, decompressed
	bombBytes int64 // beyond this size, a file may expand bombRatio times at most
	bombRatio int64
	record    int // bytes in one line, row or JSON record
	values    int // in one JSON record
	columns   int
	depth     int // of JSON or XML nesting
	durations int // held in memory, from all files
	groups    int
	buckets   int // of histograms, in one file
	spans     int // selected, in one file
	hours     int // that have tasks, summed over the groups
}

var defaultLimits = limits{
	bytes:     16 << 30,
	bombBytes: 64 << 20,
	bombRatio: 500,
	record:    64 << 20,
	values:    2_000_000,
	columns:   16_384,
	depth:     200,
	durations: 50_000_000,
	groups:    1000,
	buckets:   2_000_000,
	spans:     5_000_000,
	hours:     2_000_000,
}
