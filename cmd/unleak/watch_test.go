package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	leakingSource = "import functools\n\n\nclass Model:\n    @functools.cache\n    def load(self):\n        return 1\n"
	importsMemo   = "from lib.memo import memo\n\n\nclass Model:\n    @memo\n    def load(self):\n        return 1\n"
)

// watching is `unleak check --watch` in a folder of its own.
type watching struct {
	*testing.T
	folder string
	cmd    *exec.Cmd
	lines  chan string
}

func startWatching(t *testing.T, files map[string]string, args ...string) *watching {
	w := &watching{T: t, folder: t.TempDir(), lines: make(chan string, 1000)}
	for name, text := range files {
		w.save(name, text)
	}
	// testscript.Main has put the program on PATH.
	w.cmd = exec.CommandContext(t.Context(), "unleak", args...)
	w.cmd.Dir = w.folder
	output, err := w.cmd.StdoutPipe()
	w.must(err)
	w.cmd.Stderr = w.cmd.Stdout
	w.must(w.cmd.Start())
	go func() {
		defer close(w.lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			w.lines <- scanner.Text()
		}
	}()
	return w
}

func (w *watching) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// save replaces a file in one step, so that it causes one check.
func (w *watching) save(name, text string) {
	w.must(replace(filepath.Join(w.folder, name), []byte(text)))
}

// round returns what the next check prints.
func (w *watching) round() (printed []string) {
	w.Helper()
	for !slices.Contains(printed, watchEnds) {
		select {
		case line, running := <-w.lines:
			if !running {
				w.Fatalf("it ended after %q", printed)
			}
			printed = append(printed, line)
		case <-time.After(time.Minute):
			w.Fatalf("no check ended after %q", printed)
		}
	}
	return printed
}

func TestWatchKeepsTheLogCurrent(t *testing.T) {
	t.Parallel()
	const log = ".sarif/unleak.sarif"
	w := startWatching(t, map[string]string{
		"pyproject.toml": "", "app/model.py": importsMemo, "lib/memo.py": "def memo(f):\n    return f\n",
	}, "check", "app", "--watch", "--output-format", "sarif", "-o", log)
	expect := func(event, want string) []string {
		t.Helper()
		printed := w.round()
		data, err := os.ReadFile(filepath.Join(w.folder, log))
		w.must(err)
		var sarif struct {
			Runs []struct{ Results []struct{ RuleID string } }
		}
		w.must(json.Unmarshal(data, &sarif))
		var codes []string
		for _, result := range sarif.Runs[0].Results {
			codes = append(codes, result.RuleID)
		}
		if got := strings.Join(codes, " "); got != want {
			t.Fatalf("after %s the log has %q, want %q; printed %q", event, got, want, printed)
		}
		return printed
	}
	expect("the start", "")
	reader, err := os.Open(filepath.Join(w.folder, log))
	w.must(err)
	defer reader.Close()
	w.save("lib/memo.py", "from functools import cache as memo\n")
	expect("a change to an import", "ULK007")
	var old struct{ Runs []struct{ Results []any } }
	if err := json.NewDecoder(reader).Decode(&old); err != nil || len(old.Runs[0].Results) > 0 {
		t.Errorf("the log changed under its reader: %v, %v", old, err)
	}
	w.save("app/new/other.py", "def broken(:\n")
	expect("a syntax error", "ULK007 ULK000")
	w.save("app/new/other.py", leakingSource)
	expect("its repair", "ULK007 ULK007")
	w.must(os.RemoveAll(filepath.Join(w.folder, "app/new")))
	expect("a deletion", "ULK007")
	w.must(os.Remove(filepath.Join(w.folder, log)))
	expect("the log's deletion", "ULK007")
	w.save("pyproject.toml", "[tool.unleak\n")
	if printed := expect("broken settings", "ULK007"); !strings.Contains(printed[1], "pyproject.toml") {
		t.Errorf("broken settings are not named: %q", printed)
	}
	w.save("pyproject.toml", "[tool.unleak]\nignore = ['ULK007']\n")
	expect("new settings", "")

	w.save("app/notes.md", "")
	time.Sleep(4 * pollInterval)
	w.must(w.cmd.Process.Signal(os.Interrupt))
	for line := range w.lines {
		t.Errorf("with no input changed, it printed %q", line)
	}
	w.must(w.cmd.Wait())
}

func TestWatchFollowsIncludedRequirements(t *testing.T) {
	t.Parallel()
	w := startWatching(t, map[string]string{
		"demo/requirements.txt": "-r ../.deps/base.in\n", ".deps/base.in": "torch\n-c pins\n",
		"demo/m.py": "import torch\nclass M(torch.nn.Module):\n    def __init__(self):\n        self._register_load_state_dict_pre_hook(print, with_module=True)\n",
	}, "check", "--watch")
	expect := func(event, want string) {
		t.Helper()
		if printed := strings.Join(w.round(), "\n"); !strings.Contains(printed, want) {
			t.Fatalf("after %s it printed %q, want %q", event, printed, want)
		}
	}
	expect("the start", "pins: no such file")
	w.save(".deps/pins", "torch==1.12.1\n")
	expect("a new constraint", "ULK001")
	w.save(".deps/base.in", "torch>=2\n")
	expect("a change to an included file", "no findings")
	w.must(w.cmd.Process.Signal(os.Interrupt))
	w.must(w.cmd.Wait())
}

func TestWatchFollowsTheFormattersSettings(t *testing.T) {
	t.Parallel()
	w := startWatching(t, map[string]string{"m.py": leakingSource}, "check", "--watch")
	w.round()
	// Each is hidden, and so is watched only because the check looked for it.
	w.save(".ruff.toml", "extend = '.lint/base.toml'\n")
	w.round()
	w.save(".lint/base.toml", "line-length = 70\n")
	w.round()
	w.must(w.cmd.Process.Signal(os.Interrupt))
	w.must(w.cmd.Wait())
}

func TestProblemMatcherReadsTheOutput(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(page), "```json\n")
	var file struct {
		Tasks []struct {
			Args           []string
			ProblemMatcher struct {
				Pattern struct {
					Regexp                                      string
					File, Line, Column, Severity, Code, Message int
				}
				Background struct{ BeginsPattern, EndsPattern string }
			}
		}
	}
	if err := json.NewDecoder(strings.NewReader(block)).Decode(&file); err != nil {
		t.Fatal(err)
	}
	task := file.Tasks[1]
	w := startWatching(t, map[string]string{"my app/é.py": leakingSource}, task.Args...)
	printed := w.round()
	pattern, background := task.ProblemMatcher.Pattern, task.ProblemMatcher.Background
	var problems []string
	for _, line := range printed {
		if groups := regexp.MustCompile(pattern.Regexp).FindStringSubmatch(line); groups != nil {
			problems = append(problems, groups[pattern.File], groups[pattern.Line], groups[pattern.Column], groups[pattern.Severity], groups[pattern.Code])
			if !strings.HasSuffix(line, "] "+groups[pattern.Message]) {
				t.Errorf("the message of %q is %q", line, groups[pattern.Message])
			}
		}
	}
	if want := []string{"my app/é.py", "5", "6", "error", "ULK007"}; !slices.Equal(problems, want) {
		t.Errorf("got %q from %q, want %q", problems, printed, want)
	}
	if !regexp.MustCompile(background.BeginsPattern).MatchString(printed[0]) || !regexp.MustCompile(background.EndsPattern).MatchString(watchEnds) {
		t.Errorf("%+v does not frame %q", background, printed)
	}
	w.must(w.cmd.Process.Signal(os.Interrupt))
	w.must(w.cmd.Wait())
}
