// Package analysis checks one file: it runs every stage from the syntax tree
// to the findings, and loads what the file imports when a name needs it.
package analysis

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"

	"unleak/internal/finding"
	"unleak/internal/fix"
	"unleak/internal/model"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/reflow"
	"unleak/internal/resolve"
	"unleak/internal/summary"
	"unleak/internal/suppress"
	"unleak/parser"
	"unleak/rules"
)

// Project is what the analysis needs to know about the code around a file.
type Project struct {
	// Roots are absolute folders that absolute imports are looked up in, after
	// the folder that holds the importing file's top-level package.
	Roots []string
	// Requires maps a normalised distribution name to the version specifier
	// that the project declares, such as "torch" to ">=1.8.*,<=1.11.0".
	Requires map[string]string
	// HelperModule is the module from which fixed code imports the weak callback.
	// If it is empty, each package gets a module for it.
	HelperModule string
	// Models are the user's own, which add to the built-in ones.
	Models []*model.File
	// LongLived names the classes whose instances last as long as the process, so
	// that nothing is reported for keeping one. A name is dotted, or the class's alone.
	LongLived []string
	// Style is how the project's formatter and linter want fixed code.
	Style reflow.Style
}

// Analyzer checks the files of one project, as they are when it first looks at each. It is safe for concurrent use.
type Analyzer struct {
	loader *resolve.Loader
	engine *summary.Engine
	store  *query.Store
	books  *notebooks

	fixing fix.Options
}

// New returns an Analyzer for the project's files on disk.
func New(project Project) (*Analyzer, error) { return NewOver(project, overlay.New(nil), nil) }

// NewOver returns an Analyzer for the files of a view. If there is a store, which is over
// the same view, it computes only what that cannot recall, and keeps its results there.
func NewOver(project Project, view *overlay.View, store *query.Store) (*Analyzer, error) {
	models, err := model.Load(project.Requires, project.Models...)
	if err != nil {
		return nil, err
	}
	loader, books := resolve.NewLoader(project.Roots), &notebooks{}
	loader.View, loader.Python, loader.Marks, loader.Traces = view, books.python, suppress.Addressed, store != nil
	resolver := resolve.New(loader, models)
	resolver.LongLived = project.LongLived
	a := &Analyzer{loader: loader, engine: summary.New(resolver), store: store, books: books, fixing: fix.Options{HelperModule: project.HelperModule, Style: project.Style}}
	a.engine.Notable = rules.Notable
	if store != nil {
		a.engine.Store, store.Digest = store, loader.Digest
	}
	return a, nil
}

// Check is the findings of Report, for a caller that does not cancel.
func (a *Analyzer) Check(path string) []finding.Finding {
	report, _ := a.Report(context.Background(), path, true)
	return report.Findings
}

// Report returns the findings of every rule and severity that lie in the file at the absolute path, in no
// set order, but for those that its comments suppress. They have their Source only if that is asked for. A
// file that cannot be read, parsed or analysed gives a ULK000 finding. The only error is that of ctx.
func (a *Analyzer) Report(ctx context.Context, path string, withSource bool) (report query.Report, err error) {
	engine := a.engine.Fork(ctx)
	if stored := a.verified(engine, path); stored != nil {
		return Restore(a.loader.View, path, stored, withSource), nil
	}
	report.Findings = a.findings(engine, path)
	// A check that was cut short has taken that for an internal error.
	if err := ctx.Err(); err != nil {
		return query.Report{}, err
	}
	for _, unread := range engine.Unread() {
		engine.ReadsFile(unread) // A summary has only its path, and the report says why.
		_, cause := a.loader.Load(unread)
		report.Unread = append(report.Unread, query.Failure{Path: unread, Cause: overlay.Cause(cause).Error()})
	}
	bare := report
	bare.Findings = slices.Clone(report.Findings)
	for i := range bare.Findings {
		bare.Sourced, bare.Findings[i].Source = bare.Sourced || bare.Findings[i].Source != "", ""
	}
	if a.store != nil {
		a.store.KeepReport(path, &bare, &engine.Trace, engine.Uses())
	}
	if !withSource {
		return bare, nil
	}
	return report, nil
}

// findings is the check of one file.
func (a *Analyzer) findings(engine *summary.Engine, path string) (findings []finding.Finding) {
	var loaded resolve.Loaded
	defer func() {
		if cause := recover(); cause != nil {
			findings = append(findings, rules.Interrupted(start(path), cause, ""))
		}
		a.books.place(path, findings)
		readLocations(engine, path, findings)
		if a.unload(loaded); len(findings) == 0 {
			loaded.Recycle()
		}
	}()
	loaded, err := a.loader.Load(path)
	if err != nil {
		return []finding.Finding{unreadable(path, err)}
	}
	module := loaded.Module
	// Most files have no finding and no comment for us, and need no tree.
	tree := func() *parser.File {
		if loaded.Tree == nil {
			loaded.Tree = a.loader.Parse(module)
		}
		return loaded.Tree
	}
	planner := fix.NewPlanner(module, tree, a.fixing)
	findings = append(a.books.brokenCells(path), rules.Check(engine, module, planner)...)
	if len(findings) == 0 && !loaded.Marked {
		return nil
	}
	findings = suppress.Apply(path, tree(), findings)
	planner.Suggest(findings)
	stamp(findings, tree())
	return findings
}

func (a *Analyzer) unload(loaded resolve.Loaded) {
	if loaded.Tree != nil {
		loaded.Tree.Release()
	}
	if loaded.Module != nil {
		for _, module := range a.loader.Unload(loaded.Module) {
			a.engine.Forget(module)
		}
	}
}

// stamp ties the findings to the text that they were found in, and those that
// have edits to its bytes too.
func stamp(findings []finding.Finding, file *parser.File) {
	digest := sync.OnceValue(func() [sha256.Size]byte {
		data, _ := file.Encode(file.Source) // Only an edited source can fail.
		return sha256.Sum256(data)
	})
	for i, f := range findings {
		findings[i].Source = file.Source
		if _, ok := f.Fix(finding.Unsafe); ok {
			findings[i].Digest = digest()
		}
	}
}

func start(path string) finding.Location {
	first := finding.Position{Line: 1, Column: 1}
	return finding.Location{Path: path, Start: first, End: first}
}

func unreadable(path string, err error) finding.Finding {
	at := start(path)
	var syntax *parser.Error
	if errors.As(err, &syntax) {
		at.Start = finding.Position{Line: syntax.Line, Column: syntax.Column}
		at.End = at.Start
		return rules.NotChecked(at, syntax.Message)
	}
	return rules.NotChecked(at, "cannot read the file: "+overlay.Cause(err).Error())
}
