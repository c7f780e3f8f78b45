package durations

// readJSON reads an array of numbers or of objects, JSON Lines, or an object around such an array.
func readJSON(in *input) error {
	if in.hasKeys("metrics") && in.hasKeys("p(95)") {
		return notASample("this is k6's summary (use k6 run --out json=FILE), which holds percentiles")
	}
	records := newFieldRecords(in, dialect{})
	records.wrapper = in.isWrapper()
	err := in.eachPart(records.wrapper, records.outside.add, records.add)
	if err != nil {
		return err
	}
	return records.finish()
}
