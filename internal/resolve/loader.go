package resolve

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	goweak "weak"

	"unleak/internal/ir"
	"unleak/internal/lower"
	"unleak/internal/outline"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/parser"
)

// Loader lowers each file once, and finds the files that imports name. Its fields may be set before the first Load.
type Loader struct {
	View *overlay.View
	// Python returns the Python in a file's bytes.
	Python func(path string, data []byte) ([]byte, error)
	// Marks is asked about each file's text.
	Marks func(text string) bool
	// Traces has each answer say what it has read. Without it an answer names only the files that could not be read.
	Traces bool

	roots   []string
	count   atomic.Int32
	modules ir.PerModule[file]
	finder

	mu    sync.Mutex
	files map[string]*file
	// instructions counts those of the files, and idle are the checked ones that nothing had imported, oldest first.
	instructions int
	idle         []*file
	// roomFor is the number of instructions above which idle files go. One that is imported after that is read again.
	roomFor int
}

// NewLoader returns a Loader for the disk that also looks for absolute imports under roots.
func NewLoader(roots []string) *Loader {
	return &Loader{
		View: overlay.New(nil), roots: roots, files: map[string]*file{}, roomFor: 1 << 20,
		Python: func(_ string, data []byte) ([]byte, error) { return data, nil },
		Marks:  func(string) bool { return false },
	}
}

type file struct {
	once   sync.Once
	module *ir.Module
	err    error
	marked bool
	sum    uint64
	// checks counts those in progress, and kept is set once anything else has wanted the file. They are under the Loader's lock.
	checks int
	kept   bool
	// top is the nearest folder above the file that is no package, and placed what was probed to find that.
	top    string
	placed *query.Reads

	// These are set if the Loader Traces. parts has the input of each of the outline's, and whole that of the text.
	outline *outline.Outline
	parts   []*query.Reads
	whole   *query.Reads

	mu   sync.Mutex
	text goweak.Pointer[parser.File]
}

// Loaded is a file's IR, with what its check needs besides.
type Loaded struct {
	*ir.Module
	// Tree is nil if the file was parsed earlier, for an import.
	Tree *parser.File
	// Marked is what the Loader's Marks said of the text.
	Marked bool
	// Sum is that of the file's bytes, even if they do not parse.
	Sum uint64
}

// Load returns the IR of the file at an absolute path. It stays at least until Unload is called as often.
func (l *Loader) Load(path string) (loaded Loaded, err error) {
	f, tree := l.load(path, func(f *file) { f.checks++ })
	return Loaded{f.module, tree, f.marked, f.sum}, f.err
}

func (l *Loader) load(path string, want func(*file)) (f *file, tree *parser.File) {
	l.mu.Lock()
	if f = l.files[path]; f == nil {
		f = &file{}
		l.files[path] = f
	}
	want(f)
	l.mu.Unlock()
	f.once.Do(func() {
		f.err = errInterrupted
		tree, f.err = l.read(path, f)
	})
	return f, tree
}

// Unload ends a check of a module. It returns the modules that are no longer kept, of which later stages should forget all.
func (l *Loader) Unload(m *ir.Module) (gone []*ir.Module) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := l.fileOf(m)
	f.checks--
	for l.idle = append(l.idle, f); l.instructions > l.roomFor && len(l.idle) > 0; l.idle = l.idle[1:] {
		if oldest := l.idle[0]; !oldest.kept && oldest.checks == 0 && l.files[oldest.module.Path] == oldest {
			delete(l.files, oldest.module.Path)
			l.modules.Forget(oldest.module)
			l.instructions, gone = l.instructions-len(oldest.module.Code), append(gone, oldest.module)
		}
		l.idle[0] = nil
	}
	return gone
}

// imported loads a file for good, without its tree.
func (l *Loader) imported(path string) *file {
	f, tree := l.load(path, func(f *file) { f.kept = true })
	if tree != nil {
		tree.Release()
	}
	return f
}

var errInterrupted = errors.New("internal error while it was read")

func (l *Loader) source(path string) (data []byte, sum uint64, err error) {
	if data, sum, err = l.View.Read(path); err == nil {
		data, err = l.Python(path, data)
	}
	return data, sum, err
}

func (l *Loader) read(path string, f *file) (*parser.File, error) {
	data, sum, err := l.source(path)
	if f.sum = sum; err != nil {
		return nil, err
	}
	tree, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	f.top, f.placed = l.packageParent(filepath.Dir(path))
	name := strings.TrimSuffix(strings.TrimPrefix(path[len(f.top):], string(filepath.Separator)), filepath.Ext(path))
	name = strings.TrimSuffix(strings.ReplaceAll(name, string(filepath.Separator), "."), ".__init__")
	f.module, f.marked = lower.Lower(path, name, tree), l.Marks(tree.Source)
	f.module.ID = l.count.Add(1) - 1
	f.module.Text = func() *parser.File {
		f.mu.Lock()
		defer f.mu.Unlock()
		text := f.text.Value()
		if text == nil {
			text = l.again(path, parser.Decode)
			f.text = goweak.Make(text)
		}
		return text
	}
	if l.Traces {
		f.outline, f.whole = outline.Of(f.module), query.Read(query.Input{Path: path, Name: query.Text, Digest: sum}, f.placed)
		f.parts = make([]*query.Reads, len(f.outline.Parts))
		for i, part := range f.outline.Parts {
			f.parts[i] = f.input(part)
		}
	}
	l.modules.Of(f.module, func(*ir.Module) *file { return f })
	l.mu.Lock()
	defer l.mu.Unlock()
	l.instructions += len(f.module.Code)
	return tree, nil
}

func (f *file) input(part outline.Part) *query.Reads {
	return query.Read(query.Input{Path: f.module.Path, Name: part.Name, Digest: part.Digest}, f.placed)
}

func (l *Loader) fileOf(m *ir.Module) *file { return l.modules.Of(m, nil) }

// Parse returns a new tree of a module that the Loader has given.
func (l *Loader) Parse(m *ir.Module) *parser.File { return l.again(m.Path, parser.Parse) }

// again panics with an *fs.PathError if the file is no longer what it was.
func (l *Loader) again(path string, read func([]byte) (*parser.File, error)) *parser.File {
	data, _, err := l.source(path)
	if err != nil {
		panic(&fs.PathError{Op: "read", Path: path, Err: overlay.ErrChanged})
	}
	text, _ := read(data) // These bytes have been read before.
	return text
}

// Digest returns that of a part of the file's outline. A file that cannot be parsed has its sum for each.
func (l *Loader) Digest(path string, name uint64) uint64 {
	f := l.imported(path)
	if f.err != nil {
		return f.sum
	}
	return f.outline.Find(name).Digest
}
