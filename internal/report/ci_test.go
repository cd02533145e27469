package report

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestCommandsStayText(t *testing.T) {
	for _, text := range []string{"::error::x", " \u00a0::error::x", "\t::error::x", "a\n::error::x", "a ##[error]x", "###[error]x", "##vso[task.complete]x"} {
		for _, name := range FormatNames() {
			commands := 0
			for line := range strings.Lines(render(t, name, everywhere(text))) {
				if strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
					t.Errorf("%q gets through %s: %s", text, name, line)
				}
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					commands++
				}
			}
			if want := map[string]int{"github": 1}[name]; commands != want {
				t.Errorf("%q in %s: %d commands, want %d", text, name, commands, want)
			}
		}
	}
}

func TestGitHubPropertiesStayApart(t *testing.T) {
	const text = "a,line=9::b%0Ac"
	got := render(t, "github", everywhere(text))
	parts := regexp.MustCompile(`^::notice file=([^,:]*),line=1,endLine=1,col=1,endColumn=2,title=[^,:]*::(.*)\n$`).FindStringSubmatch(got)
	if parts == nil {
		t.Fatalf("malformed: %s", got)
	}
	if file, _ := url.PathUnescape(parts[1]); file != "app/"+text+".py" {
		t.Errorf("the file is %q", file)
	}
	if message, _ := url.PathUnescape(parts[2]); !strings.Contains(message, "Holds: "+text+"\n") {
		t.Errorf("the message is %q", message)
	}
}

func TestCIMessagesFormNoLink(t *testing.T) {
	r := everywhere("[a](b)")
	if _, message, _ := strings.Cut(render(t, "github", r), ")::"); message == "" || strings.Contains(message, "](") {
		t.Errorf("github: %s", message)
	}
	if issue := gitlab(t, r)[0]; strings.Contains(issue.Description, "](") || issue.Location.Path != "app/[a](b).py" {
		t.Errorf("gitlab: %+v", issue)
	}
}

func TestGitLabKeepsEqualFindingsApart(t *testing.T) {
	if issues := gitlab(t, newReport(hook(), hook())); issues[0].Fingerprint == issues[1].Fingerprint {
		t.Errorf("both have the fingerprint %s", issues[0].Fingerprint)
	}
	if got := render(t, "gitlab", newReport()); got != "[]\n" {
		t.Errorf("no findings give %q", got)
	}
}

func gitlab(t *testing.T, r *Report) (issues []gitlabIssue) {
	t.Helper()
	if err := json.Unmarshal([]byte(render(t, "gitlab", r)), &issues); err != nil {
		t.Fatal(err)
	}
	return issues
}
