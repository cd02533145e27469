package analysis

import (
	"context"
	"maps"
	"slices"

	"unleak/internal/ir"
	"unleak/internal/stores"
)

// Stores lists the stores in some files, but for those that cannot be read. files maps each absolute path to its name in snapshots.
func (a *Analyzer) Stores(files map[string]string) *stores.Index {
	var modules []*ir.Module
	names := map[*ir.Module]string{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if loaded, err := a.loader.Load(path); err == nil {
			if loaded.Tree != nil {
				loaded.Tree.Release()
			}
			modules, names[loaded.Module] = append(modules, loaded.Module), files[path]
		}
	}
	return stores.New(a.engine.Fork(context.Background()), modules, names)
}
