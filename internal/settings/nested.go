package settings

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// PassOver reports whether the run goes on without a TOML file that gave an error,
// which then becomes a warning. It does so for a template or a fixture that lies
// inside a project, and never for the project's own file.
func (f *Finder) PassOver(path string, cause error) bool {
	folder := filepath.Dir(path)
	nested, aimedAt := insideProject(folder), false
	for _, named := range append([]string{"."}, f.flags.Paths...) {
		named, _ = filepath.Abs(named) // It fails only without a working folder.
		if info, err := os.Stat(named); err == nil && info.IsDir() {
			aimedAt = aimedAt || within(folder, named)
			nested = nested || named != folder && within(named, folder)
		}
	}
	if !nested || !isTemplate(path) && (aimedAt || holdsSettings(path)) {
		return false
	}
	if f.passedOver[path] == nil {
		f.passedOver[path] = cause
	}
	return true
}

// Warnings name the files that were passed over.
func (f *Finder) Warnings() []string {
	var warnings []string
	for _, path := range slices.Sorted(maps.Keys(f.passedOver)) {
		first, _, _ := strings.Cut(f.passedOver[path].Error(), "\n")
		warnings = append(warnings, fmt.Sprintf("%s; going on without this file", first))
	}
	return warnings
}

// isTemplate reports whether a file has Jinja's marks, as cookiecutter and Copier use them.
func isTemplate(path string) bool {
	d, err := open(path)
	return err == nil && (bytes.Contains(d.text, []byte("{{")) || bytes.Contains(d.text, []byte("{%")))
}

// holdsSettings reports whether a file is surely meant for unleak, so that a
// mistake in it is one to stop for.
func holdsSettings(path string) bool {
	if filepath.Base(path) == OwnFile {
		return true
	}
	var whole struct{ Tool struct{ Unleak any } }
	d, err := open(path)
	return err == nil && toml.Unmarshal(d.text, &whole) == nil && whole.Tool.Unleak != nil
}

// insideProject reports whether a folder above this one is a repository or may have settings.
func insideProject(folder string) bool {
	for above := filepath.Dir(folder); above != folder; folder, above = above, filepath.Dir(above) {
		for _, name := range []string{".git", SharedFile, OwnFile} {
			if _, err := os.Stat(filepath.Join(above, name)); err == nil {
				return true
			}
		}
	}
	return false
}

func within(folder, path string) bool {
	inner, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inner)
}
