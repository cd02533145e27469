package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"unleak/internal/model"
	"unleak/rules"
)

// The names of the files that hold settings. Where a folder has both, OwnFile stands.
const (
	OwnFile    = "unleak.toml"
	SharedFile = "pyproject.toml"
)

// table is the settings as they are written.
type table struct {
	Select         []string            `toml:"select"`
	Ignore         []string            `toml:"ignore"`
	PerFileIgnores map[string][]string `toml:"per-file-ignores"`
	Exclude        []string            `toml:"exclude"`
	ExtendExclude  []string            `toml:"extend-exclude"`
	Strict         bool                `toml:"strict"`
	FailOn         string              `toml:"fail-on"`
	Baseline       string              `toml:"baseline"`
	Src            []string            `toml:"src"`
	Versions       map[string]string   `toml:"versions"`
	LongLived      []string            `toml:"long-lived"`
	Models         []string            `toml:"models"`
	HelperModule   string              `toml:"helper-module"`
}

type pyproject struct {
	Tool tools `toml:"tool"`
}

type tools struct {
	Unleak *table `toml:"unleak"`
}

var dottedName = regexp.MustCompile(`^[\pL_][\pL\pM\p{Nd}_]*(\.[\pL_][\pL\pM\p{Nd}_]*)*$`)

func readNamed(name string) (*Settings, error) {
	// As in ruff, the paths in such a file start at the working folder.
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(name); err != nil {
		return nil, err
	}
	s, err := read(name, workDir)
	if s == nil && err == nil {
		err = fmt.Errorf("%s has no [tool.unleak]", name)
	}
	return s, err
}

// read returns nil if the file is missing or has no settings. Its paths start at base.
func read(path, base string) (*Settings, error) {
	d, err := open(path)
	if _, folderErr := os.Stat(filepath.Dir(path) + string(filepath.Separator) + "."); folderErr != nil || errors.Is(err, fs.ErrNotExist) {
		// A folder that cannot be entered is reported when it is checked.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	written := &table{}
	if filepath.Base(path) == SharedFile {
		// A template's pyproject.toml need not be TOML yet.
		if !bytes.Contains(d.text, []byte("unleak")) {
			return nil, nil
		}
		var whole pyproject
		d.prefix = []string{"tool", "unleak"}
		if err := toml.Unmarshal(d.text, &whole); err != nil {
			return nil, Explain[pyproject](path, d.text, err)
		}
		if written = whole.Tool.Unleak; written == nil {
			return nil, nil
		}
	} else if err := toml.Unmarshal(d.text, written); err != nil {
		return nil, Explain[table](path, d.text, err)
	}
	if err := d.checkKeys(reflect.TypeFor[table]()); err != nil {
		return nil, err
	}
	s := defaults(base)
	s.File, s.written = path, *written
	return s, errors.Join(written.readRules(d, s), written.readPatterns(d, s), written.readProject(d, s), written.readModels(d, s))
}

func (t *table) readRules(d *document, s *Settings) (err error) {
	if err := errors.Join(checkRules(d, t.Select, "select"), checkRules(d, t.Ignore, "ignore")); err != nil {
		return err
	}
	if t.Select != nil && len(t.Select) == 0 {
		t.Select = []string{rules.Unchecked.Code}
	}
	if s.Rules, err = Select(t.Select, t.Ignore); err != nil {
		return err
	}
	if t.FailOn != "" {
		if s.FailOn, err = SeverityNamed(t.FailOn); err != nil {
			return d.at(err, t.FailOn, "fail-on")
		}
	}
	if t.Baseline != "" {
		s.Baseline = s.resolve(t.Baseline)
	}
	s.Strict = t.Strict
	return nil
}

func checkRules(d *document, selectors []string, key ...string) error {
	for _, selector := range selectors {
		if _, err := Matching([]string{selector}); err != nil {
			return d.at(err, selector, key...)
		}
	}
	return nil
}

func (t *table) readPatterns(d *document, s *Settings) error {
	if t.Exclude != nil {
		s.excluded = nil
	}
	lists := []*[]exclusion{&s.excluded, &s.alsoExcluded}
	for i, globs := range [][]string{t.Exclude, t.ExtendExclude} {
		for _, glob := range globs {
			p, err := newPattern(glob)
			if err != nil {
				return d.at(err, glob, []string{"exclude", "extend-exclude"}[i])
			}
			*lists[i] = append(*lists[i], exclusion{pattern: p, glob: glob})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(t.PerFileIgnores)) {
		glob, others := strings.CutPrefix(key, "!")
		files, err := newPattern(glob)
		if err != nil {
			return d.at(err, "", "per-file-ignores", key)
		}
		ignored, err := Matching(t.PerFileIgnores[key])
		if err != nil {
			return checkRules(d, t.PerFileIgnores[key], "per-file-ignores", key)
		}
		s.perFile = append(s.perFile, fileIgnore{files: files, others: others, rules: ignored})
	}
	return nil
}

func (t *table) readProject(d *document, s *Settings) error {
	for _, name := range t.Src {
		if info, err := os.Stat(s.resolve(name)); err != nil || !info.IsDir() {
			return d.at(fmt.Errorf("src has %q, which is not a folder", name), name, "src")
		}
		s.Sources = append(s.Sources, s.resolve(name))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Versions)) {
		given := t.Versions[name]
		if _, err := model.ParseRange(given); err != nil || given == "" {
			return d.at(fmt.Errorf("%q is not a version or a range such as \">=1.8,<2\"", given), given, "versions", name)
		}
	}
	for _, name := range t.LongLived {
		if !dottedName.MatchString(name) {
			return d.at(fmt.Errorf("long-lived has %q, which is not a class's name such as \"pkg.app.App\"", name), name, "long-lived")
		}
	}
	if name := t.HelperModule; name != "" && !dottedName.MatchString(name) {
		return d.at(fmt.Errorf("helper-module is %q, which is not a dotted module name such as \"pkg.weak\"", name), name, "helper-module")
	}
	s.Versions, s.LongLived, s.HelperModule = t.Versions, t.LongLived, t.HelperModule
	return nil
}

func (t *table) readModels(d *document, s *Settings) error {
	for _, name := range t.Models {
		s.modelFiles = append(s.modelFiles, s.resolve(name))
		rows, err := open(s.resolve(name))
		if err != nil {
			return d.at(err, name, "models")
		}
		file, err := model.Decode(rows.text)
		if err != nil {
			if unknown := rows.checkKeys(reflect.TypeFor[model.File]()); unknown != nil {
				return unknown
			}
			return Explain[model.File](rows.path, rows.text, err)
		}
		s.Models = append(s.Models, file)
	}
	return nil
}

func (s *Settings) resolve(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.folder, name)
}
