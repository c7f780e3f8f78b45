//go:build !windows

package histfile

import (
	"errors"
	"os"
)

// createTemporary opens a file that is gone once it is closed, even if the process is killed.
func createTemporary() (*os.File, error) {
	file, err := os.CreateTemp("", "simrun-check-")
	if err != nil {
		return nil, err
	}
	err = os.Remove(file.Name())
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
