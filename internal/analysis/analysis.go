// Package analysis checks one file: it runs every stage from the syntax tree
// to the findings, and loads what the file imports when a name needs it.
package analysis

import "unleak/internal/finding"

// Project is what the analysis needs to know about the code around a file.
type Project struct {
	// Roots are absolute folders that absolute imports are looked up in, after
	// the folder that holds the importing file's top-level package.
	Roots []string
	// Requires maps a normalised distribution name to the version specifier
	// that the project declares, such as "torch" to ">=1.8.*,<=1.11.0".
	Requires map[string]string
}

// Analyzer checks the files of one project. It is safe for concurrent use.
type Analyzer struct{}

// New returns an Analyzer for the project.
func New(project Project) (*Analyzer, error) { return &Analyzer{}, nil }

// Check returns the findings of every rule and severity that lie in the file
// at the absolute path, in no set order. A file that cannot be read, parsed or
// analysed gives a ULK000 finding.
func (a *Analyzer) Check(path string) []finding.Finding { return nil }
