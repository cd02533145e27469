package analysis

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"unleak/internal/model"
)

// sparseCalls makes a call with fewer arguments than its row may count on, or with
// ones that have no object, and then uses the result in a caller.
const sparseCalls = `
def make%[1]d(a, *rest, **named):
    return %[2]s
class User%[1]d:
    def use(self, a):  # %[2]s
        made = make%[1]d(a)
        made["key"] = self.other = made["other"], made.attribute, made(self), [*made]
        self.kept = made.attribute = made
        self.kept = made.__self__, make%[1]d(1).__self__, make%[1]d(None)(), make%[1]d(1).method
        del made["key"]
`

func TestModelledCallsWithAnyArguments(t *testing.T) {
	paths, err := filepath.Glob("../model/data/*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no models: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file, err := model.Decode(text)
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range file.Calls {
				checkSparseCalls(t, row.Names[0])
			}
		})
	}
	for _, name := range []string{"builtins.globals", "builtins.object.__get__", "builtins.object.__dict__.copy"} {
		checkSparseCalls(t, name)
	}
}

// checkSparseCalls calls the name as a function, and as a method of an instance of its owner.
func checkSparseCalls(t *testing.T, name string) {
	t.Helper()
	top, _, _ := strings.Cut(name, ".")
	dot := strings.LastIndexByte(name, '.')
	source, count := "import "+top+"\n", 0
	for _, callee := range []string{name, name[:dot] + "()" + name[dot:], "a" + name[dot:]} {
		for _, arguments := range []string{"", "a", "1", "a()", "a, a", "a, 1", "None, None, None", "*rest", "**named", "other=a"} {
			count++
			source += fmt.Sprintf(sparseCalls, count, callee+"("+arguments+")")
		}
	}
	a, dir := project(t, nil, map[string]string{"m.py": source})
	for _, f := range a.Check(filepath.Join(dir, "m.py")) {
		if f.Code == "ULK000" {
			t.Errorf("%s: %s", f.Location.Lines, f.Message)
		}
	}
}
