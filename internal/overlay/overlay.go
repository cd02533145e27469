// Package overlay is the one way by which the analysis reaches files. It lays unsaved text over the
// disk, and remembers what it has seen, so that a run rests on one version of each path.
package overlay

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"unleak/parser"
)

// Unsaved returns the bytes of a file that are not, or not yet, on disk. It is called concurrently.
type Unsaved func(path string) (data []byte, ok bool)

// View is the files as one run sees them. It is safe for concurrent use. Its fields may be set before the first Read.
type View struct {
	// Unstamped says that no later run will ask about the versions.
	Unstamped bool
	// Pause is called before a file is read, and may hold that up.
	Pause func()
	// Open are unsaved files whose folders count as there, on disk or not.
	Open []string

	unsaved Unsaved

	mu       sync.Mutex
	entries  map[string]Entry
	versions map[string]Version
	torn     bool
}

// New returns a View with unsaved, which may be nil, over the disk.
func New(unsaved Unsaved) *View {
	if unsaved == nil {
		unsaved = func(string) ([]byte, bool) { return nil, false }
	}
	return &View{Pause: func() {}, unsaved: unsaved, entries: map[string]Entry{}, versions: map[string]Version{}}
}

// Entry is what is at a path.
type Entry uint8

// The entries. Anything that cannot be imported is Absent.
const (
	Absent Entry = iota + 1
	Regular
	Folder
)

// Probe returns what is at a path on disk. A link that leads nowhere and a path that
// may not be looked at count as files, so that reading them tells why they fail.
func Probe(path string) Entry {
	info, err := os.Lstat(path)
	link := err == nil && info.Mode()&os.ModeSymlink != 0
	if link {
		info, err = os.Stat(path)
	}
	switch {
	case err == nil && info.IsDir():
		return Folder
	case err == nil && info.Mode().IsRegular(), err != nil && link, os.IsPermission(err):
		return Regular
	}
	return Absent
}

// Probe returns what was at the path when the run first looked.
func (v *View) Probe(path string) Entry {
	if found, _ := v.Seen(path); found != 0 {
		return found
	}
	found := Regular
	if _, unsaved := v.unsaved(path); !unsaved {
		found = Probe(path)
	}
	if found == Absent && v.holdsOpen(path) {
		found = Folder
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.entries[path] == 0 {
		v.entries[path] = found
	}
	return v.entries[path]
}

func (v *View) holdsOpen(folder string) bool {
	return slices.ContainsFunc(v.Open, func(file string) bool {
		rest, within := strings.CutPrefix(file, folder)
		return within && strings.HasPrefix(rest, string(os.PathSeparator))
	})
}

// Version identifies a file's bytes, or the reason why it has none.
type Version struct {
	Sum uint64
	// Stamp, unless it is zero, vouches for Sum without a read.
	Stamp Stamp
}

// ErrChanged says that a file is no longer what the run has seen.
var ErrChanged = errors.New("it changed while it was being checked")

// Read returns a file's bytes and their sum.
func (v *View) Read(path string) (data []byte, sum uint64, err error) {
	return v.ReadInto(new(bytes.Buffer), path)
}

// ReadInto is Read, with the bytes of a file on disk in place of what a buffer holds.
func (v *View) ReadInto(buffer *bytes.Buffer, path string) (data []byte, sum uint64, err error) {
	v.Pause()
	var version Version
	// Stamped first, so that an edit during the read leaves the stamp out of date.
	if _, seen := v.Seen(path); seen.Sum == 0 && !v.Unstamped {
		version.Stamp = v.stamp(path)
	}
	data, unsaved := v.unsaved(path)
	if !unsaved {
		data, err = parser.ReadInto(buffer, path)
	}
	if version.Sum = xxhash.Sum64(data); err != nil {
		version = Version{Sum: xxhash.Sum64String(Cause(err).Error())}
	}
	if v.note(path, version) != version.Sum {
		return nil, version.Sum, ErrChanged
	}
	return data, version.Sum, err
}

// Cause returns an error without the path that it names.
func Cause(err error) error {
	if located := (*fs.PathError)(nil); errors.As(err, &located) {
		return located.Err
	}
	return err
}

// note returns the sum that the run has first seen for the path.
func (v *View) note(path string, version Version) uint64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	first, seen := v.versions[path]
	if !seen {
		v.versions[path], first = version, version
	}
	v.torn = v.torn || first.Sum != version.Sum
	return first.Sum
}

// Is reports whether the file has the bytes of a version. It reads them only if the stamp differs.
func (v *View) Is(path string, version Version) bool {
	if _, seen := v.Seen(path); seen.Sum != 0 {
		return seen.Sum == version.Sum
	}
	if version.Stamp != (Stamp{}) && v.stamp(path) == version.Stamp {
		return v.note(path, version) == version.Sum
	}
	_, sum, _ := v.Read(path) // An error has a sum too.
	return sum == version.Sum
}

// Seen returns what the run knows of a path. Each is zero if it has not looked.
func (v *View) Seen(path string) (Entry, Version) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.entries[path], v.versions[path]
}

// Torn reports whether the run has met two versions of one file.
func (v *View) Torn() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.torn
}
