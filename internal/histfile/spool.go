package histfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolBuffer is how many bytes a spool holds in memory.
const spoolBuffer = 16 << 20

// spool is a list of records that moves to a temporary file as it grows.
type spool struct {
	// The records are the first written bytes of file, and then those in pending.
	file    *os.File
	written int64
	pending []byte
}

func (s *spool) add(record []byte) error {
	s.pending = binary.AppendUvarint(s.pending, uint64(len(record)))
	s.pending = append(s.pending, record...)
	if len(s.pending) < spoolBuffer {
		return nil
	}
	err := s.flush()
	if err != nil {
		return fmt.Errorf("a long history needs a temporary file: %w; set TMPDIR to a folder that has room", err)
	}
	return nil
}

func (s *spool) flush() error {
	if s.file == nil {
		file, err := createTemporary()
		if err != nil {
			return err
		}
		s.file = file
	}
	n, err := s.file.Write(s.pending)
	s.written += int64(n)
	s.pending = s.pending[:0]
	return err
}

// each visits the wanted records, which are numbered from 0. A record is valid only during its visit.
func (s *spool) each(wanted func(n int) bool, visit func(n int, record []byte) error) error {
	var source io.Reader = bytes.NewReader(s.pending)
	if s.file != nil {
		source = io.MultiReader(io.NewSectionReader(s.file, 0, s.written), source)
	}
	records := bufio.NewReaderSize(source, 64<<10)
	var record []byte
	for n := 0; ; n++ {
		size, err := binary.ReadUvarint(records)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case wanted(n):
			record = append(record[:0], make([]byte, size)...)
			_, err = io.ReadFull(records, record)
			if err == nil {
				err = visit(n, record)
			}
		default:
			_, err = records.Discard(int(size))
		}
		if err != nil {
			return err
		}
	}
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
