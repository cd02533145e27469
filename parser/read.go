package parser

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

var errIrregular = errors.New("it is a named pipe, a device or a socket, not a regular file")

// maxReadSize is above MaxFileSize, since most of a notebook may be its outputs.
const maxReadSize = 8 * MaxFileSize

// ReadFile is os.ReadFile for source files. It opens nothing that could keep it
// waiting or have no end.
func ReadFile(path string) ([]byte, error) { return ReadInto(new(bytes.Buffer), path) }

// ReadInto is ReadFile, with the bytes in place of what a buffer holds.
func ReadInto(buffer *bytes.Buffer, path string) ([]byte, error) {
	buffer.Reset()
	switch info, err := os.Stat(path); {
	case err != nil || info.IsDir():
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: path, Err: errIrregular}
	case info.Size() > maxReadSize:
		return nil, errTooLarge
	default:
		buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, err = buffer.ReadFrom(file)
	return buffer.Bytes(), err
}
