package fix_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/analysis"
	fixing "unleak/internal/apply"
	"unleak/internal/finding"
	"unleak/internal/fix"
	"unleak/internal/overlay"
)

// Each archive in testdata/differential has parts that are named "KIND [FORM] description". A pattern is code that a form
// fixes. It meets surroundings, whose kind says what the fixes may do. Whichever of the two has a line $BODY takes the other
// there, inside a random choice of the archive's nestings. A pattern's line "$NAME = text" defines that word for the
// surroundings. In an archive without patterns, each surrounding is a whole program.
const (
	// harmless is fixed by the form at its own level, prints the same, and frees more.
	harmless = "harmless"
	// unproven prints the same after the safe fixes.
	unproven = "unproven"
	// fails shows that a fix would fail, and prints the same after the unsafe fixes too.
	fails = "fails"
	// held has several chains on one object. It is either freed, or unchanged with a title that says why.
	held = "held"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of TestDifferential")
	meets = flag.Int("meets", 3, "how many patterns meet each surrounding in TestDifferential; with many, all do")
)

// payload is what the programs leak, and the runner counts.
const payload = "class Payload:\n    pass\n\n\n"

type part struct{ kind, form, name, code string }

func partsOf(path string) (patterns, nestings, surroundings []part) {
	for _, file := range must(txtar.ParseFile(path)).Files {
		words := strings.Fields(file.Name)
		p := part{kind: words[0], name: strings.Join(words[1:], "_"), code: string(file.Data)}
		if _, ok := fix.AppliedForms()[words[1]]; ok {
			p.form = words[1]
		}
		switch p.kind {
		case "pattern":
			patterns = append(patterns, p)
		case "nesting":
			nestings = append(nestings, p)
		case harmless, unproven, fails, held:
			surroundings = append(surroundings, p)
		default:
			panic(path + " has a part of no known kind: " + file.Name)
		}
	}
	return patterns, nestings, surroundings
}

var (
	bodyLine   = regexp.MustCompile(`(?m)^( *)\$BODY\n`)
	definition = regexp.MustCompile(`(?m)^(\$[A-Z]+) = (.*)\n`)
	filledLine = regexp.MustCompile(`(?m)^.`)
)

func nest(outer, inner string) string {
	return bodyLine.ReplaceAllStringFunc(outer, func(line string) string {
		return filledLine.ReplaceAllString(inner, strings.TrimSuffix(line, "$BODY\n")+"$0")
	})
}

func combine(pattern, surrounding part, nestings []part, random *rand.Rand) part {
	outer, inner := surrounding.code, pattern.code
	if bodyLine.MatchString(inner) {
		outer, inner = inner, outer
	}
	for _, i := range random.Perm(len(nestings))[:min(random.IntN(3), len(nestings))] {
		inner = nest(nestings[i].code, inner)
	}
	code := nest(outer, inner)
	for _, word := range definition.FindAllStringSubmatch(pattern.code, -1) {
		code = strings.ReplaceAll(definition.ReplaceAllString(code, ""), word[1], word[2])
	}
	return part{surrounding.kind, pattern.form, surrounding.name + "/" + pattern.name, code}
}

// programsOf deals the patterns out to the surroundings in turn, so that each meets about as many.
func programsOf(path string) (programs []part) {
	patterns, nestings, surroundings := partsOf(path)
	if len(patterns) == 0 {
		return surroundings
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	random.Shuffle(len(patterns), func(i, j int) { patterns[i], patterns[j] = patterns[j], patterns[i] })
	for i, surrounding := range surroundings {
		count := min(*meets, len(patterns))
		if i == 0 {
			count = len(patterns)
		}
		for range count {
			programs = append(programs, combine(patterns[len(programs)%len(patterns)], surrounding, nestings, random))
		}
	}
	return programs
}

// trial is a program in a folder of its own, as it is after the fixes of one level.
type trial struct {
	path, source string
	// findings are those from before the fixes.
	findings []finding.Finding
	seen     struct {
		Output, Error string
		Left, Kept    int
	}
}

// newTrial writes the program. What stands before a line "# main.py" is the module `library`, which is not fixed.
func newTrial(t *testing.T, folder, code string) *trial {
	t.Helper()
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if library, main, ok := strings.Cut(code, "# main.py\n"); ok {
		write(t, filepath.Join(folder, "library.py"), library)
		code = main
	}
	return &trial{path: write(t, filepath.Join(folder, "main.py"), payload+code), source: payload + code}
}

// fixTrials does what `--strict --fix` does. The trials are by path, and those that it changes are returned.
func fixTrials(t *testing.T, trials map[string]*trial, least finding.Level) (changed []*trial) {
	t.Helper()
	var workspace fixing.Workspace
	var found []finding.Finding
	for _, trial := range trials {
		found = append(found, trial.findings...)
	}
	for stale := workspace.Pass(found, least); len(stale) > 0; stale = workspace.Pass(found, least) {
		analyzer := must(analysis.NewOver(analysis.Project{}, overlay.New(workspace.Unsaved), nil))
		found = nil
		for _, path := range stale {
			found = append(found, analyzer.Check(path)...)
		}
	}
	for path, err := range workspace.Failures() {
		t.Errorf("%v:\n%s", err, trials[path].source)
	}
	for _, change := range workspace.Changes() {
		fixed := &trial{source: string(change.After)}
		fixed.path = write(t, fixedPath(change.Path, least), fixed.source)
		changed = append(changed, fixed)
	}
	return changed
}

func fixedPath(path string, least finding.Level) string { return fmt.Sprintf("%s.%d", path, least) }

func runTrials(t *testing.T, trials []*trial) {
	t.Helper()
	var paths strings.Builder
	for _, trial := range trials {
		fmt.Fprintln(&paths, trial.path)
	}
	python := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("UNLEAK_TEST_PYTHON"), "python3"), "-I", "-B", "testdata/run_programs.py")
	python.Stdin, python.Stderr = strings.NewReader(paths.String()), os.Stderr
	answers := json.NewDecoder(bytes.NewReader(must(python.Output())))
	for _, trial := range trials {
		if err := answers.Decode(&trial.seen); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDifferential(t *testing.T) {
	for _, archive := range must(filepath.Glob("testdata/differential/*.txtar")) {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) {
			t.Parallel()
			programs, folder := programsOf(archive), must(filepath.EvalSymlinks(t.TempDir()))
			analyzer, byPath := must(analysis.New(analysis.Project{})), map[string]*trial{}
			var trials []*trial
			for i, program := range programs {
				before := newTrial(t, filepath.Join(folder, fmt.Sprint(i)), program.code)
				before.findings = analyzer.Check(before.path)
				trials, byPath[before.path] = append(trials, before), before
			}
			trials = slices.Concat(trials, fixTrials(t, byPath, finding.Safe), fixTrials(t, byPath, finding.Unsafe))
			runTrials(t, trials)
			for _, trial := range trials {
				byPath[trial.path] = trial
			}
			for i, program := range programs {
				t.Run(program.name, func(t *testing.T) {
					before := trials[i]
					switch {
					case strings.Contains(before.seen.Error, "No module named 'torch'") && os.Getenv("CI") != "true":
						t.Skip("needs torch: set UNLEAK_TEST_PYTHON to a Python that has it")
					case before.seen.Error != "" || len(before.findings) == 0 || slices.ContainsFunc(before.findings, func(f finding.Finding) bool { return f.Code == "ULK000" }):
						t.Fatalf("want a program that runs and has a finding, got %+v and %d findings from:\n%s", before.seen, len(before.findings), before.source)
					}
					for _, least := range []finding.Level{finding.Safe, finding.Unsafe} {
						after := cmp.Or(byPath[fixedPath(before.path, least)], before)
						if fault := judge(program, least, before, after); fault != "" {
							t.Fatalf("the %s fixes %s\nbefore: %+v\nafter:  %+v\n%s", least, fault, before.seen, after.seen, after.source)
						}
					}
				})
			}
		})
	}
}

// judge says what the fixes of a level did wrong, or returns "".
func judge(program part, least finding.Level, before, after *trial) string {
	suggests := func(is func(finding.Suggestion) bool) bool {
		return slices.ContainsFunc(before.findings, func(f finding.Finding) bool { return slices.ContainsFunc(f.Suggestions, is) })
	}
	form := fix.AppliedForms()[program.form]
	due := program.kind == harmless && least <= form.Level
	switch {
	case program.kind == unproven && least == finding.Unsafe:
	case after.seen.Output != before.seen.Output || after.seen.Error != "":
		return "change the output"
	case due && !suggests(func(s finding.Suggestion) bool { return s.Action == form.Action && s.Level == form.Level }):
		return "do not include " + program.form
	case due && after.seen.Left >= before.seen.Left && after.seen.Kept >= before.seen.Kept, program.kind == held && after != before && after.seen.Left > 0:
		return "free nothing"
	case program.kind == held && after == before && least == finding.Unsafe &&
		!suggests(func(s finding.Suggestion) bool { return strings.Contains(s.Title, "frees nothing") }):
		return "are withheld without a reason"
	}
	return ""
}

func TestEveryFormIsCompared(t *testing.T) {
	missing := fix.AppliedForms()
	for _, archive := range must(filepath.Glob("testdata/differential/*.txtar")) {
		for _, program := range programsOf(archive) {
			if program.kind == harmless && program.form == "" {
				t.Errorf("%s: %s names no form", archive, program.name)
			} else if program.kind == harmless {
				delete(missing, program.form)
			}
		}
	}
	delete(missing, "weak-method") // It is meant to change what the program does.
	for form := range missing {
		t.Errorf("no harmless program is fixed by %s", form)
	}
}
