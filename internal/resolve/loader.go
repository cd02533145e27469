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

	roots   []string
	files   sync.Map // path -> *file
	entries sync.Map // path -> entry
}

// NewLoader returns a Loader that also looks for absolute imports under roots.
func NewLoader(roots []string) *Loader { return &Loader{ReadFile: os.ReadFile, roots: roots} }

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
	top := l.packageParent(filepath.Dir(path))
	name := strings.TrimSuffix(strings.TrimPrefix(path[len(top):], string(filepath.Separator)), filepath.Ext(path))
	name = strings.TrimSuffix(strings.ReplaceAll(name, string(filepath.Separator), "."), ".__init__")
	return lower.Lower(path, name, parsed), nil
}

type entry uint8

const (
	absent entry = iota
	regular
	folder
)

func (l *Loader) stat(path string) entry {
	if known, ok := l.entries.Load(path); ok {
		return known.(entry)
	}
	found := absent
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		found = folder
	} else if err == nil && info.Mode().IsRegular() {
		found = regular
	}
	l.entries.Store(path, found)
	return found
}

// packageParent returns the nearest folder, from dir upwards, that is not a package.
func (l *Loader) packageParent(dir string) string {
	for l.stat(filepath.Join(dir, "__init__.py")) == regular && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return dir
}

// source returns the file that holds the module at stem, or "".
func (l *Loader) source(stem string) string {
	for _, path := range [...]string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
		if l.stat(path) == regular {
			return path
		}
	}
	return ""
}

// locate returns the stem of the module that an absolute import in the file
// at importer names, or "". A module with source wins over a bare folder,
// which is a namespace package.
func (l *Loader) locate(importer, name string) string {
	top, _, _ := strings.Cut(name, ".")
	parent := l.packageParent(filepath.Dir(importer))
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
		if l.source(stem) != "" {
			return stem
		}
		if namespace == "" && l.stat(stem) == folder {
			namespace = stem
		}
	}
	return namespace
}
