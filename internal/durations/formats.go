package durations

// format is one kind of file. detect looks only at the head of the input.
type format struct {
	name   string
	detect func(*input) bool
	read   func(*input) error
}

// formats is tried in order, so the special comes before the general.
var formats = []format{
	{"log", hasMatch, readMatches},
	{"k6", isK6JSON, readK6JSON},
	{"otlp", isOTLP, readOTLP},
	{"jaeger", isJaeger, readJaeger},
	{"zipkin", isZipkin, readZipkin},
	{"prometheus", isPrometheusJSON, readPrometheusJSON},
	{"go-test", isGoTest, readGoTest},
	{"percentiles", isJSONPercentiles, readPercentiles},
	{"json", isJSON, readJSON},
	{"jmeter", isXML, readJMeterXML},
	{"hdr", isHDR, readHDR},
	{"prometheus", isPrometheus, readPrometheus},
	{"locust", isLocust, readLocust},
	{"jmeter", isJMeter, readJMeter},
	{"k6", isK6CSV, readK6CSV},
	{"nextflow", isNextflow, readNextflow},
	{"jvm-gc", isJVMLog, readJVMLog},
	{"go-gc", isGCTrace, readGCTrace},
	{"percentiles", isPercentiles, readPercentiles},
	{"log", isLog, readLog},
	{"list", isList, readList},
	{"csv", func(*input) bool { return true }, readCSV},
}
