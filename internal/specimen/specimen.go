// Package specimen lets tests list the Python programs whose lifetimes are
// known, and run them on real Python.
//
// A specimen is a module, or a folder with an __init__.py. Its first line is
//
//	# outcome: freed | until-gc | forever
//
// and its scenario() returns a weak reference to the object in question. A line
// where a finding is right ends in "# leak"; a specimen without one is safe. The
// finding is an error if the object lives forever, and otherwise a warning. One
// more comment line may say that less is expected:
//
//	# expect: warning
//	# expect: note
//	# expect: miss -- reason
//
// Any other line that gets a finding ends in its severity and code, such as "# note ULK016".
package specimen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Outcome is what becomes of an object once its scenario has returned.
type Outcome string

// The outcomes, observed with the collector disabled.
const (
	Freed   Outcome = "freed"    // by reference counting
	UntilGC Outcome = "until-gc" // by gc.collect()
	Forever Outcome = "forever"  // not by three collections
)

// Report is how the analysis answers a leak.
type Report string

// The reports. The values are the words of an "# expect:" line.
const (
	AsError   Report = "error"
	AsWarning Report = "warning"
	AsNote    Report = "note"
	Missed    Report = "miss"
)

// Line is one line of one file.
type Line struct {
	Path   string
	Number int
}

// Specimen is one program and what is known about it.
type Specimen struct {
	// Family is the folder that holds the specimen; Name has no ".py".
	Family, Name string
	// Files are absolute paths. The first has the header and scenario().
	Files   []string
	Outcome Outcome
	// Marks are the lines that end in "# leak".
	Marks []Line
	// Others are the lines that end in a severity and a code, with those two words.
	Others map[Line]string
	// Expect is the word of the "# expect:" line, if there is one, and Reason says why a leak is missed.
	Expect Report
	Reason string
}

// Leaks tells whether a finding is wanted.
func (s Specimen) Leaks() bool { return len(s.Marks) > 0 }

// Want returns the report that the specimen should get on its marked lines.
func (s Specimen) Want() Report {
	switch {
	case s.Expect != "":
		return s.Expect
	case !s.Leaks():
		return Missed
	case s.Outcome == Forever:
		return AsError
	}
	return AsWarning
}

func (s Specimen) String() string { return s.Family + "/" + s.Name }

var (
	header = regexp.MustCompile(`^# outcome: (freed|until-gc|forever)$`)
	label  = regexp.MustCompile(`^# expect: (?:(warning|note)(?: -- .+)?|(miss) -- (.+))$`)
	other  = regexp.MustCompile(`  # (note|warning|error) ULK\d{3}$`)
)

// Label returns the severity and code that end a line of source, or "".
func Label(line string) string { return strings.TrimPrefix(other.FindString(line), "  # ") }

// List loads every specimen in the family folders of root, ordered by path.
func List(root string) ([]Specimen, error) {
	paths, err := fs.Glob(os.DirFS(root), "*/[^._]*")
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no specimens in %s", root)
	}
	specimens := make([]Specimen, len(paths))
	for i, path := range paths {
		if specimens[i], err = Load(filepath.Join(root, path)); err != nil {
			return nil, err
		}
	}
	return specimens, nil
}

// Load reads the specimen at path, which is a module or a package's folder.
func Load(path string) (Specimen, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Specimen{}, err
	}
	s := Specimen{
		Family: filepath.Base(filepath.Dir(path)),
		Name:   strings.TrimSuffix(filepath.Base(path), ".py"),
		Others: map[Line]string{},
	}
	if s.Files, err = sources(path); err != nil {
		return Specimen{}, err
	}
	for _, file := range s.Files {
		if err := s.readComments(file); err != nil {
			return Specimen{}, err
		}
	}
	if err := s.contradiction(); err != nil {
		return Specimen{}, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// sources returns a specimen's files, the entry file first.
func sources(path string) ([]string, error) {
	if filepath.Ext(path) == ".py" {
		return []string{path}, nil
	}
	files := []string{filepath.Join(path, "__init__.py")}
	err := filepath.WalkDir(path, func(file string, _ fs.DirEntry, err error) error {
		if filepath.Ext(file) == ".py" && file != files[0] {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

func (s *Specimen) readComments(file string) error {
	source, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for i, text := range strings.Split(string(source), "\n") {
		text = strings.TrimSpace(text)
		switch {
		case i == 0 && file == s.Files[0]:
			match := header.FindStringSubmatch(text)
			if match == nil {
				return fmt.Errorf(`%s:1: want "# outcome:" and freed, until-gc or forever`, file)
			}
			s.Outcome = Outcome(match[1])
		case strings.HasSuffix(text, "# leak"):
			s.Marks = append(s.Marks, Line{file, i + 1})
		case Label(text) != "":
			s.Others[Line{file, i + 1}] = Label(text)
		case strings.HasPrefix(text, "# expect:"):
			match := label.FindStringSubmatch(text)
			if match == nil {
				return fmt.Errorf(`%s:%d: want "# expect:" and warning, note or miss -- reason`, file, i+1)
			}
			s.Expect, s.Reason = Report(match[1]+match[2]), match[3]
		}
	}
	return nil
}

// contradiction accepts until-gc with or without a mark, because every class is
// in a cycle with itself.
func (s *Specimen) contradiction() error {
	switch {
	case s.Outcome == Freed && s.Leaks():
		return errors.New(`the object is freed, but a line is marked "# leak"`)
	case s.Outcome == Forever && !s.Leaks():
		return errors.New(`the object lives forever, but no line is marked "# leak"`)
	case !s.Leaks() && slices.ContainsFunc(slices.Collect(maps.Values(s.Others)), func(label string) bool { return !strings.HasPrefix(label, "note") }):
		return errors.New(`a safe specimen may have notes, and no more`)
	case s.Expect != "" && !s.Leaks():
		return errors.New(`there is an "# expect:" line, but no line is marked "# leak"`)
	}
	return nil
}
