package durations

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"
)

func isJMeter(in *input) bool {
	l := in.layout()
	return l.has("timestamp", "elapsed") && l.index("responsecode", "threadname", "allthreads") >= 0 ||
		isHeaderlessJMeter(l)
}

// jmeterColumns start every row that JMeter writes with its default settings.
var jmeterColumns = []string{
	"timeStamp",
	"elapsed",
	"label",
	"responseCode",
	"responseMessage",
	"threadName",
	"dataType",
	"success",
}

func isHeaderlessJMeter(l *layout) bool {
	return l.header == nil && len(l.rows) > 0 && !slices.ContainsFunc(l.rows, func(r row) bool {
		c := r.cells
		return len(c) < len(jmeterColumns) || len(c[0]) != len("1700000000000") || !isNumber([]byte(c[0])) ||
			!slices.Contains([]string{"text", "bin", ""}, c[6]) || c[7] != "true" && c[7] != "false"
	})
}

// readJMeter reads a results file in CSV.
func readJMeter(in *input) error {
	if l := in.layout(); l.header == nil {
		l.header = append(slices.Clone(jmeterColumns), make([]string, l.width-len(jmeterColumns))...)
	}
	return readTable(in, jmeterDialect(in, in.layout().header, in.layout().rows))
}

// jmeterDialect reads tasks, unless the user has named a column: that is read from every row as it stands.
func jmeterDialect(in *input, header []string, head []row) dialect {
	d := dialect{column: "elapsed", whole: true, unit: func(name string) time.Duration {
		switch key(name) {
		case "elapsed", "latency", "connect", "idletime":
			return time.Millisecond
		}
		return 0
	}}
	if in.column == "" {
		d.screen = newTransactions(in, header, head).screen
	} else {
		in.note("A column that is named is read from every row, transactions and their steps alike, and without " +
			`IdleTime. To read tasks, name none, or filter with --select '{label="NAME"}'.`)
	}
	return d
}

func isXML(in *input) bool {
	head := bytes.TrimSpace(in.head)
	return len(head) > 1 && head[0] == '<' &&
		(head[1] == '?' || head[1] == '!' || head[1]|0x20 >= 'a' && head[1]|0x20 <= 'z') &&
		!bytes.HasPrefix(head, []byte("<NA>"))
}

// jmeterAttributes pairs the attributes of the XML form with the columns of the CSV form.
var jmeterAttributes = [][2]string{{"t", "elapsed"}, {"lt", "Latency"}, {"ct", "Connect"}, {"lb", "label"},
	{"rc", "responseCode"}, {"rm", "responseMessage"}, {"tn", "threadName"}, {"s", "success"}, {"it", "IdleTime"},
	{"ts", "timeStamp"}}

var jmeterStamp = regexp.MustCompile(` ts="(\d+)"`)

// readJMeterXML reads a results file in XML. A sample's parts are left out, since it spans them.
func readJMeterXML(in *input) error {
	if !bytes.Contains(in.head, []byte("<testResults")) {
		return errors.New("this is XML or HTML, but not JMeter's results; export CSV or JSON")
	}
	c := &columns{noun: "column", values: make([][]string, len(jmeterAttributes))}
	for _, a := range jmeterAttributes {
		c.names = append(c.names, a[1])
	}
	stamp := jmeterStamp.FindSubmatch(in.head)
	if stamp != nil {
		c.observe(slices.Index(c.names, "timeStamp"), stamp[1])
	}
	// What counts as a step here is a sample beside a transaction, not inside it.
	var head []row
	if bytes.Contains(in.head, []byte(transactionMessage)) {
		head = []row{{cells: slices.Repeat([]string{transactionMessage}, len(c.names))}}
	}
	r, err := newRecordReader(in, c, jmeterDialect(in, c.names, head))
	if err != nil {
		return err
	}
	// A sample is held until it ends, since one of its parts may have timed out.
	var sample [][]byte
	var sampleLine int
	var timedOut bool
	budget := &io.LimitedReader{R: in.text}
	decoder := xml.NewDecoder(budget)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for depth := 0; ; {
		budget.N = int64(in.limits.record)
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		switch {
		case budget.N <= 0:
			return in.errorf(
				line,
				"one element is longer than %s; save the results without response data",
				size(in.limits.record),
			)
		case errors.Is(err, io.EOF):
			return r.confirm()
		case err != nil:
			return fmt.Errorf("%w; the file may be truncated", err)
		}
		switch element := token.(type) {
		case xml.EndElement:
			depth--
			if depth == 1 && sample != nil {
				err = r.task(sample, sampleLine, timedOut)
				sample = nil
			}
		case xml.StartElement:
			depth++
			switch {
			case depth > in.limits.depth:
				return in.errorf(line, "elements are nested more than %d deep", in.limits.depth)
			case element.Name.Local != "httpSample" && element.Name.Local != "sample":
			case depth > 2:
				in.skip(line, "part of another sample")
				timedOut = timedOut || r.showsTimeout(jmeterCells(element))
			default:
				sample = jmeterCells(element)
				sampleLine = line
				timedOut = r.showsTimeout(sample)
			}
		}
		if err != nil {
			return err
		}
	}
}

func jmeterCells(element xml.StartElement) [][]byte {
	cells := make([][]byte, len(jmeterAttributes))
	for _, attribute := range element.Attr {
		for i, a := range jmeterAttributes {
			if a[0] == attribute.Name.Local {
				cells[i] = []byte(attribute.Value)
			}
		}
	}
	return cells
}
