// Package analysis checks one file: it runs every stage from the syntax tree
// to the findings, and loads what the file imports when a name needs it.
package analysis

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"unleak/internal/finding"
	"unleak/internal/fix"
	"unleak/internal/graph"
	"unleak/internal/lower"
	"unleak/internal/model"
	"unleak/internal/reflow"
	"unleak/internal/resolve"
	"unleak/internal/retention"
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

// Analyzer checks the files of one project. It is safe for concurrent use.
type Analyzer struct {
	loader *resolve.Loader
	engine *summary.Engine
	books  *notebooks

	fixing fix.Options
}

// New returns an Analyzer for the project.
func New(project Project) (*Analyzer, error) { return NewReading(project, parser.ReadFile) }

// NewReading returns an Analyzer that gets each file's bytes from readFile, which
// is called concurrently. What it has read it keeps, so an edit needs a new Analyzer.
func NewReading(project Project, readFile func(path string) ([]byte, error)) (*Analyzer, error) {
	models, err := model.Load(project.Requires, project.Models...)
	if err != nil {
		return nil, err
	}
	loader := resolve.NewLoader(project.Roots)
	books := &notebooks{readFile: readFile}
	loader.ReadFile = books.read
	resolver := resolve.New(loader, models)
	resolver.LongLived = project.LongLived
	return &Analyzer{loader: loader, engine: summary.New(resolver), books: books, fixing: fix.Options{HelperModule: project.HelperModule, Style: project.Style}}, nil
}

// Observe tells o what each module's imports rest on. It is called before the first Check.
func (a *Analyzer) Observe(o resolve.Observer) { a.loader.Observer = o }

// Expect has imports find the files for which unsaved holds, although they are not on disk. It is called before the first Check.
func (a *Analyzer) Expect(unsaved func(path string) bool) { a.loader.Unsaved = unsaved }

// Imports returns what the checks have read for which file. It outlives the Analyzer.
func (a *Analyzer) Imports() *resolve.ImportGraph { return a.loader.Imports }

// Check returns the findings of every rule and severity that lie in the file
// at the absolute path, in no set order, but for those that its comments
// suppress. A file that cannot be read, parsed or analysed gives a ULK000 finding.
func (a *Analyzer) Check(path string) (findings []finding.Finding) {
	defer func() { a.books.place(path, findings) }()
	defer func() {
		if cause := recover(); cause != nil {
			findings = append(findings, unchecked(start(path), fmt.Sprintf("internal error: %v", cause)))
		}
	}()
	module, err := a.loader.Load(path)
	if err != nil {
		return []finding.Finding{unreadable(path, err)}
	}
	findings = a.books.brokenCells(path)
	finder, planner := retention.NewFinder(a.engine, module), fix.NewPlanner(module, a.fixing)
	for _, f := range module.Funcs {
		if finder.Exhausted() {
			findings = append(findings, unchecked(retention.Locate(module, f.Node), "the rest of the file, since "+graph.ErrWork.Error()))
			break
		}
		findings = checkFunction(finder, planner, f, findings)
	}
	findings = suppress.Apply(path, module.File, findings)
	planner.Suggest(findings)
	stamp(findings, module.File)
	return findings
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

// checkFunction adds the findings of f. A panic costs only that function.
func checkFunction(finder *retention.Finder, planner *fix.Planner, f *lower.Func, before []finding.Finding) (findings []finding.Finding) {
	findings = before
	defer func() {
		if cause := recover(); cause != nil {
			findings = append(findings, unchecked(retention.Locate(f.Module(), f.Node), fmt.Sprintf("internal error in `%s`: %v", f.Name, cause)))
		}
	}()
	err := finder.Find(f, func(chain *retention.Chain) {
		if found, leaks := rules.Judge(chain); leaks {
			var kept *finding.Finding
			if findings, kept = merge(findings, found); kept != nil {
				planner.Add(kept, chain)
			}
		}
	})
	if err != nil {
		findings = append(findings, unchecked(retention.Locate(f.Module(), f.Node), fmt.Sprintf("`%s`, since %v", f.Name, err)))
	}
	return findings
}

// merge keeps one finding for each line and rule, however many callers reach it:
// the most severe, and of those the one with the shortest chain. It also
// returns the new finding in its place, or nil if that was dropped.
func merge(findings []finding.Finding, found finding.Finding) ([]finding.Finding, *finding.Finding) {
	i := slices.IndexFunc(findings, func(f finding.Finding) bool {
		return f.Location.Start == found.Location.Start || f.Code == found.Code && f.Location.Start.Line == found.Location.Start.Line
	})
	if i < 0 {
		findings = append(findings, found)
		return findings, &findings[len(findings)-1]
	}
	if other := findings[i]; found.Severity > other.Severity || found.Severity == other.Severity && len(found.Chain) < len(other.Chain) {
		findings[i] = found
		return findings, &findings[i]
	}
	return findings, nil
}

func start(path string) finding.Location {
	first := finding.Position{Line: 1, Column: 1}
	return finding.Location{Path: path, Start: first, End: first}
}

func unreadable(path string, err error) finding.Finding {
	at := start(path)
	var syntax *parser.Error
	var file *fs.PathError
	switch {
	case errors.As(err, &syntax):
		at.Start = finding.Position{Line: syntax.Line, Column: syntax.Column}
		at.End = at.Start
		return unchecked(at, syntax.Message)
	case errors.As(err, &file):
		err = file.Err
	}
	return unchecked(at, "cannot read the file: "+err.Error())
}

func unchecked(at finding.Location, cause string) finding.Finding {
	return finding.Finding{
		Code: rules.Unchecked.Code, Rule: rules.Unchecked.Name, Severity: finding.Error,
		Message: "not checked: " + cause, Location: at,
	}
}
