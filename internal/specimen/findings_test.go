package specimen_test

import (
	"fmt"
	"slices"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// families gives the rule codes that are right for each folder of specimens.
var families = map[string]struct {
	codes []string
	core  bool
}{
	"bound-method-hook": {[]string{"ULK001"}, true},
	"class-key-cache":   {[]string{"ULK002"}, true},
	"autograd-ctx":      {[]string{"ULK003"}, true},
	"closure-cycle":     {[]string{"ULK004"}, true},
	"recursive-closure": {[]string{"ULK005"}, true},
	// A generator made by the object's own method fits both rules.
	"bound-method-attr":  {[]string{"ULK006", "ULK004"}, true},
	"method-cache":       {[]string{"ULK007"}, false},
	"argument-cache":     {[]string{"ULK007"}, false},
	"tensor-hook":        {[]string{"ULK008"}, false},
	"graph-accumulation": {[]string{"ULK009"}, false},
	"weak-container":     {[]string{"ULK010"}, false},
	"finalizer":          {[]string{"ULK011"}, false},
	"dead-weakref":       {[]string{"ULK012"}, false},
	// So does a bound method that joins a process-wide registry.
	"global-registry": {[]string{"ULK013", "ULK001"}, false},
	"exception-cycle": {[]string{"ULK014"}, false},
	"frame-cycle":     {[]string{"ULK014"}, false},
	"back-reference":  {[]string{"ULK015"}, false},
	"local-class":     {[]string{"ULK016"}, false},
}

func check(t *testing.T, files ...string) []finding.Finding {
	t.Helper()
	analyzer, err := analysis.New(analysis.Project{})
	if err != nil {
		t.Fatal(err)
	}
	var findings []finding.Finding
	for _, file := range files {
		findings = append(findings, analyzer.Check(file)...)
	}
	return findings
}

func describe(f finding.Finding) string {
	return fmt.Sprintf("%s:%d: %s[%s] %s", f.Location.Path, f.Location.Start.Line, f.Severity, f.Code, f.Message)
}

// judge returns how the specimen's leak was reported, and the default findings
// that are off its marked lines or have another code.
func judge(s specimen.Specimen, codes []string, findings []finding.Finding) (specimen.Report, []finding.Finding) {
	report := specimen.Missed
	var wrong []finding.Finding
	for _, f := range findings {
		line := specimen.Line{Path: f.Location.Path, Number: f.Location.Start.Line}
		right := slices.Contains(s.Marks, line) && slices.Contains(codes, f.Code)
		switch {
		case f.Severity > finding.Note && right:
			report = specimen.ByDefault
		case f.Severity > finding.Note:
			wrong = append(wrong, f)
		case right && report == specimen.Missed:
			report = specimen.AsNote
		}
	}
	return report, wrong
}

// share counts the cases, and those of which something is true.
type share struct{ hits, cases int }

func (s *share) add(hit bool) {
	s.cases++
	if hit {
		s.hits++
	}
}

func (s *share) String() string { return fmt.Sprintf("%d of %d", s.hits, s.cases) }

func TestFindings(t *testing.T) {
	var core, byDefault, strict, safe share
	for _, folder := range []string{"specimens", "rewrites"} {
		for _, s := range list(t, folder) {
			t.Run(folder+"/"+s.String(), func(t *testing.T) {
				family, known := families[s.Family]
				if !known {
					t.Fatalf("no rule codes are listed for the family %s", s.Family)
				}
				findings := check(t, s.Files...)
				report, wrong := judge(s, family.codes, findings)
				for _, f := range wrong {
					t.Errorf("unwanted: %s", describe(f))
				}
				if !s.Leaks() {
					safe.add(len(wrong) > 0)
					return
				}
				if family.core {
					core.add(report == specimen.ByDefault)
				}
				byDefault.add(report == specimen.ByDefault)
				strict.add(report != specimen.Missed)
				if report != s.Expect {
					t.Errorf("%s:%d: %v: got %s, want %s", s.Marks[0].Path, s.Marks[0].Number, family.codes, report, s.Expect)
					for _, f := range findings {
						t.Logf("found: %s", describe(f))
					}
				} else if report == specimen.Missed {
					t.Logf("known miss: %s", s.Reason)
				}
			})
		}
	}
	t.Logf("leaks of the core families found by default: %s", &core)
	t.Logf("all leaks found by default: %s", &byDefault)
	t.Logf("all leaks found with --strict: %s", &strict)
	t.Logf("safe specimens and rewrites reported by default: %s", &safe)
}

func TestJudge(t *testing.T) {
	s := specimen.Specimen{Marks: []specimen.Line{{Path: "a.py", Number: 3}}}
	at := func(path string, line int, code string, severity finding.Severity) finding.Finding {
		location := finding.Location{Path: path, Start: finding.Position{Line: line}}
		return finding.Finding{Code: code, Severity: severity, Location: location}
	}
	warning, note := at("a.py", 3, "ULK001", finding.Warning), at("a.py", 3, "ULK001", finding.Note)
	for name, c := range map[string]struct {
		findings []finding.Finding
		report   specimen.Report
		wrong    int
	}{
		"nothing":           {nil, specimen.Missed, 0},
		"a note":            {[]finding.Finding{note}, specimen.AsNote, 0},
		"a warning as well": {[]finding.Finding{warning, note}, specimen.ByDefault, 0},
		"another line":      {[]finding.Finding{at("a.py", 4, "ULK001", finding.Error)}, specimen.Missed, 1},
		"another file":      {[]finding.Finding{at("b.py", 3, "ULK001", finding.Error)}, specimen.Missed, 1},
		"another rule":      {[]finding.Finding{at("a.py", 3, "ULK002", finding.Error)}, specimen.Missed, 1},
		"a note elsewhere":  {[]finding.Finding{at("a.py", 4, "ULK001", finding.Note)}, specimen.Missed, 0},
	} {
		if report, wrong := judge(s, []string{"ULK001"}, c.findings); report != c.report || len(wrong) != c.wrong {
			t.Errorf("%s: got %s and %d wrong, want %s and %d", name, report, len(wrong), c.report, c.wrong)
		}
	}
}
