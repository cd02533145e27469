package specimen_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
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
	"global-registry":       {[]string{"ULK013", "ULK001"}, false},
	"exception-cycle":       {[]string{"ULK014"}, false},
	"frame-cycle":           {[]string{"ULK014"}, false},
	"back-reference":        {[]string{"ULK015"}, false},
	"growing-container":     {[]string{"ULK018"}, false},
	"repeated-registration": {[]string{"ULK019"}, false},
	"local-class":           {[]string{"ULK016"}, false},
}

// neverErrors are the families whose chain ends once its holder goes, so that a
// scenario can keep the object forever only by keeping the holder.
var neverErrors = []string{"dead-weakref"}

// One analyzer serves every test, since no finding may depend on what was checked before.
var sharedAnalyzer = sync.OnceValues(func() (*analysis.Analyzer, error) { return analysis.New(analysis.Project{}) })

func check(t *testing.T, files ...string) []finding.Finding {
	t.Helper()
	analyzer, err := sharedAnalyzer()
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
	return fmt.Sprintf("%s:%d: %s[%s] %s", f.Location.Path, f.Location.Start.Line, f.Severity, f.Code, strings.TrimSpace(f.Message+"\n"+f.Doubt))
}

// judge returns every way in which the findings differ from the specimen's
// labels. Its leak is wanted under one of the codes, on at least one marked line.
func judge(s specimen.Specimen, want specimen.Report, codes []string, findings []finding.Finding) (faults []string) {
	found, others := false, maps.Clone(s.Others)
	for _, f := range findings {
		line := specimen.Line{Path: f.Location.Path, Number: f.Location.Start.Line}
		switch {
		case others[line] == f.Severity.String()+" "+f.Code:
			delete(others, line)
		case !slices.Contains(s.Marks, line) || !slices.Contains(codes, f.Code):
			faults = append(faults, "unwanted: "+describe(f))
		case f.Severity.String() != string(want):
			faults = append(faults, fmt.Sprintf("want %s: %s", want, describe(f)))
			fallthrough
		default:
			found = true
		}
	}
	if !found && want != specimen.Missed {
		faults = append(faults, fmt.Sprintf("%s:%d: no finding, want %s%v", s.Marks[0].Path, s.Marks[0].Number, want, codes))
	}
	for line, label := range others {
		faults = append(faults, fmt.Sprintf("%s:%d: no finding, want %s", line.Path, line.Number, label))
	}
	return faults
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
				want, findings := s.Want(), check(t, s.Files...)
				if want == specimen.AsError && slices.Contains(neverErrors, s.Family) {
					want = specimen.AsWarning
				}
				for _, fault := range judge(s, want, family.codes, findings) {
					t.Error(fault)
				}
				expectWording(t, folder+"/"+s.String(), findings)
				shown := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity > finding.Note })
				if !s.Leaks() {
					safe.add(shown)
					return
				}
				if family.core {
					core.add(shown)
				}
				byDefault.add(shown)
				strict.add(want != specimen.Missed)
				if want == specimen.Missed {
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
	s := specimen.Specimen{
		Marks:  []specimen.Line{{Path: "a.py", Number: 3}, {Path: "a.py", Number: 5}},
		Others: map[specimen.Line]string{{Path: "a.py", Number: 9}: "note ULK004"},
	}
	at := func(path string, line int, code string, severity finding.Severity) finding.Finding {
		location := finding.Location{Path: path, Start: finding.Position{Line: line}}
		return finding.Finding{Code: code, Severity: severity, Location: location}
	}
	leak, note := at("a.py", 3, "ULK001", finding.Warning), at("a.py", 9, "ULK004", finding.Note)
	for name, c := range map[string]struct {
		findings []finding.Finding
		fault    string
	}{
		"as labelled":            {[]finding.Finding{leak, note}, ""},
		"on both marks":          {[]finding.Finding{leak, note, at("a.py", 5, "ULK001", finding.Warning)}, ""},
		"no leak":                {[]finding.Finding{note}, "a.py:3: no finding"},
		"no note":                {[]finding.Finding{leak}, "a.py:9: no finding"},
		"an error":               {[]finding.Finding{note, at("a.py", 3, "ULK001", finding.Error)}, "want warning"},
		"a note on a mark":       {[]finding.Finding{leak, note, at("a.py", 5, "ULK001", finding.Note)}, "want warning"},
		"a note elsewhere":       {[]finding.Finding{leak, note, at("a.py", 4, "ULK001", finding.Note)}, "unwanted: a.py:4"},
		"a warning for the note": {[]finding.Finding{leak, note, at("a.py", 9, "ULK004", finding.Warning)}, "unwanted: a.py:9"},
		"another file":           {[]finding.Finding{leak, note, at("b.py", 3, "ULK001", finding.Warning)}, "unwanted: b.py:3"},
		"another rule":           {[]finding.Finding{leak, note, at("a.py", 3, "ULK002", finding.Warning)}, "unwanted: a.py:3"},
	} {
		faults := judge(s, specimen.AsWarning, []string{"ULK001"}, c.findings)
		if got := strings.Join(faults, "\n"); len(faults) != min(len(c.fault), 1) || !strings.HasPrefix(got, c.fault) {
			t.Errorf("%s: got %q, want %q", name, faults, c.fault)
		}
	}
}
