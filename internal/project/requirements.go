package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// declared maps distribution names to version specifiers. The first specifier
// for a name stands, so that a pin for development does not narrow the range
// that the project supports.
type declared map[string]string

var (
	// name [extras] (specifier), before any marker, URL or pip option.
	requirement  = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?((?:[\s,]*[<>=!~]+\s*[\w.*+!-]+)+)`)
	clause       = regexp.MustCompile(`([<>=!~^]*)\s*([\w.*+!-]+)`)
	include      = regexp.MustCompile(`^\s*(?:-r|--requirement)[\s=]*([^\s#]+)`)
	continuation = regexp.MustCompile(`(?m)^([^#\n]*)\\\n`)
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	separators   = regexp.MustCompile(`[-_.]+`)
)

// readFolder reads what a project needs to run before what it may also use.
func (d declared) readFolder(root string, manifest *pyproject) error {
	manifest.declareRequired(d)
	seen := map[string]bool{}
	for _, name := range slices.Concat([]string{"requirements.txt"}, requirementsFiles(root)) {
		if err := d.readRequirements(filepath.Join(root, name), seen); err != nil {
			return err
		}
	}
	manifest.declareOptional(d)
	return nil
}

func (d declared) readRequirements(path string, seen map[string]bool) error {
	if seen[path] {
		return nil
	}
	seen[path] = true
	text, err := readText(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(continuation.ReplaceAllString(lineEnds.Replace(text), "$1")) {
		m := include.FindStringSubmatch(line)
		if m == nil {
			d.addRequirement(line)
			continue
		}
		included := m[1]
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		if err := d.readRequirements(included, seen); err != nil {
			return err
		}
	}
	return nil
}

// addRequirement takes a line such as `torch[opt] >=1.8.*, <2 ; os_name == "posix"`.
// A line that names no versions declares nothing.
func (d declared) addRequirement(line string) {
	if m := requirement.FindStringSubmatch(line); m != nil {
		var clauses []string
		for _, c := range clause.FindAllStringSubmatch(m[2], -1) {
			clauses = append(clauses, c[1]+c[2])
		}
		d.add(m[1], clauses)
	}
}

func (d declared) add(name string, clauses []string) {
	name = strings.ToLower(separators.ReplaceAllString(name, "-"))
	if _, ok := d[name]; !ok && len(clauses) > 0 {
		d[name] = strings.Join(clauses, ",")
	}
}

// requirementsFiles returns the names of a folder's requirements*.txt, sorted.
func requirementsFiles(folder string) []string {
	names, _ := fs.Glob(os.DirFS(folder), "requirements*.txt") // The pattern is well formed.
	return names
}

// readText reads a file, which is empty if it is missing. It follows a byte
// order mark, since `pip freeze >` in PowerShell writes UTF-16.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}
