package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// selector is added to each mutated package. A small stack ends endless recursion early.
const selector = `package %s

import (
	"os"
	"runtime/debug"
	"strconv"
)

var mutant, _ = strconv.Atoi(os.Getenv("UNLEAK_MUTANT"))

func init() { debug.SetMaxStack(64 << 20) }
`

// goPackage is what `go list` says of a package.
type goPackage struct {
	Dir, Name                          string
	GoFiles, TestGoFiles, XTestGoFiles []string
	// sources are the texts of GoFiles, by their paths from the working folder.
	sources map[string]string
}

func goCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", args...)
	command.Stderr = os.Stderr
	return command
}

func list(ctx context.Context, patterns []string) (packages []goPackage, _ error) {
	out, err := goCommand(ctx, append([]string{"list", "-json"}, patterns...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := goPackage{sources: map[string]string{}}
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Dir, err = filepath.Rel(here, p.Dir); err != nil {
			return nil, err
		}
		for _, name := range p.GoFiles {
			source, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
			p.sources[filepath.Join(p.Dir, name)] = string(source)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// writeOverlay returns the path of a file for go's -overlay flag.
func writeOverlay(scratch string, packages []goPackage, drawn []condition) (string, error) {
	texts, replace := map[string]string{}, map[string]string{}
	for _, p := range packages {
		texts[filepath.Join(p.Dir, "mutant_selector.go")] = fmt.Sprintf(selector, p.Name)
		for path, source := range p.sources {
			texts[path] = instrument(path, source, drawn)
		}
	}
	for path, text := range texts {
		replace[path] = filepath.Join(scratch, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[path], []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "overlay.json")
	return path, os.WriteFile(path, data, 0o600)
}

// A suite is the test binary of one package.
type suite struct {
	binary, dir string
	// usual is how long it takes with every condition on.
	usual time.Duration
}

// build returns the suites of the tested packages, which pass as they are, the quickest first.
func build(ctx context.Context, scratch string, mutated []goPackage, drawn []condition, tested []string) (suites []suite, _ error) {
	overlay, err := writeOverlay(scratch, mutated, drawn)
	if err != nil {
		return nil, err
	}
	packages, err := list(ctx, tested)
	if err != nil {
		return nil, err
	}
	for i, p := range packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) == 0 {
			continue
		}
		s := suite{binary: filepath.Join(scratch, strconv.Itoa(i)+".test"), dir: p.Dir}
		if err := goCommand(ctx, "test", "-c", "-vet=off", "-overlay", overlay, "-o", s.binary, "./"+p.Dir).Run(); err != nil {
			return nil, fmt.Errorf("building the tests of %s: %w", p.Dir, err)
		}
		start := time.Now()
		if out, err := s.command(ctx, -1).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("the tests of %s fail as they are: %w\n%s", p.Dir, err, out)
		}
		s.usual = time.Since(start)
		suites = append(suites, s)
	}
	slices.SortFunc(suites, func(a, b suite) int { return int(a.usual - b.usual) })
	return suites, nil
}

func (s suite) command(ctx context.Context, mutant int) *exec.Cmd {
	command := exec.CommandContext(ctx, s.binary, "-test.short", "-test.failfast")
	command.Dir, command.Env = s.dir, append(os.Environ(), "UNLEAK_MUTANT="+strconv.Itoa(mutant))
	return command
}

// notices reports whether the suite fails, or does not end, without that condition.
func (s suite) notices(ctx context.Context, mutant int) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*(s.usual+time.Second))
	defer cancel()
	return s.command(ctx, mutant).Run() != nil
}
