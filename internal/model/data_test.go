package model

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unleak/internal/specimen"
)

// namesProgram is a specimen that fails unless one name of each group exists.
const namesProgram = `
import %s
import pkgutil, sys, weakref

SINCE = {"enum.StrEnum": (3, 11), "sys.exception": (3, 11), "typing.override": (3, 12), "codecs.unregister": (3, 10)}

def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return sys.version_info < SINCE.get(name, ())
    return True

def scenario():
    absent = [group[0] for group in %s if not any(map(exists, group))]
    assert not absent, absent
    return weakref.ref(set())
`

func builtInFiles(t *testing.T) []*File {
	t.Helper()
	files, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// nameGroups returns each qualified name of the file alone, and each plain
// method under all its type's names, since it may belong to only one of them.
func nameGroups(file *File) (groups [][]string) {
	var names []string
	for _, row := range file.Calls {
		names = append(names, row.Names...)
	}
	for _, row := range file.Types {
		names = append(names, row.Names...)
		for _, method := range row.Methods {
			var group []string
			for _, name := range row.Names {
				group = append(group, name+"."+method)
			}
			groups = append(groups, group)
		}
	}
	for _, name := range names {
		// This backport shares rows with typing, and is not installed.
		if !strings.HasPrefix(name, "typing_extensions.") {
			groups = append(groups, []string{name})
		}
	}
	return groups
}

func TestNamesExist(t *testing.T) {
	python := specimen.StartPython(t)
	// The import makes the run a skip where that package is missing.
	for library, needs := range map[string]string{"python": "tkinter", "torch": "torch", "numpy": "numpy", "tokenizers": "tokenizers"} {
		t.Run(library, func(t *testing.T) {
			var groups [][]string
			for _, file := range builtInFiles(t) {
				if file.Library == library {
					groups = append(groups, nameGroups(file)...)
				}
			}
			list, err := json.Marshal(groups)
			if err != nil || len(groups) == 0 {
				t.Fatalf("%d names, and the error %v", len(groups), err)
			}
			path := filepath.Join(t.TempDir(), "names.py")
			if err := os.WriteFile(path, fmt.Appendf(nil, namesProgram, needs, list), 0o600); err != nil {
				t.Fatal(err)
			}
			if seen := python.Observe(t, path); seen.Error != "" {
				t.Error(seen.Error)
			}
		})
	}
}

// A condition that names no parameter would be looked for as a keyword only.
func TestConditionsNameParameters(t *testing.T) {
	for _, file := range builtInFiles(t) {
		for _, row := range file.Calls {
			for _, hold := range row.Holds {
				for _, name := range []string{hold.When, hold.Unless, hold.WhenFalse} {
					if name != "" && !slices.Contains(row.Params, name) {
						t.Errorf("%s: %q is not one of the params", row.Names[0], name)
					}
				}
			}
		}
	}
}

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/models.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualListsEveryFile(t *testing.T) {
	entries, err := data.ReadDir("data")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(manual(t), "\n")
	for i, file := range builtInFiles(t) {
		name := "`" + strings.TrimSuffix(entries[i].Name(), ".toml") + "`"
		listed := slices.ContainsFunc(lines, func(line string) bool {
			cells := strings.Split(line, "|")
			return len(cells) == 5 && strings.Contains(cells[1], name) && strings.TrimSpace(cells[3]) == file.Checked
		})
		if file.Library != "" && !listed {
			t.Errorf("docs/models.md does not list %s as checked against %q", name, file.Checked)
		}
	}
}

func TestManualDefinesEveryWord(t *testing.T) {
	var words []string
	for _, role := range roles {
		words = append(words, string(role))
	}
	for _, action := range actions {
		words = append(words, string(action))
	}
	for trait := range traitNames {
		words = append(words, trait)
	}
	for _, table := range []reflect.Type{reflect.TypeFor[Uses](), reflect.TypeFor[Growth](), reflect.TypeFor[Entry](), reflect.TypeFor[Adds]()} {
		for _, field := range reflect.VisibleFields(table) {
			words = append(words, field.Tag.Get("toml"))
		}
	}
	text := manual(t)
	for _, word := range words {
		if word != "" && !strings.Contains(text, "`"+word+"`") {
			t.Errorf("docs/models.md does not mention `%s`", word)
		}
	}
}

func TestManualExampleLoads(t *testing.T) {
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(manual(t))
	if example == nil {
		t.Fatal("docs/models.md has no example")
	}
	file, err := Decode([]byte(example[1]))
	if err == nil {
		_, err = Load(nil, file)
	}
	if err != nil {
		t.Error(err)
	}
}
