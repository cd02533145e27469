package apply

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"unleak/internal/finding"
	"unleak/parser"
)

// MaxPasses stops fixes that keep calling for further ones.
const MaxPasses = 100

// ErrEndless says that they did.
var ErrEndless = fmt.Errorf("the fixes had not come to an end after %d passes", MaxPasses)

var errChanged = errors.New("the file changed after it was analysed")

// Change is a file with its fixes made.
type Change struct {
	// Path is absolute and leads through no symbolic link.
	Path          string
	Before, After []byte
	Fixes         int
	// New is set for a module that the fixes of other files import, and that was not there.
	New bool

	passes int
}

// Workspace lays edited files over those on disk. Its zero value is ready. Only
// Unsaved may be called concurrently.
type Workspace struct {
	// All are by resolved path, so a file with several names is fixed once.
	changes map[string]*Change
	failed  map[string]error
	created map[string][]byte
}

func (w *Workspace) prepare() {
	if w.changes == nil {
		w.changes, w.failed, w.created = map[string]*Change{}, map[string]error{}, map[string][]byte{}
	}
}

// Unsaved returns a file with the edits made so far, if it has any or they have created it.
func (w *Workspace) Unsaved(path string) (data []byte, ok bool) {
	if len(w.changes) > 0 {
		if change := w.changes[resolved(path)]; change != nil {
			return change.After, true
		}
	}
	if len(w.created) > 0 {
		data = w.created[placed(path)]
	}
	return data, data != nil
}

// resolved leaves a path that leads nowhere for reading it to report.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Pass makes each finding's first fix of at least the given level, unless it
// collides with an earlier one. It returns the paths whose findings are now stale.
func (w *Workspace) Pass(findings []finding.Finding, least finding.Level) (stale []string) {
	w.prepare()
	fixes, digests := map[string][]finding.Suggestion{}, map[string][sha256.Size]byte{}
	for _, f := range findings {
		if fix, ok := f.Fix(least); ok {
			path := f.Location.Path
			fixes[path], digests[path] = append(fixes[path], w.choose(fix)), f.Digest
		}
	}
	edited := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(fixes)) {
		target := resolved(path)
		if edited[target] || w.failed[target] != nil {
			continue
		}
		edited[target] = true
		stale = append(stale, path)
		if err := w.edit(target, digests[path], fixes[path]); err != nil {
			w.abandon(target, err)
		}
	}
	return stale
}

func (w *Workspace) edit(path string, analysed [sha256.Size]byte, fixes []finding.Suggestion) error {
	change := w.changes[path]
	if change == nil {
		data, err := parser.ReadFile(path)
		if err != nil {
			return err
		}
		change = &Change{Path: path, Before: data, After: data}
		w.changes[path] = change
	}
	if sha256.Sum256(change.After) != analysed {
		return errChanged
	}
	if change.passes++; change.passes > MaxPasses {
		return ErrEndless
	}
	edits, taken := compatible(fixes)
	after, err := rewrite(change.After, edits)
	change.After, change.Fixes = after, change.Fixes+taken
	return err
}

// abandon takes back all of a file's edits.
func (w *Workspace) abandon(path string, cause error) {
	delete(w.changes, path)
	w.failed[path] = unnamed(cause)
}

// unnamed returns the cause without the path that a report gives anyway.
func unnamed(cause error) error {
	if named := (*fs.PathError)(nil); errors.As(cause, &named) {
		return named.Err
	}
	return cause
}

// Changes returns the edited and the new files, by path.
func (w *Workspace) Changes() []Change {
	changes := w.additions()
	for _, change := range w.changes {
		changes = append(changes, *change)
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Failures says, for each file that keeps its old bytes in spite of a fix, why.
func (w *Workspace) Failures() map[string]error { return w.failed }

// Save writes the changes to disk and reports whether all were written. One that
// was not becomes a failure.
func (w *Workspace) Save() (complete bool) {
	failures, written := len(w.failed), w.create()
	for path, change := range w.changes {
		if err := change.save(); err != nil {
			w.abandon(path, err)
		}
	}
	for _, path := range written {
		if len(w.importers(path)) == 0 {
			_ = os.Remove(path) // If it stays, nothing imports it.
		}
	}
	return len(w.failed) == failures
}

func (c Change) save() error {
	// Opened for writing too, since a rename would replace a read-only file.
	file, err := os.OpenFile(c.Path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	current, err := io.ReadAll(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if !bytes.Equal(current, c.Before) {
		return errChanged
	}
	return atomic.WriteFile(c.Path, bytes.NewReader(c.After))
}
