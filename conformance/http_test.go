package conformance

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestHTTP(t *testing.T) {
	response, _ := newWeb(t, server(t, "FENCESIM_HTTP"), &http.Transport{}).do(http.MethodOptions, "/", nil)
	version(t, systems.Targets(), "http", response.Header.Get("Server"))
	t.Parallel()

	tags := func(kind string) string { return "contract: cas, target: {system: http, etag: " + kind + "}" }
	const a, b = 0, 1
	zombie := []op{
		{client: a, verb: read},
		{client: b, verb: read},
		{client: b, verb: write, value: 1},
		{client: a, verb: write, value: 2},
	}
	aba := []op{
		{client: a, verb: read},
		{client: b, verb: read}, {client: b, verb: write, value: 1},
		{client: b, verb: read}, {client: b, verb: write, value: 0},
		{client: a, verb: write, value: 2},
	}
	unique := rig{design: tags("unique"), open: openHTTP}
	content := rig{design: tags("content"), open: openHTTP}
	weak := rig{design: tags("weak"), open: openHTTP}
	t.Run("overlapping writes", func(t *testing.T) {
		t.Parallel()
		differsAsTheReportSays(t, design(t, unique.design))
	})
	unique.sequences(t, "unique tags")
	content.sequences(t, "content tags")
	weak.sequences(t, "weak tags")
	unique.story(t, "zombie", zombie, "refused: 412", "contract: cas, target: {system: http, checks: []}")
	unique.story(t, "a unique tag does not come back", aba, "refused: 412", tags("content"))
	content.story(t, "a content tag comes back", aba, "accepted", tags("unique"))
	weak.story(t, "a weak tag never matches", []op{{verb: read}, {verb: write, value: 1}}, "refused: 412", tags("unique"))
}

// dav is files on a server that accepts PUT.
type dav struct {
	web
	prefix string
	weak   bool
}

func openHTTP(t *testing.T, s *spec.Scenario) (locks, records) {
	kind := s.Targets[0].ETag
	d := &dav{
		newWeb(t, server(t, "FENCESIM_HTTP"), &http.Transport{}),
		fmt.Sprintf("/%s/%s-", kind, unique()),
		kind == spec.WeakETag,
	}
	for record := range keys {
		if response, _ := d.do(http.MethodPut, d.path(record), []byte("0")); response.StatusCode != http.StatusCreated {
			t.Fatalf("making a file: %s", response.Status)
		}
	}
	return nil, d
}

func (d *dav) path(record int) string { return d.prefix + strconv.Itoa(record) }

// read waits out the second after a write, in which httpd will not vouch for a tag made from the file's time.
func (d *dav) read(record int, _ uint64) (value int64, tag, refusal string) {
	eventually(d.t, "the tag is strong", func() bool {
		response, body := d.do(http.MethodGet, d.path(record), nil)
		value, tag = number(string(body)), response.Header.Get("ETag")
		return tag != "" && strings.HasPrefix(tag, "W/") == d.weak
	})
	return value, tag, ""
}

func (d *dav) write(record int, _ uint64, tag string, value int64) string {
	response, _ := d.do(http.MethodPut, d.path(record), strconv.AppendInt(nil, value, 10), "If-Match", tag)
	return either(response.StatusCode/100 == 2, "", response.Status)
}
