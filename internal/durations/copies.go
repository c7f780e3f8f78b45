package durations

import (
	"crypto/sha256"
	"io"
	"os"

	"github.com/fencesim/fencesim/internal/textfile"
)

type digest [sha256.Size]byte

// originals finds the files whose text is that of an earlier one. Only those that start alike are read in full.
type originals struct {
	limit  int64
	byHead map[digest][]string
	whole  map[string]digest
}

func newOriginals(l limits) *originals {
	return &originals{limit: l.bytes, byHead: map[digest][]string{}, whole: map[string]digest{}}
}

// of returns the earlier file of which path is a copy, or "".
func (o *originals) of(path string) string {
	head, ok := digestOf(path, headSize)
	if !ok {
		return ""
	}
	for _, earlier := range o.byHead[head] {
		if o.wholeDigest(earlier) == o.wholeDigest(path) && o.wholeDigest(path) != (digest{}) {
			return earlier
		}
	}
	o.byHead[head] = append(o.byHead[head], path)
	return ""
}

func (o *originals) wholeDigest(path string) digest {
	sum, known := o.whole[path]
	if !known {
		sum, _ = digestOf(path, o.limit)
		o.whole[path] = sum
	}
	return sum
}

// digestOf passes over a pipe, which can be read only once, and leaves it to the reader to report any error.
func digestOf(path string, limit int64) (digest, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return digest{}, false
	}
	f, err := os.Open(path)
	if err != nil {
		return digest{}, false
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(textfile.NewReader(f), limit))
	if err != nil {
		return digest{}, false
	}
	return digest(hash.Sum(nil)), true
}
