package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"unleak/internal/finding"
)

// Flags are what the command line says, which wins over every file.
type Flags struct {
	// Config names the one file that governs everything. Isolated reads none.
	Config   string
	Isolated bool
	// Select replaces both select and ignore. Without it, Ignore adds to them.
	// ExtendSelect turns rules on, but for those that Ignore names as narrowly.
	Select, ExtendSelect, Ignore []string
	// Exclude, unless it is nil, replaces the setting. ExtendExclude adds to its own.
	Exclude, ExtendExclude []string
	// Strict is nil, and the others are empty, where the flag was not given.
	Strict           *bool
	FailOn, Baseline string
	NoBaseline       bool
	// Paths are the files and folders to check.
	Paths []string
}

// Finder maps folders to their settings. It is not safe for concurrent use.
type Finder struct {
	flags                    Flags
	selected, added, ignored Selection
	excluded, alsoExcluded   []exclusion
	failOn                   finding.Severity
	// fallback governs the folders that no file does.
	fallback *Settings
	byFolder map[string]*Settings
	// passedOver has the error of each file that PassOver accepted, by path.
	passedOver map[string]error
	modelFiles []string
}

// NewFinder checks the flags, and reads the file that they name.
func NewFinder(flags Flags) (*Finder, error) {
	if flags.Isolated && flags.Config != "" {
		return nil, errors.New("--config names settings, and --isolated asks for none; use one of them")
	}
	f := &Finder{flags: flags, byFolder: map[string]*Settings{}, passedOver: map[string]error{}}
	var err error
	if f.selected, err = Select(flags.Select, flags.Ignore); err != nil {
		return nil, err
	}
	if f.added, err = extension(flags.ExtendSelect, flags.Ignore); err != nil {
		return nil, err
	}
	if f.excluded, err = flagExclusions(flags.Exclude); err != nil {
		return nil, fmt.Errorf("--exclude: %w", err)
	}
	if f.alsoExcluded, err = flagExclusions(flags.ExtendExclude); err != nil {
		return nil, fmt.Errorf("--extend-exclude: %w", err)
	}
	if f.ignored, err = Matching(flags.Ignore); err != nil {
		return nil, err
	}
	if flags.FailOn != "" {
		if f.failOn, err = SeverityNamed(flags.FailOn); err != nil {
			return nil, err
		}
	}
	if flags.Baseline != "" {
		if f.flags.Baseline, err = filepath.Abs(flags.Baseline); err != nil {
			return nil, err
		}
	}
	s := defaults("")
	if flags.Config != "" {
		if s, err = readNamed(flags.Config); err != nil {
			return nil, fmt.Errorf("--config: %w", err)
		}
	}
	f.fallback, f.modelFiles = f.override(s), s.modelFiles
	return f, nil
}

// ModelFiles returns those that any settings have named so far, even if they could not be read.
func (f *Finder) ModelFiles() []string { return f.modelFiles }

// In returns the settings for what lies directly in the absolute folder: those of
// the nearest file, up to the top of the repository. One file gives one pointer.
func (f *Finder) In(folder string) (*Settings, error) {
	if f.flags.Isolated || f.flags.Config != "" {
		return f.fallback, nil
	}
	if s, ok := f.byFolder[folder]; ok {
		return s, nil
	}
	s, err := f.readFolder(folder)
	_, noRepository := os.Stat(filepath.Join(folder, ".git"))
	switch parent := filepath.Dir(folder); {
	case err != nil:
	case s != nil:
		s = f.override(s)
	case parent == folder || noRepository == nil:
		s = f.fallback
	default:
		s, err = f.In(parent)
	}
	if err != nil {
		return nil, err
	}
	f.byFolder[folder] = s
	return s, nil
}

// readFolder returns nil for a folder with no usable settings of its own.
func (f *Finder) readFolder(folder string) (*Settings, error) {
	for _, name := range []string{OwnFile, SharedFile} {
		path := filepath.Join(folder, name)
		s, err := read(path, folder)
		if s != nil {
			f.modelFiles = append(f.modelFiles, s.modelFiles...)
		}
		switch {
		case err != nil && f.PassOver(path, err):
		case s != nil || err != nil:
			return s, err
		}
	}
	return nil, nil
}

// Of returns the settings of the file or folder at the absolute path.
func (f *Finder) Of(path string) (*Settings, error) { return f.In(filepath.Dir(path)) }

func (f *Finder) override(s *Settings) *Settings {
	if len(f.flags.Select) > 0 {
		s.Rules = maps.Clone(f.selected)
	} else {
		s.Rules = s.Rules.Without(f.ignored)
	}
	maps.Copy(s.Rules, f.added)
	if f.flags.Exclude != nil {
		s.excluded = f.excluded
	}
	s.alsoExcluded = append(s.alsoExcluded, f.alsoExcluded...)
	if f.flags.Strict != nil {
		s.Strict = *f.flags.Strict
	}
	if f.flags.FailOn != "" {
		s.FailOn = f.failOn
	}
	if f.flags.Baseline != "" || f.flags.NoBaseline {
		s.Baseline = f.flags.Baseline
	}
	return s
}
