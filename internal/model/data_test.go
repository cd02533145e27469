package model

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func builtInFiles(t *testing.T) []*File {
	t.Helper()
	files, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	return files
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
