package resolve

import (
	"maps"
	"slices"
	"sync"
)

// ImportGraph knows which files rest on an import that could not be read or parsed.
// Answers are shared between files, so a file is taken to rest on all that was read
// for the modules that it imports. It is safe for concurrent use.
type ImportGraph struct {
	mu         sync.Mutex
	importers  map[string]map[string]bool
	unread     map[string]error
	incomplete map[string]bool
}

// Unread is an imported file that could not be loaded.
type Unread struct {
	Path string
	Err  error
	// Importers are the files whose own imports led to it, sorted.
	Importers []string
}

func newImportGraph() *ImportGraph {
	return &ImportGraph{importers: map[string]map[string]bool{}, unread: map[string]error{}, incomplete: map[string]bool{}}
}

func (g *ImportGraph) add(importer, path string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.importers[path] == nil {
		g.importers[path] = map[string]bool{}
	}
	g.importers[path][importer] = true
	if err != nil {
		g.unread[path] = err
	}
	if err != nil || g.incomplete[path] {
		g.spoil(importer)
	}
}

func (g *ImportGraph) spoil(path string) {
	if !g.incomplete[path] {
		g.incomplete[path] = true
		for importer := range g.importers[path] {
			g.spoil(importer)
		}
	}
}

// Incomplete reports whether a file's imports have led to an unread one, directly or not.
func (g *ImportGraph) Incomplete(path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.incomplete[path]
}

// Unread returns the files that could not be loaded, in no set order.
func (g *ImportGraph) Unread() []Unread {
	g.mu.Lock()
	defer g.mu.Unlock()
	var all []Unread
	for path, err := range g.unread {
		all = append(all, Unread{path, err, slices.Sorted(maps.Keys(g.importers[path]))})
	}
	return all
}
