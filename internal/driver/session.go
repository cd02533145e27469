package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"unleak/internal/analysis"
	"unleak/internal/apply"
	"unleak/internal/finding"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/reflow"
	"unleak/internal/settings"
)

// Session checks the files that an editor has open, as often as they change. It shows of each what
// a run with --force-exclude would. It is not safe for concurrent use.
type Session struct {
	flags settings.Flags
	setup *setup
	// memories outlast a setup. They are by the key of their project.
	memories map[string]*analysis.Memory
}

// Outcome is what a Session has to show for a file.
type Outcome struct {
	// Findings are sorted. None of their fixes adds a file.
	Findings []finding.Finding
	// Rules are the codes that apply to the file. It has none if it is excluded.
	Rules settings.Selection
	Style reflow.Style
	// Warnings say what may make the findings wrong.
	Warnings []string
	// Err is a fault in the settings or the baseline, for which the file was not checked.
	Err error
}

// NewSession returns an error for flags that are wrong.
func NewSession(flags settings.Flags) (*Session, error) {
	s := &Session{flags: flags, setup: newSetup(flags), memories: map[string]*analysis.Memory{}}
	return s, s.setup.err
}

// Forget drops all that earlier checks have left.
func (s *Session) Forget() {
	s.setup = newSetup(s.flags)
	clear(s.memories)
}

// Check passes the outcome of each file to done, those of the first one's project first. The only error is that of ctx.
func (s *Session) Check(ctx context.Context, files []string, unsaved overlay.Unsaved, done func(path string, outcome Outcome)) error {
	// What git ignores was asked for all folders at once, and only those of the members are watched.
	if slices.ContainsFunc(files, s.setup.lacks) {
		s.setup = newSetup(s.flags)
	}
	var order []string
	filesOf := map[string][]string{}
	for _, file := range files {
		m := s.setup.admit(file)
		if m.project == nil {
			done(file, Outcome{Err: m.err})
			continue
		}
		if filesOf[m.key] == nil {
			order = append(order, m.key)
		}
		if filesOf[m.key] = append(filesOf[m.key], file); s.memories[m.key] == nil {
			s.memories[m.key] = analysis.NewMemory(*m.project)
		}
	}
	maps.DeleteFunc(s.memories, func(key string, _ *analysis.Memory) bool { return filesOf[key] == nil })
	for _, key := range order {
		err := s.memories[key].Check(ctx, filesOf[key], unsaved, func(path string, report query.Report) { done(path, s.outcome(path, report)) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			for _, file := range filesOf[key] {
				done(file, Outcome{Err: fmt.Errorf("project %s: %w", s.setup.admit(file).project.Roots[0], err)})
			}
		}
	}
	return nil
}

func (s *Session) outcome(path string, report query.Report) Outcome {
	r := s.setup.run
	r.files, r.unread = []string{path}, map[string][]query.Failure{path: report.Unread}
	found := slices.DeleteFunc(slices.Clone(report.Findings), r.doubtsSuppression)
	outcome := Outcome{
		Findings: r.show(found).Findings, Rules: settings.Selection{}, Style: s.setup.admit(path).project.Style,
		Warnings: slices.Concat(s.setup.git.warnings, s.setup.settings.Warnings(), r.projects.Warnings(), r.unreadImports()),
	}
	for code := range r.settingsOf[path].Rules {
		outcome.Rules[code] = r.selected(path, code)
	}
	// An editor may leave a new module unsaved, and the import of it would then fail.
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		f.Suggestions = slices.Clone(f.Suggestions)
		for j := range f.Suggestions {
			f.Suggestions[j].Shared = nil
		}
	}
	return outcome
}

// Fixed returns the bytes of a file of the latest Check, which is unsaved, with every safe fix made.
func (s *Session) Fixed(ctx context.Context, path string, unsaved overlay.Unsaved) ([]byte, error) {
	data, _ := unsaved(path)
	memory := s.memories[s.setup.admit(path).key]
	if memory == nil {
		return data, nil
	}
	fixing := func(other string) ([]byte, bool) {
		if other == path {
			return data, true
		}
		return unsaved(other)
	}
	for range apply.MaxPasses {
		report, err := memory.Try(ctx, path, fixing)
		if err != nil {
			return nil, err
		}
		var fixes []finding.Suggestion
		for _, f := range s.outcome(path, report).Findings {
			if fix, ok := f.Fix(finding.Safe); ok {
				fixes = append(fixes, fix)
			}
		}
		if len(fixes) == 0 {
			return data, nil
		}
		if data, err = apply.Once(data, fixes); err != nil {
			return nil, err
		}
	}
	return nil, apply.ErrEndless
}

// Outdated looks at the disk, and reports whether a Check might now give something else.
func (s *Session) Outdated(unsaved overlay.Unsaved) bool {
	if s.setup.outdated() {
		s.setup = newSetup(s.flags)
		return true
	}
	for _, memory := range s.memories {
		if memory.Outdated(unsaved) {
			return true
		}
	}
	return false
}
