package specimen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"unleak/internal/specimen"
)

// An example on a rule's page is ordinary code. Its last line is an expression
// whose value is dropped, with a comment that says what becomes of that value:
//
//	Probe()  # waits for the collector
var fates = map[string]specimen.Outcome{
	"freed at once":                        specimen.Freed,
	"freed by the collector, as any class": specimen.UntilGC,
	"waits for the collector":              specimen.UntilGC,
	"never freed":                          specimen.Forever,
}

const (
	uncheckedFile = "ULK000"
	// maxSummary is GitHub's limit on a rule's description in SARIF.
	maxSummary = 1024
	maxWidth   = 80
)

var (
	headings = []string{"What it finds", "Why it leaks", "Leaking example", "Fixed example", "When it stays silent"}

	titleLine   = regexp.MustCompile(`^# (ULK\d{3}) ([a-z-]+)\n\n`)
	headingLine = regexp.MustCompile(`(?m)^## .*$`)
	codeBlock   = regexp.MustCompile("(?s)```python\n(.*?)```")
	lastLine    = regexp.MustCompile(`(?s)^(.*\n)([^\n]+)  # ([^\n]+)\n$`)
)

type page struct{ code, name, text, leaking, fixed string }

func pages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "..", "rules", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no rule pages: %v", err)
	}
	var all []page
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text := string(data)
		title, examples := titleLine.FindStringSubmatch(text), codeBlock.FindAllStringSubmatch(text, -1)
		if title == nil || title[2]+".md" != filepath.Base(path) || len(examples) != 2 {
			t.Fatalf("%s: want a title with the rule's code and the file's name, and two examples", path)
		}
		all = append(all, page{title[1], title[2], text, examples[0][1], examples[1][1]})
	}
	return all
}

// runnable turns an example into a specimen, and returns its fate as well.
func runnable(t *testing.T, example string) (specimen.Specimen, string) {
	t.Helper()
	parts := lastLine.FindStringSubmatch(example)
	if parts == nil || fates[parts[3]] == "" {
		t.Fatalf("the last line's comment is not one of %v", fates)
	}
	const layout = "# outcome: %s\n%s\nimport weakref\ndef scenario():\n    return weakref.ref(%s)\n"
	s, err := specimen.Load(write(t, fmt.Sprintf(layout, fates[parts[3]], parts[1], parts[2])))
	if err != nil {
		t.Fatal(err)
	}
	return s, parts[3]
}

func TestPageLayout(t *testing.T) {
	for _, p := range pages(t) {
		got := headingLine.FindAllString(p.text, -1)
		if !slices.EqualFunc(got, headings, func(line, heading string) bool { return line == "## "+heading }) {
			t.Errorf("%s: the headings are %q, want %q", p.name, got, headings)
		}
		if summary := strings.Split(p.text, "\n\n")[1]; strings.HasPrefix(summary, "#") || len(summary) >= maxSummary {
			t.Errorf("%s: want a first paragraph of under %d characters", p.name, maxSummary)
		}
		for i, line := range strings.Split(p.text, "\n") {
			if utf8.RuneCountInString(line) > maxWidth {
				t.Errorf("%s.md:%d: wider than %d columns", p.name, i+1, maxWidth)
			}
		}
	}
}

func TestPageOutcomes(t *testing.T) {
	python := specimen.StartPython(t)
	for _, p := range pages(t) {
		t.Run(p.name+"/leaking", func(t *testing.T) {
			if p.code == uncheckedFile {
				if seen := python.Observe(t, write(t, p.leaking)); !strings.Contains(seen.Error, "SyntaxError") {
					t.Errorf("got %+v, want a SyntaxError", seen)
				}
				return
			}
			s, fate := runnable(t, p.leaking)
			if strings.HasPrefix(fate, "freed") {
				t.Errorf("the leaking example says %q", fate)
			}
			python.Verify(t, s)
		})
		t.Run(p.name+"/fixed", func(t *testing.T) {
			s, fate := runnable(t, p.fixed)
			if !strings.HasPrefix(fate, "freed") {
				t.Errorf("the fixed example says %q", fate)
			}
			python.Verify(t, s)
		})
	}
}

// The examples are checked as a reader would paste them.
func TestPageFindings(t *testing.T) {
	for _, p := range pages(t) {
		t.Run(p.name+"/leaking", func(t *testing.T) {
			findings := check(t, write(t, p.leaking))
			if len(findings) == 0 {
				t.Errorf("no finding, want %s", p.code)
			}
			lines := strings.Split(p.leaking, "\n")
			for _, f := range findings {
				if f.Code != p.code || f.Rule != p.name {
					t.Errorf("want only %s %s: %s", p.code, p.name, describe(f))
				} else if p.code != uncheckedFile && !strings.HasSuffix(lines[f.Location.Start.Line-1], "# leak") {
					t.Errorf("off the marked lines: %s", describe(f))
				}
			}
		})
		t.Run(p.name+"/fixed", func(t *testing.T) {
			for _, f := range check(t, write(t, p.fixed)) {
				t.Errorf("unwanted: %s", describe(f))
			}
		})
	}
}
