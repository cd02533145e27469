package parser

import (
	"errors"
	"io/fs"
	"os"
)

var errIrregular = errors.New("it is a named pipe, a device or a socket, not a regular file")

// ReadFile is os.ReadFile for source files. It opens nothing that could keep it
// waiting or have no end.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errIrregular}
	}
	return os.ReadFile(path)
}
