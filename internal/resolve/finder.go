package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/overlay"
	"unleak/internal/query"
)

// finder has the Loader's answers about where modules are, each with the paths that were probed for it.
type finder struct {
	probes  table[string, *query.Reads]
	parents table[string, found]
}

type found struct {
	path  string
	reads *query.Reads
}

// probe is the only way to look at the disk, so that the trace misses nothing.
func (l *Loader) probe(trace *query.Trace, path string) overlay.Entry {
	entry := l.View.Probe(path)
	if l.Traces {
		trace.Add(l.probes.of(path, func() *query.Reads {
			return query.Read(query.Input{Path: path, Name: query.Exists, Digest: uint64(entry)}, nil)
		}))
	}
	return entry
}

// packageParent returns the nearest folder that is not a package, from dir upwards.
func (l *Loader) packageParent(dir string) (string, *query.Reads) {
	parent := l.parents.of(dir, func() found {
		var trace query.Trace
		top := dir
		if l.probe(&trace, filepath.Join(dir, "__init__.py")) == overlay.Regular && filepath.Dir(dir) != dir {
			var above *query.Reads
			top, above = l.packageParent(filepath.Dir(dir))
			trace.Add(above)
		}
		return found{top, trace.Since(0)}
	})
	return parent.path, parent.reads
}

// sourceAt returns the file that holds the module at stem, or "".
func (l *Loader) sourceAt(trace *query.Trace, stem string) string {
	// Star imports ask for many names below what is no folder. One probe answers them all.
	if l.probe(trace, filepath.Dir(stem)) != overlay.Folder {
		return ""
	}
	for _, path := range [...]string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
		if l.probe(trace, path) == overlay.Regular {
			return path
		}
	}
	return ""
}

// search returns the stem of the module that an absolute import names in a file with that package
// parent, or "". A module with source wins over a bare folder, which is a namespace package.
func (l *Loader) search(trace *query.Trace, parent, name string) string {
	top, _, _ := strings.Cut(name, ".")
	roots := slices.Concat([]string{parent}, l.roots)
	// The importer may itself lie in a namespace package of that name.
	for dir := parent; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if filepath.Base(dir) == top {
			roots = append(roots, filepath.Dir(dir))
		}
	}
	relative, namespace := strings.ReplaceAll(name, ".", string(filepath.Separator)), ""
	for _, root := range roots {
		stem := filepath.Join(root, relative)
		if l.sourceAt(trace, stem) != "" {
			return stem
		}
		if namespace == "" && l.probe(trace, filepath.Dir(stem)) == overlay.Folder && l.probe(trace, stem) == overlay.Folder {
			namespace = stem
		}
	}
	return namespace
}
