package cache

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"unleak/internal/analysis"
	"unleak/internal/overlay"
)

// FolderName is what the cache's folder is called in a project.
const FolderName = ".unleak_cache"

const (
	maxAge   = 30 * 24 * time.Hour
	maxBytes = 256 << 20
	// maxDraftAge is when a draft is taken for that of a run that was killed.
	maxDraftAge = time.Hour
)

// ownName matches what Prune may delete: a project's file, or with a suffix its draft.
var ownName = regexp.MustCompile(`^[0-9a-f]{32}\.unleak\d*$`)

// program identifies this build. It is asked once, since a new one may be installed during --watch.
var program = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), overlay.Stat(path)), nil
})

// Locate returns the file in folder for this build's findings under the project's settings.
func Locate(folder string, project *analysis.Project) (string, error) {
	build, err := program()
	if err != nil {
		return "", err
	}
	settings, err := json.Marshal(project)
	if err != nil {
		return "", err
	}
	// JSON gives all bytes that are not UTF-8 one spelling, and a path may have them.
	key := sha256.Sum256(fmt.Appendf(settings, "%q %q", build, project.Roots))
	return filepath.Join(folder, fmt.Sprintf("%x.unleak", key[:16])), nil
}

// replace renames a draft into place. It need not wait for the disk: the checksum
// shows a file that a crash has cut short.
func replace(file string, write func(*bufio.Writer)) error {
	folder := filepath.Dir(file)
	if err := prepare(folder); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, filepath.Base(file))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	out := bufio.NewWriterSize(draft, 1<<18)
	write(out)
	if err := errors.Join(out.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}

// prepare makes the folder, and hides it from git unless it holds the user's files too.
func prepare(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(ignore); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".gitignore" && !ownName.MatchString(e.Name()) }) {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// Prune deletes the folder's old files, and the oldest of the rest while it is too large.
func Prune(folder string) {
	entries, _ := os.ReadDir(folder) // What cannot be listed or deleted cannot have been written.
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownName.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range files {
		age, isDraft := time.Since(info.ModTime()), filepath.Ext(info.Name()) != ".unleak"
		if age > maxAge || isDraft && age > maxDraftAge || total+info.Size() > maxBytes {
			_ = os.Remove(filepath.Join(folder, info.Name()))
		} else {
			total += info.Size()
		}
	}
}
