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

func TestSARIFDoublesBracesInMessagesAlone(t *testing.T) {
	r := everywhere("{0}")
	r.Rules[0] = Rule{Summary: "{0}", Page: "# A\n\n{0}\n"}
	r.Findings[0].Suggestions[0].Edits[0].Text = "d = {1}"
	got := render(t, "sarif", r)
	for _, message := range regexp.MustCompile(`"(text|markdown)": .*`).FindAllString(got, -1) {
		if strings.Contains(strings.ReplaceAll(message, "{{0}}", ""), "{0") {
			t.Errorf("a placeholder gets through: %s", message)
		}
	}
	result := results(t, r)[0]
	if code := result.Fixes[0].Changes[0].Replacements[0].Inserted.Text; result.Message.Text != "{{0}}." || code != "d = {1}" {
		t.Errorf("the message is %q, and the inserted code %q", result.Message.Text, code)
	}
}

func TestSARIFKeepsAdviceWithoutAChain(t *testing.T) {
	f := hook()
	f.Chain, f.Origin = nil, ""
	steps := results(t, newReport(f))[0].CodeFlows[0].ThreadFlows[0].Steps
	if got := steps[len(steps)-1].Location.Message.Text; got != "Or: [advice] remove the hook when it is done" {
		t.Errorf("the last step is %q", got)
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
