package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// -r FILE or -c FILE, in the spellings that pip takes.
	include      = regexp.MustCompile(`^\s*(?:-([rc])|--(r)equirement|--(c)onstraint)[\s=]*("[^"]*"|'[^']*'|\S+)`)
	continuation = regexp.MustCompile(`(?m)^([^#\n]*)\\\n`)
	comment      = regexp.MustCompile(`(^|\s)#.*`)
	// --hash and the other options, which end a requirement.
	options  = regexp.MustCompile(`(^|\s)-.*`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// requirementsIn returns a source for each of a folder's requirements files, the main one first.
func (f *Finder) requirementsIn(folder string) []source {
	names := requirementsFiles(folder)
	if i := slices.Index(names, "requirements.txt"); i > 0 {
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	var sources []source
	for _, name := range names {
		sources = append(sources, source{f.readRequirements(inclusion{path: filepath.Join(folder, name)}, map[inclusion]bool{})})
	}
	return sources
}

// inclusion is a file, and whether its lines are constraints.
type inclusion struct {
	path       string
	constraint bool
}

// readRequirements returns the lines of a file and of those that it includes.
func (f *Finder) readRequirements(file inclusion, seen map[inclusion]bool) list {
	if seen[file] {
		return nil
	}
	seen[file], f.inputs[file.path] = true, true
	text, err := readText(file.path)
	if err != nil {
		f.warnings[fmt.Sprintf("%v; the versions that it declares are not known", err)] = true
	}
	var l list
	for line := range strings.SplitSeq(continuation.ReplaceAllString(lineEnds.Replace(text), "$1"), "\n") {
		line = comment.ReplaceAllString(line, "")
		if r, ok := parseRequirement(options.ReplaceAllString(line, "")); ok {
			r.constraint = file.constraint
			l = append(l, r)
		}
		// A file that pip would download, or find by a variable, is left out.
		if m := include.FindStringSubmatch(line); m != nil && !strings.Contains(m[4], "://") && !strings.Contains(m[4], "${") {
			included := inclusion{filepath.Clean(strings.Trim(m[4], `"'`)), m[1]+m[2]+m[3] == "c"}
			if !filepath.IsAbs(included.path) {
				included.path = filepath.Join(filepath.Dir(file.path), included.path)
			}
			l = append(l, f.readRequirements(included, seen)...)
		}
	}
	return l
}

// requirementsFiles returns the names of a folder's requirements*.txt, sorted.
func requirementsFiles(folder string) []string {
	names, _ := fs.Glob(os.DirFS(folder), "requirements*.txt") // The pattern is well formed.
	return names
}

// readText follows a byte order mark, since `pip freeze >` in PowerShell writes UTF-16.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}
