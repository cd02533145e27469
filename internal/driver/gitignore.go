package driver

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/project"
)

// gitIgnores asks git what it ignores, once for each repository.
type gitIgnores struct {
	byRepository map[string]map[string]bool
	// warnings name the repositories that git could not answer for.
	warnings []string
}

// around returns the ignored files and folders of the repository that holds the
// folder. A tracked file is never ignored.
func (g *gitIgnores) around(folder string) map[string]bool {
	top, ok := project.Repository(folder)
	if ignored, asked := g.byRepository[top]; asked || !ok {
		return ignored
	}
	// A repository's own configuration could name a monitor for git to run.
	git := exec.Command("git", "-c", "core.fsmonitor=", "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	git.Dir = top
	// In a hook, these describe the repository being committed to, which may be another.
	git.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	var complaint strings.Builder
	git.Stderr = &complaint
	listed, err := git.Output()
	if err != nil {
		cause, _, _ := strings.Cut(complaint.String(), "\n")
		g.warnings = append(g.warnings, fmt.Sprintf(".gitignore is not applied in %s: %s", top, cmp.Or(cause, err.Error())))
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(listed), "\x00") {
		if name != "" {
			ignored[filepath.Join(top, name)] = true
		}
	}
	if g.byRepository == nil {
		g.byRepository = map[string]map[string]bool{}
	}
	g.byRepository[top] = ignored
	return ignored
}
