// Package summarytest starts the analysis on one module, for the tests of the stages that read summaries.
package summarytest

import (
	"os"
	"path/filepath"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
	"unleak/internal/summary"
)

// Load returns the source as the module m, and a new Engine with the built-in models.
func Load(t testing.TB, source string) (*summary.Engine, *ir.Module) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.py")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	models, err := model.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	loader := resolve.NewLoader(nil)
	loaded, err := loader.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return summary.New(resolve.New(loader, models)), loaded.Module
}
