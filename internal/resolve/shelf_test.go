package resolve

import (
	"path/filepath"
	"testing"

	"unleak/internal/ir"
	"unleak/internal/overlay"
)

func TestAShelfPassesOnWhatHasNotChanged(t *testing.T) {
	var shelf Shelf
	folder := filepath.Join(t.TempDir(), "pkg")
	files := map[string]string{"m.py": "a = 1\n", "n.ipynb": "a = 1\n"}
	load := func(name string, room int) *ir.Module {
		t.Helper()
		l := NewLoader(nil)
		l.Traces, l.Shelf, l.View = true, &shelf, overlay.New(func(path string) ([]byte, bool) {
			text, ok := files[filepath.Base(path)]
			return []byte(text), ok && filepath.Dir(path) == folder
		})
		loaded, err := l.Load(filepath.Join(folder, name))
		if err != nil || loaded.Text().Source != files[name] {
			t.Fatalf("%s is not as it is now: %v", name, err)
		}
		shelf.Tidy(room)
		return loaded.Module
	}
	const room = 100
	first := load("m.py", room)
	if load("m.py", room) != first || first.Text != nil {
		t.Error("the same text is lowered again, or the shelf keeps a Loader")
	}
	files["m.py"] = "a = 2\n"
	if load("m.py", room) == first {
		t.Error("an edit is not seen")
	}
	files["__init__.py"] = ""
	if name := load("m.py", room).Name; name != "pkg.m" {
		t.Errorf("in a package the name is %q", name)
	}
	if book := load("n.ipynb", room); load("n.ipynb", room) == book {
		t.Error("a notebook is not read again")
	}
	if dropped := load("m.py", 1); load("m.py", room) == dropped {
		t.Error("the shelf keeps more than it has room for")
	}
}
