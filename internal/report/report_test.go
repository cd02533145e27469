package report

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"unleak/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// span marks the first occurrence of marked in a line of source.
func span(path string, number int, line, marked string) finding.Location {
	prefix, _, _ := strings.Cut(line, marked)
	start := len([]rune(prefix)) + 1
	return finding.Location{
		Path:  path,
		Start: finding.Position{Line: number, Column: start},
		End:   finding.Position{Line: number, Column: start + len([]rune(marked))},
		Lines: []string{line},
	}
}

func newReport(findings ...finding.Finding) *Report {
	return &Report{
		Findings: findings, Version: "1.2.3", WorkDir: "/repo/app", Repository: "/repo",
		Rules: []Rule{
			{"ULK000", "unchecked-file", "A file was not checked.", "# ULK000 unchecked-file\n\nIt could not be read.\n"},
			{"ULK001", "bound-method-hook", "A hook holds its owner.", "# ULK001 bound-method-hook\n\nA method holds its object.\nHold it weakly.\n\n## Example\n\n    hooks = {}\n"},
			{"ULK004", "closure-cycle", "A closure holds its holder.", "# ULK004 closure-cycle\n\nA closure holds what it captures.\n"},
		},
	}
}

func hook() finding.Finding {
	const path, line = "/repo/app/probe.py", "        attach(self.body, self._record)"
	at := span(path, 14, line, "self._record")
	return finding.Finding{
		Code: "ULK001", Rule: "bound-method-hook", Severity: finding.Warning,
		Message: "`Probe` is kept alive by its own forward hook", Location: at, Label: "bound method holds `self`",
		Scope: "Probe.__init__", Origin: "self",
		Chain: []finding.Link{
			{Name: ".body", Message: "`self` holds `body`", Location: span(path, 12, "        self.body = nn.Linear(4, 2)", "self.body")},
			{
				Name: "forward hooks", Message: "`body` holds its forward hooks", Library: "torch <1.13",
				Location: span(path, 14, line, "attach"),
				Through: []finding.Location{
					span("/repo/lib/hooks.py", 3, "    _add(module, hook)", "_add"),
					span("/else where/add.py", 7, "    module.register_forward_hook(hook)", "hook)"),
				},
			},
			{Name: "self._record", Message: "the hooks hold the bound method", Location: at},
			{Name: "self", Message: "a bound method holds `self`"},
		},
		Until: "the cycle collector runs", Costly: "a module",
		Suggestions: []finding.Suggestion{
			{
				Title: "hold the method weakly", Level: finding.Unsafe, Caveat: "the hook stops with its owner",
				Before: []string{line}, After: []string{"        attach(self.body, weak(self._record))"},
			},
			{Title: "remove the hook when it is done"},
		},
	}
}

func samples() *Report {
	start := finding.Position{Line: 1, Column: 1}
	return newReport(
		hook(),
		finding.Finding{
			Code: "ULK000", Rule: "unchecked-file", Severity: finding.Error, Message: "the file cannot be read",
			Location: finding.Location{Path: "/repo/app/gone.py", Start: start, End: start},
		},
		finding.Finding{
			Code: "ULK004", Rule: "closure-cycle", Severity: finding.Note, Message: "a long closure", Label: "captures `self`",
			Location: finding.Location{
				Path: "/repo/app/long.py", Start: finding.Position{Line: 98, Column: 10}, End: finding.Position{Line: 102, Column: 2},
				Lines: []string{"self.f = lambda: (", "    self.a,", "    self.b,", "    self.c,", ")"},
			},
			Origin: "self", Chain: []finding.Link{{Name: ".f", Message: "`self` may hold `f`", Unproven: true}},
		},
		finding.Finding{
			Code: "ULK004", Rule: "closure-cycle", Severity: finding.Warning, Message: "wide characters", Label: "here",
			Location: span("/repo/app/é #1%:.py", 2, "\tself.表['😀e\u0301'] = lambda: self", "lambda: self"),
		},
	)
}

func render(t *testing.T, name string, r *Report) string {
	t.Helper()
	format, err := FormatNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := format(r, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("output differs; -update accepts it:\n%s", udiff.Unified(path, "got", string(want), got))
	}
}

func TestGolden(t *testing.T) {
	for _, name := range FormatNames() {
		t.Run(name, func(t *testing.T) { golden(t, name, render(t, name, samples())) })
	}
}

func TestColourChangesNoText(t *testing.T) {
	coloured := samples()
	coloured.Colour = true
	for name, wantColour := range map[string]bool{"full": true, "concise": true, "json": false, "sarif": false} {
		got, plain := render(t, name, coloured), render(t, name, samples())
		if (got != plain) != wantColour {
			t.Errorf("%s: coloured is %t, want %t", name, got != plain, wantColour)
		}
		if regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(got, "") != plain {
			t.Errorf("%s: the text differs under the colours", name)
		}
	}
}

// everywhere returns a report with the text in each field that user code reaches.
func everywhere(text string) *Report {
	at := span("/repo/app/"+text+".py", 1, "x = "+text, "x")
	return newReport(finding.Finding{
		Code: "ULK001", Rule: "bound-method-hook", Message: text, Location: at, Label: text,
		Scope: text, Origin: text, Until: text, Costly: text,
		Chain:       []finding.Link{{Name: text, Message: text, Library: text, Location: at, Through: []finding.Location{at}}},
		Suggestions: []finding.Suggestion{{Title: text, Action: text, Caveat: text, Edits: []finding.Edit{{Start: at.Start, End: at.Start}}, Before: []string{text}, After: []string{text}}},
	})
}

func TestControlsStayText(t *testing.T) {
	for _, control := range []string{"\x1b", "\a", "\r", "\x00", "\x7f", "\u009b", "\x9b", "\u202e", "\u2028", "\nforged"} {
		for _, name := range FormatNames() {
			if got := render(t, name, everywhere("a"+control+"b")); strings.Contains(got, control) {
				t.Errorf("%q gets through %s", control, name)
			}
		}
	}
}

func TestJSONKeepsTextExactly(t *testing.T) {
	const text = "a\x1b\u009b\u202e\n[b](c)😀"
	var got jsonReport
	if err := json.Unmarshal([]byte(render(t, "json", everywhere(text))), &got); err != nil {
		t.Fatal(err)
	}
	if f := got.Findings[0]; f.Message != text || f.Location.Path != text+".py" {
		t.Errorf("got message %q in %q", f.Message, f.Location.Path)
	}
}

func TestNoFindingsIsAnEmptyList(t *testing.T) {
	for name, want := range map[string]string{"json": `"findings": []`, "sarif": `"results": []`} {
		if got := render(t, name, newReport()); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", name, want, got)
		}
	}
}

func TestSummary(t *testing.T) {
	for got, want := range map[string]string{
		Tally{}.Summary():                                       "No Python files found.",
		Tally{Files: 1, HiddenNotes: 2}.Summary():               "Checked 1 file: no findings. --strict adds 2 notes.",
		Tally{Findings: samples().Findings, Files: 4}.Summary(): "Checked 4 files: 1 error, 2 warnings, 1 note.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
