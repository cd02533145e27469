package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// blocks returns the YAML examples of a page.
func blocks(t *testing.T, page string) []string {
	t.Helper()
	return captures("(?s)```yaml\n(.*?)```", read(t, filepath.Join(root, page)))
}

func TestActionlintAcceptsTheActionAndTheWorkflows(t *testing.T) {
	actionlint := need(t, "actionlint")
	s := newShell(t)
	s.run(0, "git", "init", "--quiet")
	action := read(t, filepath.Join(root, "action.yml"))
	s.write("action/action.yml", action)

	// As a local action, its metadata and the inputs that the workflows give it are checked.
	local := strings.NewReplacer("OWNER/unleak@REV", "./action")
	examples := blocks(t, "docs/ci.md")
	s.write(".github/workflows/annotations.yml", local.Replace(examples[0]))
	s.write(".github/workflows/scanning.yml", local.Replace(examples[1]))

	s.write(".github/workflows/release.yml", read(t, filepath.Join(root, ".github/workflows/release.yml")))

	// actionlint checks steps only in a workflow, so the action's are put in one.
	head, steps, _ := strings.Cut(action, "  steps:\n")
	workflow := "on:\n  workflow_call:\n    inputs:\n"
	for _, input := range captures(`(?m)^  ([a-z-]+):$`, head) {
		workflow += "      " + input + ": {type: string}\n"
	}
	s.write(".github/workflows/steps.yml", workflow+"jobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n"+steps)
	s.run(0, actionlint)

	s.write(".github/workflows/scanning.yml", strings.Replace(local.Replace(examples[1]), "output-file", "file", 1))
	contains(t, s.run(1, actionlint), `input "file" is not defined`)
}

func TestActionTakesInputsAsText(t *testing.T) {
	scripts := captures(`(?m)^      run: \|\n((?:        .*\n)+)`, read(t, filepath.Join(root, "action.yml")))
	if len(scripts) != 2 || strings.Contains(strings.Join(scripts, ""), "${{") {
		t.Fatalf("want two scripts without expressions, got %q", scripts)
	}
	s := newShell(t).with("GITHUB_ACTION_PATH="+checkout(t), "RUNNER_TEMP="+t.TempDir(),
		"UNLEAK_PATHS=.", "UNLEAK_ARGS=", "UNLEAK_FORMAT=github", "UNLEAK_FILE=")
	s.run(0, "bash", "-eo", "pipefail", "-c", scripts[0])
	check := func(code int, inputs ...string) string {
		t.Helper()
		return s.with(inputs...).run(code, "bash", "-eo", "pipefail", "-c", scripts[1])
	}

	const odd = "-a $(touch ran) *.py"
	s.write(odd, leak(t))
	s.write("probe.py", leak(t))
	s.write("other.py", leak(t))
	contains(t, check(1), "::warning ", "file=other.py")
	output := check(1, "UNLEAK_PATHS="+odd+"\nprobe.py\n")
	contains(t, output, "file="+odd, "file=probe.py")
	if strings.Contains(output, "other.py") {
		t.Errorf("a file that was not named was checked:\n%s", output)
	}
	check(0, "UNLEAK_ARGS=--strict\n--exit-zero", "UNLEAK_FORMAT=sarif", "UNLEAK_FILE=`touch ran`.sarif")
	contains(t, read(t, s.path("`touch ran`.sarif")), `"ULK001"`)
	check(2, "UNLEAK_ARGS=; touch ran")
	check(2, `UNLEAK_FORMAT="; touch ran; "`)
	if _, err := os.Stat(s.path("ran")); err == nil {
		t.Error("an input ran as shell code")
	}
}

func TestGitLabJobWritesItsReport(t *testing.T) {
	job := blocks(t, "docs/ci.md")[2]
	repository, revision := snapshot(t)
	bin := t.TempDir()
	s := newShell(t).onPath(bin).with("GOBIN="+bin, "TMPDIR="+t.TempDir(),
		"UNLEAK_URL=file://"+repository, "UNLEAK_REV="+revision)
	s.write("probe.py", leak(t))
	s.run(1, "bash", "-ec", strings.Join(captures(`(?m)^    - (.*)$`, job), "\n"))

	var report []struct{ Location struct{ Path string } }
	must(t, json.Unmarshal([]byte(read(t, s.path(captures(`codequality: (.*)`, job)[0]))), &report))
	if len(report) != 1 || report[0].Location.Path != "probe.py" {
		t.Errorf("want one finding in probe.py, got %+v", report)
	}
}
