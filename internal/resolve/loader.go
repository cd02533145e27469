package resolve

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	goweak "weak"

	"unleak/internal/lower"
	"unleak/parser"
)

// Loader reads each file once, and finds the files that imports name.
type Loader struct {
	// ReadFile gives a file's bytes. It may be replaced before the first Load.
	ReadFile func(path string) ([]byte, error)
	// Unsaved, which may be set before the first Load, holds for a file that only ReadFile knows.
	Unsaved func(path string) bool
	// Observer may be set before the first Load.
	Observer Observer
	// Imports gathers which file was read for which.
	Imports *ImportGraph

	roots   []string
	files   sync.Map // path -> *file
	entries sync.Map // path -> Entry
	stems   sync.Map // question -> string
}

// question is a module's name, and the file that asks about it.
type question struct{ importer, name string }

// Observer is told, from any goroutine, all that a module's name and imports rest on.
type Observer interface {
	Probed(importer, path string, found Entry)
	Imported(importer, path string)
}

// NewLoader returns a Loader that also looks for absolute imports under roots.
func NewLoader(roots []string) *Loader {
	return &Loader{ReadFile: parser.ReadFile, Imports: newImportGraph(), roots: roots}
}

type file struct {
	sync.Mutex
	// A module that nothing imports is dropped once it has been checked.
	module   goweak.Pointer[lower.Module]
	imported *lower.Module
	err      error
}

// Load returns the facts of the file at an absolute path.
func (l *Loader) Load(path string) (*lower.Module, error) { return l.load(path, false) }

func (l *Loader) load(path string, imported bool) (*lower.Module, error) {
	slot, ok := l.files.Load(path)
	if !ok {
		slot, _ = l.files.LoadOrStore(path, &file{})
	}
	f := slot.(*file)
	f.Lock()
	defer f.Unlock()
	module := f.module.Value()
	if module == nil && f.err == nil {
		if module, f.err = l.read(path); f.err == nil {
			f.module = goweak.Make(module)
		}
	}
	if imported {
		f.imported = module
	}
	return module, f.err
}

func (l *Loader) read(path string) (*lower.Module, error) {
	data, err := l.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	top := l.packageParent(path)
	name := strings.TrimSuffix(strings.TrimPrefix(path[len(top):], string(filepath.Separator)), filepath.Ext(path))
	name = strings.TrimSuffix(strings.ReplaceAll(name, string(filepath.Separator), "."), ".__init__")
	return lower.Lower(path, name, parsed), nil
}

// Entry is what is at a path.
type Entry uint8

// The entries. Anything that cannot be imported is Absent.
const (
	Absent Entry = iota
	Regular
	Folder
)

// Probe returns what is at a path now. A link that leads nowhere and a path that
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

// stat is the only way to look at the disk, so that the Observer misses nothing.
func (l *Loader) stat(importer, path string) Entry {
	known, ok := l.entries.Load(path)
	if !ok {
		found := Probe(path)
		if found == Absent && l.Unsaved != nil && l.Unsaved(path) {
			found = Regular
		}
		known, _ = l.entries.LoadOrStore(path, found)
	}
	if l.Observer != nil {
		l.Observer.Probed(importer, path, known.(Entry))
	}
	return known.(Entry)
}

// loadImport returns the facts of a file that the one at importer imports.
func (l *Loader) loadImport(importer, path string) (*lower.Module, error) {
	module, err := l.load(path, true)
	l.Imports.add(importer, path, err)
	if l.Observer != nil {
		l.Observer.Imported(importer, path)
	}
	return module, err
}

// packageParent returns the nearest folder above a file that is not a package.
func (l *Loader) packageParent(path string) string {
	dir := filepath.Dir(path)
	for l.stat(path, filepath.Join(dir, "__init__.py")) == Regular && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return dir
}

// source returns the file that holds the module at stem, or "".
func (l *Loader) source(importer, stem string) string {
	// Star imports ask for many names below what is no folder. One probe answers them all.
	if l.stat(importer, filepath.Dir(stem)) != Folder {
		return ""
	}
	for _, path := range [...]string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
		if l.stat(importer, path) == Regular {
			return path
		}
	}
	return ""
}

// locate returns the stem of the module that an absolute import in the file
// at importer names, or "". A module with source wins over a bare folder,
// which is a namespace package.
func (l *Loader) locate(importer, name string) string {
	stem, ok := l.stems.Load(question{importer, name})
	if !ok {
		stem, _ = l.stems.LoadOrStore(question{importer, name}, l.search(importer, name))
	}
	return stem.(string)
}

func (l *Loader) search(importer, name string) string {
	top, _, _ := strings.Cut(name, ".")
	parent := l.packageParent(importer)
	roots := append([]string{parent}, l.roots...)
	// The importer may itself lie in a namespace package of that name.
	for dir := parent; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if filepath.Base(dir) == top {
			roots = append(roots, filepath.Dir(dir))
		}
	}
	relative, namespace := strings.ReplaceAll(name, ".", string(filepath.Separator)), ""
	for _, root := range roots {
		stem := filepath.Join(root, relative)
		if l.source(importer, stem) != "" {
			return stem
		}
		if namespace == "" && l.stat(importer, stem) == Folder {
			namespace = stem
		}
	}
	return namespace
}
