package durations

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// fieldRecords treats the records of a JSON file or a log as a table whose columns are the dotted paths to their values. Arrays
// add nothing to a path, so one record may hold several durations.
type fieldRecords struct {
	in         *input
	dialect    dialect
	wrapper    bool  // the file is one object around its records
	describing []int // see recordReader.describing
	columns    columns
	index      map[string]int
	head       []heldRecord
	held       int // bytes in head
	reader     *recordReader
	unseen     error         // why --select or --by fitted nothing in the head; a later record may still have the field
	fields     []recordField // by column, once the reader is there
	touched    []int         // the columns that have values in the current record
	cells      [][]byte
	path       []byte
	outside    names // the fields of a wrapper that are in none of its arrays
	count      int   // of records
	pastHead   bool
	err        error // from a visit to a value
}

type recordField struct {
	markColumn
	values [][]byte // in the current record, if they are of use
	found  bool     // it ever had one
}

type heldRecord struct {
	path string
	node node
}

func newFieldRecords(in *input, d dialect) *fieldRecords {
	return &fieldRecords{in: in, dialect: d, columns: columns{noun: "field"}, index: map[string]int{}}
}

// add takes the next record. path leads to its array, if the file is an object around several.
func (j *fieldRecords) add(path string, n *node) error {
	j.count++
	if j.reader != nil {
		return j.record(path, n)
	}
	j.head = append(j.head, heldRecord{path, *n})
	j.flatten(append(j.path[:0], path...), n, j.observe)
	if j.err != nil {
		return j.err
	}
	// The arrays of a wrapper come one after another, so its head must reach further.
	if j.held < 8*headSize && (len(j.head) < headRows || j.wrapper) {
		return nil
	}
	return j.start()
}

func (j *fieldRecords) finish() error {
	if j.reader == nil {
		err := j.start()
		if err != nil {
			return err
		}
	}
	r := j.reader
	asked := append([]int{r.value, r.end, r.by}, r.filter.columns...)
	if j.unseen != nil && slices.ContainsFunc(asked, func(i int) bool { return i >= 0 && !j.fields[i].found }) {
		return j.notFound()
	}
	return r.confirm()
}

// notFound says why --select or --by fitted no field of any record.
func (j *fieldRecords) notFound() error {
	outside := columns{noun: "field", names: j.outside.list}
	i, err := outside.find("", j.in.column)
	switch {
	case j.in.column == "" || err != nil || j.fields[j.reader.value].found:
		return j.unseen
	case j.count > j.in.limits.values:
		return fmt.Errorf("the JSON record that has %s holds more than %s values; write one record for each task",
			quote(outside.names[i]), text.Number(j.in.limits.values))
	}
	return fmt.Errorf(
		"%s is in none of the outer object's arrays, which are taken to hold the records when that object is "+
			"the only one or is larger than %d KiB; write one small record for each task",
		quote(outside.names[i]),
		headSize>>10,
	)
}

func (j *fieldRecords) flatten(path []byte, n *node, visit func(path []byte, value string)) {
	if n.kind == 0 {
		visit(path, n.text)
		return
	}
	for i := range n.children {
		child, inner := &n.children[i], path
		// Numbers as keys are an array in disguise, as pandas writes one.
		if n.kind == '{' && strings.Trim(child.key, "0123456789") != "" {
			if len(inner) > 0 {
				inner = append(inner, '.')
			}
			inner = append(inner, child.key...)
			if len(inner) > longestPath {
				j.err = errLongPath
				return
			}
		}
		j.flatten(inner, child, visit)
	}
}

func (j *fieldRecords) column(path string) int {
	i, known := j.index[path]
	if !known {
		i = len(j.columns.names)
		j.index[path] = len(j.columns.names)
		j.columns.names = append(j.columns.names, path)
		j.columns.values = append(j.columns.values, nil)
	}
	return i
}

// lookUp returns the column of a field, which may be new, or -1 for one that cannot matter.
func (j *fieldRecords) lookUp(path []byte, value string) int {
	i, known := j.index[string(path)]
	if known {
		return i
	}
	most := j.in.limits.columns
	if len(j.index) >= most && j.in.column != "" {
		// Where ids are keys, there is no end to the fields. With the choice made, only marks matter.
		v := []byte(value)
		if !saysTimeout(v) && !isTrue(v) || markerOf(string(path), nil) == noMarker {
			return -1
		}
		most *= 2
	}
	if len(j.index) >= most {
		j.err = fmt.Errorf(
			"the records have more than %s different fields; choose one with --select NAME, or export fewer",
			text.Number(j.in.limits.columns),
		)
		return -1
	}
	return j.column(string(path))
}

func (j *fieldRecords) observe(path []byte, value string) {
	j.held += len(value) + 16
	i := j.lookUp(path, value)
	if i >= 0 {
		j.columns.observe(i, []byte(value))
	}
}

// start chooses the fields from the records so far, and then reads those records.
func (j *fieldRecords) start() error {
	if len(j.columns.names) == 0 {
		return j.in.errorf(
			0,
			"the JSON holds no records; it should be an array, an object around one, or one object on each line",
		)
	}
	var err error
	j.reader, err = newRecordReader(j.in, &j.columns, j.dialect)
	if errors.Is(err, errNoSuchColumn) {
		j.unseen = j.in.errorf(0, "%w", err)
		asked := strings.SplitN(j.in.column, ",", 2)
		if !j.in.byPeriod() {
			asked = append(asked, j.in.By)
		}
		for _, test := range j.in.filter.tests {
			asked = append(asked, test.name)
		}
		for _, name := range asked {
			_, err := j.columns.find("", name)
			if name != "" && errors.Is(err, errNoSuchColumn) {
				j.column(strings.TrimSpace(name))
			}
		}
		j.reader, err = newRecordReader(j.in, &j.columns, j.dialect)
		if err != nil {
			return j.unseen
		}
	}
	if err != nil {
		return j.in.errorf(0, "%w", err)
	}
	j.path = make([]byte, 0, 1024)
	j.widen()
	for i := range j.head {
		err := j.record(j.head[i].path, &j.head[i].node)
		if err != nil {
			return err
		}
	}
	j.head = nil
	j.pastHead = true
	return nil
}

// widen makes room for the columns that are new.
func (j *fieldRecords) widen() {
	for i := len(j.fields); i < len(j.columns.names); i++ {
		j.fields = append(j.fields, recordField{markColumn: j.reader.consider(i)})
		j.cells = append(j.cells, nil)
		j.describing = j.reader.describing()
	}
}

// take keeps a value of the current record. A field counts the same wherever it first appears.
func (j *fieldRecords) take(path []byte, value string) {
	i := j.lookUp(path, value)
	r := j.reader
	if i < 0 {
		return
	}
	j.widen()
	f := &j.fields[i]
	had := len(j.columns.values[i])
	if j.pastHead && had < enoughValues {
		j.columns.observe(i, []byte(text.Shorten(value, 100)))
		if had == 0 && len(j.columns.values[i]) > 0 {
			f.markColumn = r.consider(i)
			j.describing = r.describing()
		}
	}
	if f.marker != noMarker || i == r.value || i == r.end || slices.Contains(j.describing, i) {
		if len(f.values) == 0 {
			j.touched = append(j.touched, i)
		}
		f.values = append(f.values, []byte(value))
		f.found = true
	}
}

// marked reports which of the record's count tasks were cut off, or nil if none was.
func (j *fieldRecords) marked(count int, elsewhere bool) ([]bool, error) {
	var marked []bool
	for _, i := range j.touched {
		f, all := &j.fields[i], false
		for k, value := range f.values {
			is, err := f.read(j.in, bytes.TrimSpace(value))
			switch {
			case err != nil:
				return nil, err
			case !is:
				continue
			case f.marker == byMention && len(j.fields[j.reader.value].values) == 0 && !timedOutWords.Match(value):
				j.in.note(mentionNote)
				continue
			case elsewhere && j.in.CutOff == 0:
				return nil, fmt.Errorf(
					"field %s marks a timeout, but is not in the array of the durations, so its task is unknown; "+
						"write one record for each task, or add --cut-off with the timeout's length or none",
					quote(f.name),
				)
			case marked == nil:
				marked = make([]bool, count)
			}
			all = len(f.values) != count
			if !all {
				marked[k] = true
			}
		}
		if !all {
			continue
		}
		if count > 1 && j.in.CutOff != Unbounded {
			j.in.note(
				"Where a record has several durations and does not show which one timed out, all of them count as cut off.",
			)
		}
		for k := range marked {
			marked[k] = true
		}
	}
	return marked, nil
}

func (j *fieldRecords) record(path string, n *node) error {
	r := j.reader
	for _, i := range j.touched {
		j.fields[i].values = j.fields[i].values[:0]
		j.cells[i] = nil
	}
	j.touched = j.touched[:0]
	j.flatten(append(j.path[:0], path...), n, j.take)
	if j.err != nil {
		return j.err
	}
	count := len(j.fields[r.value].values)
	elsewhere := path != "" && !strings.HasPrefix(j.columns.names[r.value]+".", path+".") // another of the wrapper's arrays
	marked, err := j.marked(max(count, 1), elsewhere)
	if err != nil {
		return j.in.errorf(n.line, "%w", err)
	} else if elsewhere {
		return nil
	}
	if slices.ContainsFunc([]int{r.end, r.by}, func(i int) bool {
		return count > 1 && i >= 0 && len(j.fields[i].values) != count && (len(j.fields[i].values) > 1 || i == r.end)
	}) {
		return j.in.reject(
			n.line,
			invalidf(
				"fields of unequal length",
				"the record's %d durations cannot be paired with their end times or groups; write one record for each task",
				count,
			),
		)
	}
	for k := range max(count, 1) {
		for _, i := range j.touched {
			values := j.fields[i].values
			switch {
			case len(values) == count:
				j.cells[i] = values[k]
			case len(values) == 1 && i != r.value && i != r.end:
				j.cells[i] = values[0]
			}
		}
		if count == 1 && r.isTotalRecord(n, j.cells) {
			j.in.skip(n.line, "a total of the records above")
			return nil
		}
		err := r.task(j.cells, n.line, marked != nil && marked[k])
		if err != nil {
			return err
		}
	}
	return nil
}
