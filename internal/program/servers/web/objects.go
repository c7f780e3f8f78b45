package web

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// objectStore is the part of S3 that has whole objects and conditional requests. Every bucket exists.
type objectStore struct {
	listener
	objects map[location]*object
}

type location struct{ bucket, key string }

type object struct {
	body []byte
	// header has its ETag, its type and the user's metadata.
	header http.Header
}

func (o *object) tag() string {
	if o == nil {
		return ""
	}
	return o.header.Get("ETag")
}

// StartObjectStore starts an object store.
func StartObjectStore(_ context.Context, config servers.Config) (servers.Server, error) {
	s := &objectStore{}
	return s, s.start(config, s)
}

func (s *objectStore) Reset(run servers.Run) error {
	s.reset(run)
	s.objects = map[location]*object{}
	return nil
}

// locate finds the bucket in the host's name, or else at the start of the path.
func (s *objectStore) locate(r *request) (at location) {
	host, _, _ := strings.Cut(r.Host, ":")
	path := strings.TrimPrefix(r.URL.Path, "/")
	for _, name := range append([]string{s.config.Name}, s.config.Hosts...) {
		if bucket, ok := strings.CutSuffix(host, "."+name); ok {
			return location{bucket, path}
		}
	}
	at.bucket, at.key, _ = strings.Cut(path, "/")
	return at
}

func (s *objectStore) operation(r *request) (string, error) {
	at := s.locate(r)
	options := r.URL.Query()
	delete(options, "x-id")
	isPlain := len(options) == 0 && r.Header.Get("Range") == "" && r.Header.Get("X-Amz-Copy-Source") == ""
	_, isRecord := servers.Find(s.config.Records, at.key)
	switch {
	case at.key == "" && options.Has("list-type") && !options.Has("delimiter"):
		return "LIST", nil
	case !isPlain || !slices.Contains([]string{"GET", "HEAD", "PUT", "DELETE"}, r.Method):
		return "", &servers.Unsupported{
			What:   fmt.Sprintf("the object store cannot serve %s %.100q", r.Method, r.URL),
			WayOut: "it has only GetObject, HeadObject, PutObject and DeleteObject of whole objects, and ListObjectsV2",
		}
	case isRecord:
		return r.Method + " " + at.key, nil
	}
	return r.Method, nil
}

func (s *objectStore) serve(r *request) error {
	at := s.locate(r)
	record, isRecord := servers.Find(s.config.Records, at.key)
	access := servers.Access{Request: r.sent, Record: record, Statement: r.sent.Operation}
	var seen servers.Observation
	var err error
	switch {
	case r.sent.Operation == "LIST":
		return s.list(r, at.bucket)
	case at.key == "":
		r.reply(http.StatusOK, nil, nil)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		seen = s.get(r, at, access)
	default:
		seen, err = s.change(r, at, access)
	}
	if isRecord && seen != nil {
		s.run.Observe(seen)
	}
	return err
}

// matches reports whether the value of a conditional header fits an object.
func matches(condition string, o *object) bool {
	return o != nil && (condition == "*" || strings.Trim(condition, `"`) == strings.Trim(o.tag(), `"`))
}

// get does not count a HEAD as a read, since it shows no content.
func (s *objectStore) get(r *request, at location, access servers.Access) servers.Observation {
	o := s.objects[at]
	switch wanted := r.Header.Get("If-Match"); {
	case o == nil:
		fail(r, http.StatusNotFound, "NoSuchKey")
	case wanted != "" && !matches(wanted, o):
		fail(r, http.StatusPreconditionFailed, "PreconditionFailed")
		return nil
	case matches(r.Header.Get("If-None-Match"), o):
		r.reply(http.StatusNotModified, o.header, nil)
	default:
		r.reply(http.StatusOK, o.header, o.body)
	}
	if r.Method == http.MethodHead && o != nil {
		return nil
	}
	return servers.Read{Access: access}
}

// change is a PUT or a DELETE.
func (s *objectStore) change(r *request, at location, access servers.Access) (servers.Observation, error) {
	old := s.objects[at]
	switch wanted := r.Header.Get("If-Match"); {
	case wanted != "" && old == nil:
		fail(r, http.StatusNotFound, "NoSuchKey")
		return servers.Refused{Access: access}, nil
	case wanted != "" && !matches(wanted, old), matches(r.Header.Get("If-None-Match"), old):
		fail(r, http.StatusPreconditionFailed, "PreconditionFailed")
		return servers.Refused{Access: access}, nil
	case r.Method == http.MethodDelete:
		delete(s.objects, at)
		r.reply(http.StatusNoContent, nil, nil)
	default:
		o, err := newObject(r)
		if err != nil {
			return nil, err
		}
		s.objects[at] = o
		r.reply(http.StatusOK, http.Header{"Etag": {o.tag()}}, nil)
	}
	write := servers.Write{Access: access, Fields: []string{servers.Whole}, Unchanged: old.tag() == s.objects[at].tag()}
	if old != nil {
		write.Replaces = write.Fields
	}
	return write, nil
}

func newObject(r *request) (o *object, err error) {
	o = &object{body: r.body, header: http.Header{}}
	if strings.Contains(r.Header.Get("Content-Encoding"), "aws-chunked") {
		o.body, err = io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(r.body)))
	}
	for name, values := range r.Header {
		if name == "Content-Type" || strings.HasPrefix(name, "X-Amz-Meta-") {
			o.header[name] = values
		}
	}
	o.header.Set("ETag", fmt.Sprintf(`"%x"`, md5.Sum(o.body)))
	o.header.Set("Last-Modified", servers.Epoch.Add(r.conn.listener.now).Format(http.TimeFormat))
	return o, err
}

func fail(r *request, status int, code string) {
	r.reply(status, http.Header{"Content-Type": {"application/xml"}}, []byte("<Error><Code>"+code+"</Code></Error>"))
}

func (s *objectStore) list(r *request, bucket string) error {
	type entry struct {
		Key, ETag string
		Size      int
	}
	var listing struct {
		XMLName  xml.Name `xml:"ListBucketResult"`
		KeyCount int
		Contents []entry
	}
	for at, o := range s.objects {
		if at.bucket == bucket && strings.HasPrefix(at.key, r.URL.Query().Get("prefix")) {
			listing.Contents = append(listing.Contents, entry{at.key, o.tag(), len(o.body)})
		}
	}
	slices.SortFunc(listing.Contents, func(a, b entry) int { return strings.Compare(a.Key, b.Key) })
	listing.KeyCount = len(listing.Contents)
	body, err := xml.Marshal(listing)
	r.reply(http.StatusOK, http.Header{"Content-Type": {"application/xml"}}, body)
	return err
}

// Query returns the object at BUCKET/KEY, or "" if there is none.
func (s *objectStore) Query(query string) (string, error) {
	bucket, key, ok := strings.Cut(query, "/")
	if !ok {
		return "", errors.New("give BUCKET/KEY")
	}
	if o := s.objects[location{bucket, key}]; o != nil {
		return string(o.body), nil
	}
	return "", nil
}
