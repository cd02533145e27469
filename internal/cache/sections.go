package cache

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"unleak/internal/overlay"
)

const headerSize = 8

// header has a section's length, and a checksum that covers the file's name too, so that it is of no use under another key.
func header(file string, pieces ...[]byte) []byte {
	length, sum := 0, crc32.ChecksumIEEE([]byte(filepath.Base(file)))
	for _, piece := range pieces {
		length, sum = length+len(piece), crc32.Update(sum, crc32.IEEETable, piece)
	}
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(length)), sum)
}

// writeSection leaves any error for Flush to give.
func writeSection(out *bufio.Writer, file string, pieces ...[]byte) {
	_, _ = out.Write(header(file, pieces...))
	for _, piece := range pieces {
		_, _ = out.Write(piece)
	}
}

// readSections returns the first sections of the file, or nil if any is missing or damaged.
func readSections(file string, count int) (sections [][]byte) {
	if overlay.Probe(file) != overlay.Regular {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	for range count {
		stored := make([]byte, headerSize)
		if _, err := io.ReadFull(f, stored); err != nil || binary.BigEndian.Uint32(stored) > maxBytes {
			return nil
		}
		section := make([]byte, binary.BigEndian.Uint32(stored))
		if _, err := io.ReadFull(f, section); err != nil || !bytes.Equal(stored, header(file, section)) {
			return nil
		}
		sections = append(sections, section)
	}
	return sections
}
