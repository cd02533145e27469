package report

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"unleak/internal/finding"
)

func results(t *testing.T, r *Report) []sarifResult {
	t.Helper()
	var log sarifLog
	if err := json.Unmarshal([]byte(render(t, "sarif", r)), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestSARIFMatchesTheSchema(t *testing.T) {
	path := os.Getenv("UNLEAK_SARIF_SCHEMA")
	if path == "" {
		t.Skip("UNLEAK_SARIF_SCHEMA names no copy of the OASIS schema, which may not be redistributed")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, r := range map[string]*Report{"samples": samples(), "empty": newReport(), "odd": everywhere("\x1b[a](b) \\\xff?")} {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, "sarif", r)))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(log); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSARIFColumnsAreUTF16(t *testing.T) {
	f := hook()
	f.Location = span("/repo/a.py", 1, "'é😀', '😀x'", "'😀x'")
	got := results(t, newReport(f))[0].Locations[0].Physical.Region
	if want := (sarifRegion{StartLine: 1, StartColumn: 8, EndLine: 1, EndColumn: 13}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSARIFMessagesFormNoLink(t *testing.T) {
	got := render(t, "sarif", everywhere("[click](https://example.org) ![b](1)"))
	if link := regexp.MustCompile(`.*\]\(.*`).FindString(got); link != "" {
		t.Errorf("a link gets through: %s", link)
	}
}

func TestFingerprintsSurviveMovesAndCountRepeats(t *testing.T) {
	moved := hook()
	moved.Location = span(moved.Location.Path, 90, "  attach( self.body,self._record )", "attach")
	fingerprint := func(i int, findings ...finding.Finding) string {
		return results(t, newReport(findings...))[i].Fingerprints[fingerprintKey]
	}
	if fingerprint(0, hook()) != fingerprint(0, moved) {
		t.Error("moving and respacing a line changed its fingerprint")
	}
	if fingerprint(0, hook(), moved) == fingerprint(1, hook(), moved) {
		t.Error("two findings share a fingerprint")
	}
}
