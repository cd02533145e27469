package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

const top = "../.."

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	anyBlock   = regexp.MustCompile("(?ms)^```.*?^```$")
	link       = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "CONTRIBUTING.md", "docs/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(top, pattern))
		if len(paths) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = string(text)
		}
	}
	return pages
}

// readersProject has what the manual's commands name. Its two leaks have a safe and an unsafe fix.
var readersProject = map[string]string{
	"pyproject.toml":  "[project]\nname = \"pkg\"\n",
	"pkg/__init__.py": "",
	"pkg/walk.py":     "def total(data):\n    def walk(i):\n        return data[i] + walk(i + 1) if i < len(data) else 0\n    return walk(0)\n",
	"pkg/shape.py":    "import functools\n\n\nclass Shape:\n    @functools.cache\n    def area(self):\n        return 1\n",
	"train.py":        "print('trained')\n",
	"service.py":      "print('served')\n",
	"bin/python":      "#!/bin/sh\nexec \"$PYTHON\" \"$@\"\n",
	"bin/pytest":      "#!/bin/sh\nexec \"$PYTHON\" train.py\n",
}

// Each block of commands that starts with unleak runs in a project of its own. A watch never ends, and has its own test.
func TestCommandsOfTheManual(t *testing.T) {
	python, err := exec.Command(testPython(), "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for path, text := range manual(t) {
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			if !strings.HasPrefix(block[1], "unleak ") || strings.Contains(block[1], "--watch") || strings.Contains(block[1], "PID") {
				continue
			}
			ran++
			t.Run(filepath.Base(path), func(t *testing.T) { runInAProject(t, string(python), block[1]) })
		}
	}
	if ran < 5 {
		t.Errorf("only %d blocks of commands were found", ran)
	}
}

func runInAProject(t *testing.T, python, commands string) {
	t.Helper()
	folder := t.TempDir()
	for name, text := range readersProject {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	for line := range strings.Lines(commands) {
		command := exec.Command("sh", "-c", line)
		command.Dir = folder
		command.Env = append(command.Environ(), "PYTHON="+python, "GORACE=atexit_sleep_ms=0",
			"PATH="+filepath.Join(folder, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		// unleak exits with 1 when it shows a finding.
		if err != nil && (!strings.HasPrefix(line, "unleak ") || command.ProcessState.ExitCode() != 1) {
			t.Fatalf("%s%v\n%s", line, err, output)
		}
	}
}

func TestLinksOfTheManual(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^\w -]`)
	for path, text := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil && !strings.ContainsAny(match[1], " `") {
				t.Errorf("%s: %v", path, err)
			}
			page, _ := os.ReadFile(target)
			isTarget := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(page), -1), isTarget) {
				t.Errorf("%s: %s has no heading for #%s", path, target, match[2])
			}
		}
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	pages := manual(t)
	for page, flags := range map[string]*pflag.FlagSet{"usage.md": newCheckCommand().Flags(), "confirm.md": newConfirmCommand().Flags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !strings.Contains(pages[filepath.Join(top, "docs", page)], "`--"+flag.Name) {
				t.Errorf("docs/%s lacks --%s", page, flag.Name)
			}
		})
	}
}
