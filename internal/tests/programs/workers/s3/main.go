// The counter on the AWS SDK, as one object. It has no lock.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"example.com/workers/counter"
)

var bucket, key = "counters", "counter/7"

type store struct {
	*s3.Client
	tag *string
}

func main() {
	settings, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	counter.Main(&store{Client: s3.NewFromConfig(settings)})
}

func (s *store) Lock(context.Context) (int64, func(), error) { return 0, nil, errors.ErrUnsupported }

func (s *store) Read(ctx context.Context, _ string, _ int64) (seen counter.Seen, err error) {
	object, err := s.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	if _, absent := errors.AsType[*types.NoSuchKey](err); absent {
		s.tag = nil
		return seen, nil
	}
	if err != nil {
		return seen, err
	}
	s.tag = object.ETag
	_, err = fmt.Fscan(object.Body, &seen.Value)
	return seen, errors.Join(err, object.Body.Close())
}

func (s *store) Write(ctx context.Context, check string, seen counter.Seen) error {
	put := &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(fmt.Sprint(seen.Value + 1))}
	if check == "version" {
		put.IfMatch = s.tag
	}
	if check == "version" && s.tag == nil {
		put.IfNoneMatch = new("*")
	}
	_, err := s.PutObject(ctx, put)
	return err
}
