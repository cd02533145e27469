package driver

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"unleak/internal/analysis"
	"unleak/internal/baseline"
	"unleak/internal/overlay"
	"unleak/internal/project"
	"unleak/internal/settings"
)

// setup is what a Session has read of settings, baselines and ignored files. It is read anew when any of them changes.
type setup struct {
	discovery
	run *run
	// err is set if the file that the flags name is broken.
	err     error
	members map[string]member
	// inputs has what each path that was looked at was like, or nil where there was nothing.
	inputs map[string]os.FileInfo
	// racy says that an input was so new that it may have changed again with no sign.
	racy bool
}

// member is a file's place in a setup. One that is not checked has no project.
type member struct {
	project *analysis.Project
	// key is the same for projects that are checked alike.
	key string
	err error
}

func newSetup(flags settings.Flags) *setup {
	s := &setup{members: map[string]member{}, inputs: map[string]os.FileInfo{}}
	s.watch(flags.Config)
	if s.settings, s.err = settings.NewFinder(flags); s.err == nil {
		s.run = &run{projects: project.NewFinder(s.settings), settingsOf: map[string]*settings.Settings{}, baselines: map[string]*baseline.Baseline{}}
	}
	return s
}

func (s *setup) lacks(file string) bool {
	_, known := s.members[file]
	return !known
}

func (s *setup) admit(file string) member {
	if s.err != nil {
		return member{err: s.err}
	}
	m, known := s.members[file]
	if !known {
		if m.project, m.err = s.projectOf(file); m.project != nil {
			key, _ := json.Marshal(m.project) // It is plain data.
			m.key = string(key)
		}
		s.members[file] = m
		s.watchAround(file)
	}
	return m
}

// projectOf returns nil for a file that a full run would not reach, a stub, and a library's file.
func (s *setup) projectOf(file string) (*analysis.Project, error) {
	above := strings.Split(project.Top(file), string(filepath.Separator))
	if filepath.Ext(file) == ".pyi" || slices.Contains(above, "site-packages") || slices.Contains(above, "dist-packages") {
		return nil, nil
	}
	if unreached, err := s.unreached(file, false); unreached || err != nil {
		return nil, err
	}
	var err error
	if s.run.settingsOf[file], err = s.settings.Of(file); err != nil {
		return nil, err
	}
	s.watch(s.run.settingsOf[file].Baseline)
	if err := s.run.loadBaseline(file); err != nil {
		return nil, err
	}
	return s.run.projects.Of(file)
}

// watchAround adds what decides a file's settings and project. A folder changes when a file comes to it or goes.
func (s *setup) watchAround(file string) {
	top := project.Top(file)
	for below, folder := file, filepath.Dir(file); below != folder; below, folder = folder, filepath.Dir(folder) {
		for _, name := range []string{settings.OwnFile, settings.SharedFile, "setup.py", "setup.cfg", ".gitignore"} {
			s.watch(filepath.Join(folder, name))
		}
		if len(folder) >= len(top) {
			s.watch(folder)
		}
	}
	for _, path := range slices.Concat(s.settings.ModelFiles(), s.run.projects.Inputs()) {
		s.watch(path)
	}
}

func (s *setup) watch(path string) {
	if _, watched := s.inputs[path]; watched || path == "" {
		return
	}
	info, _ := os.Stat(path) // What cannot be looked at counts as missing.
	s.inputs[path] = info
	s.racy = s.racy || info != nil && time.Since(info.ModTime()).Abs() < overlay.Grain
}

func (s *setup) outdated() bool {
	for path, old := range s.inputs {
		now, _ := os.Stat(path) // As in watch.
		if (old == nil) != (now == nil) || old != nil && (!old.ModTime().Equal(now.ModTime()) || old.Size() != now.Size() || old.Mode() != now.Mode()) {
			return true
		}
	}
	return s.racy || s.err != nil
}
