package histfile

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createTemporary opens a file that is gone once it is closed, even if the process is killed.
func createTemporary() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "simrun-check-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
