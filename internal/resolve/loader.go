package resolve

import (
	"bytes"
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
	// Python returns the Python in a file's bytes, which it must not keep.
	Python func(path string, data []byte) ([]byte, error)
	// Marks is asked about each file's text.
	Marks func(text string) bool
	// Traces has each answer say what it has read. Without it an answer names only the files that could not be read.
	Traces bool
	// Shelf, unless it is nil, has the modules of earlier Loaders and gets those of this one.
	Shelf *Shelf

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
	once sync.Once
	lowered
	err error
	sum uint64
	// checks counts those in progress, and kept is set once anything else has wanted the file. They are under the Loader's lock.
	checks int
	kept   bool
	// top is the nearest folder above the file that is no package, and placed what was probed to find that.
	top    string
	placed *query.Reads

	// These are set if the Loader Traces. parts has the input of each of the outline's once it is read, and whole that of the text.
	parts []atomic.Pointer[query.Reads]
	whole *query.Reads
	// named has the inputs that were asked for by name, which the outline may lack.
	named table[uint64, *query.Reads]

	mu   sync.Mutex
	text goweak.Pointer[parser.File]
}

// Loaded is a file's IR, with what its check needs besides.
type Loaded struct {
	*ir.Module
	// Tree is nil if the file was parsed earlier, for an import or by another Loader.
	Tree *parser.File
	// Marked is what the Loader's Marks said of the text.
	Marked bool
	// Sum is that of the file's bytes, even if they do not parse.
	Sum uint64

	buffer *bytes.Buffer
}

// Recycle gives the memory of the file's text to a later Load. Neither the Tree nor any string from it may be used after that.
func (l Loaded) Recycle() {
	if l.buffer != nil {
		buffers.Put(l.buffer)
	}
}

// Load returns the IR of the file at an absolute path. It stays at least until Unload is called as often.
func (l *Loader) Load(path string) (loaded Loaded, err error) {
	f := l.entry(path, func(f *file) { f.checks++ })
	f.once.Do(func() {
		loaded.buffer = buffers.Get().(*bytes.Buffer)
		loaded.Tree = l.read(loaded.buffer, path, f)
	})
	loaded.Module, loaded.Marked, loaded.Sum = f.module, f.marked, f.sum
	return loaded, f.err
}

// buffers hold the text of a file that is wanted only until it is lowered, or checked.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// load is for a caller that needs no tree.
func (l *Loader) load(path string, want func(*file)) *file {
	f := l.entry(path, want)
	f.once.Do(func() {
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		if tree := l.read(buffer, path, f); tree != nil {
			tree.Release()
		}
	})
	return f
}

func (l *Loader) entry(path string, want func(*file)) *file {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := l.files[path]
	if f == nil {
		f = &file{}
		l.files[path] = f
	}
	want(f)
	return f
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

// imported loads a file for good.
func (l *Loader) imported(path string) *file { return l.load(path, func(f *file) { f.kept = true }) }

var errInterrupted = errors.New("internal error while it was read")

func (l *Loader) source(buffer *bytes.Buffer, path string) (data []byte, sum uint64, err error) {
	if data, sum, err = l.View.ReadInto(buffer, path); err == nil {
		data, err = l.Python(path, data)
	}
	return data, sum, err
}

// read fills in f, and returns its tree if it has made one.
func (l *Loader) read(buffer *bytes.Buffer, path string, f *file) (tree *parser.File) {
	f.err = errInterrupted
	if kept, ok := l.Shelf.take(l.View, path); ok && kept.module.Name == l.place(path, f) {
		_, version := l.View.Seen(path)
		f.lowered, f.sum = kept, version.Sum
		l.adopt(path, f)
		f.err = nil
		return nil
	}
	data, sum, err := l.source(buffer, path)
	if f.sum = sum; err == nil {
		tree, err = parser.Parse(data)
	}
	if err == nil {
		l.lower(path, tree, f)
	}
	f.err = err
	return tree
}

// place finds the top of a file's package, and returns its dotted name.
func (l *Loader) place(path string, f *file) string {
	f.top, f.placed = l.packageParent(filepath.Dir(path))
	name := strings.TrimSuffix(strings.TrimPrefix(path[len(f.top):], string(filepath.Separator)), filepath.Ext(path))
	return strings.TrimSuffix(strings.ReplaceAll(name, string(filepath.Separator), "."), ".__init__")
}

func (l *Loader) lower(path string, tree *parser.File, f *file) {
	f.module, f.marked = lower.Lower(path, l.place(path, f), tree), l.Marks(tree.Source)
	if l.Traces {
		f.outline = outline.Of(f.module)
	}
	l.adopt(path, f)
}

// adopt makes a lowered module this Loader's own.
func (l *Loader) adopt(path string, f *file) {
	l.Shelf.put(l.View, path, f.lowered)
	f.module.ID = l.count.Add(1) - 1
	f.module.Text = func() *parser.File {
		f.mu.Lock()
		defer f.mu.Unlock()
		text := f.text.Value()
		if text == nil {
			text = l.again(path)
			f.text = goweak.Make(text)
		}
		return text
	}
	if l.Traces {
		f.whole = query.Read(query.Input{Path: path, Name: query.Text, Digest: f.sum}, f.placed)
		f.parts = make([]atomic.Pointer[query.Reads], len(f.outline.Parts))
	}
	l.modules.Of(f.module, func(*ir.Module) *file { return f })
	l.mu.Lock()
	defer l.mu.Unlock()
	l.instructions += len(f.module.Code)
}

func (f *file) input(part outline.Part) *query.Reads {
	return query.Read(query.Input{Path: f.module.Path, Name: part.Name, Digest: part.Digest}, f.placed)
}

func (l *Loader) fileOf(m *ir.Module) *file { return l.modules.Of(m, nil) }

// Parse returns a new tree of a module that the Loader has given.
func (l *Loader) Parse(m *ir.Module) *parser.File {
	tree, _ := m.Text().Parse() // This text has been parsed before.
	return tree
}

// again panics with an *fs.PathError if the file is no longer what it was.
func (l *Loader) again(path string) *parser.File {
	data, _, err := l.source(new(bytes.Buffer), path)
	if err != nil {
		panic(&fs.PathError{Op: "read", Path: path, Err: overlay.ErrChanged})
	}
	text, _ := parser.Decode(data) // These bytes have been read before.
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
