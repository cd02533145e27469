package specimen_test

import (
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/finding"
	"unleak/internal/specimen"
)

// program is a specimen or a case whose first file can be rewritten.
type program struct {
	name     string
	isScript bool
	// first is the text of that file, and others has the rest by their paths from its folder.
	first  string
	others map[string]string
	// uses are those of a case, and outcome is that of a specimen.
	uses    []use
	outcome specimen.Outcome
}

func programs(t *testing.T) (all []program) {
	t.Helper()
	for _, folder := range []string{"specimens", "rewrites"} {
		for _, s := range list(t, folder) {
			p := program{name: folder + "/" + s.String(), first: read(t, s.Files[0]), others: map[string]string{}, outcome: s.Outcome}
			for _, path := range s.Files[1:] {
				p.others[path[len(filepath.Dir(s.Files[0]))+1:]] = read(t, path)
			}
			all = append(all, p)
		}
	}
	for _, folder := range []string{"cases", "growth"} {
		for _, c := range casesIn(t, folder) {
			sources := fileLine.Split(c.program, -1)
			p := program{name: folder + "/" + c.name, isScript: folder == "growth", first: sources[0], others: map[string]string{}, uses: c.uses}
			for i, match := range fileLine.FindAllStringSubmatch(c.program, -1) {
				p.others[match[1]] = sources[i+1]
			}
			all = append(all, p)
		}
	}
	all = slices.DeleteFunc(all, func(p program) bool { return newDraft(p.first) == nil })
	for i := range all {
		all[i].first = tagged(all[i].first)
	}
	return all
}

// draw gives each pair of a rewrite and a program a number, which stays when others are added.
func draw(pair string) uint32 {
	const seed = "1"
	hash := fnv.New32a()
	hash.Write([]byte(seed + pair))
	return hash.Sum32() >> 8
}

// rewritten reports false if the rewrite fits nowhere in the program.
func (p program) rewritten(rewrite string, parsed *draft) (_ program, ok bool) {
	d := *parsed
	d.isScript, d.seed = p.isScript, draw(p.name)
	for _, n := range below(d.Root) {
		rewrites[rewrite](&d, n)
	}
	if len(d.edits) == 0 {
		return p, false
	}
	if p.first = d.result(); d.other != "" {
		p.others = maps.Clone(p.others)
		p.others[otherModule+".py"] = d.other
	}
	return p, true
}

// files returns the text of each path, if the program is in dir. The first file's path comes first.
func (p program) files(dir string) (paths []string, texts map[string][]byte) {
	name := "example.py"
	if len(p.others) > 0 && !p.isScript {
		name = "__init__.py"
	}
	paths, texts = []string{filepath.Join(dir, name)}, map[string][]byte{filepath.Join(dir, name): []byte(p.first)}
	for _, name := range slices.Sorted(maps.Keys(p.others)) {
		paths, texts[filepath.Join(dir, name)] = append(paths, filepath.Join(dir, name)), []byte(p.others[name])
	}
	return paths, texts
}

// save writes the program into a new folder.
func (p program) save(t *testing.T) []string {
	t.Helper()
	paths, texts := p.files(filepath.Join(t.TempDir(), "example"))
	for path, text := range texts {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// findings returns the rule and the place of each finding, and whether it is shown by default.
func (p program) findings(t *testing.T) map[string]bool {
	t.Helper()
	found := map[string]bool{}
	paths := slices.DeleteFunc(p.save(t), func(path string) bool { return p.isScript && filepath.Base(path) == driverFile })
	for _, f := range check(t, paths...) {
		place := fmt.Sprint(filepath.Base(f.Location.Path), ":", f.Location.Start.Line)
		if tag := tagAt(read(t, f.Location.Path), f.Location.Start.Line); tag != 0 {
			place = fmt.Sprint("#@", tag)
		}
		found[f.Code+" at "+place] = found[f.Code+" at "+place] || f.Severity > finding.Note
	}
	return found
}

var closureRules = strings.NewReplacer("ULK004", "ULK001", "ULK006", "ULK001")

// blurred leaves out what a rewrite changes by design. A closure and a partial have different rules, and
// what only a caller in another file shows is reported at that caller.
func blurred(pair string, found map[string]bool) map[string]bool {
	kept := map[string]bool{}
	for key, shown := range found {
		switch rewrite, _, _ := strings.Cut(pair, ":"); rewrite {
		case "partial":
			key = closureRules.Replace(key)
		case "other-file":
			key, _, _ = strings.Cut(key, " ")
		}
		kept[key] = kept[key] || shown
	}
	return kept
}

func differences(before, after map[string]bool) (all []string) {
	grade := func(in map[string]bool, key string) string {
		if shown, found := in[key]; !found {
			return "nothing"
		} else if !shown {
			return "note"
		}
		return "shown"
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if was, is := grade(before, key), grade(after, key); was != is {
			all = append(all, fmt.Sprintf("%s: %s -> %s", key, was, is))
		}
	}
	return all
}

// eachRewriting calls visit for one in every so many pairs of a rewrite and a program, and for the pairs in always.
// $UNLEAK_REWRITES is a pattern for the pairs to visit instead.
func eachRewriting(t *testing.T, every uint32, always map[string]string, visit func(pair string, before, after program)) {
	t.Helper()
	wanted := func(pair string) bool { return draw(pair)%every == 0 || always[pair] != "" }
	if pattern := os.Getenv("UNLEAK_REWRITES"); pattern != "" {
		wanted = regexp.MustCompile(pattern).MatchString
	}
	for _, before := range programs(t) {
		parsed := newDraft(before.first)
		for _, rewrite := range slices.Sorted(maps.Keys(rewrites)) {
			if pair := rewrite + ": " + before.name; wanted(pair) {
				if after, ok := before.rewritten(rewrite, parsed); ok {
					visit(pair, before, after)
				}
			}
		}
	}
}

const differencesFile = "testdata/differences.txtar"

// knownDifferences returns the reason for each pair whose findings differ. The file has a section for each reason.
func knownDifferences(t *testing.T) map[string]string {
	t.Helper()
	known := map[string]string{}
	for _, section := range txtar.Parse([]byte(read(t, differencesFile))).Files {
		for pair := range strings.Lines(string(section.Data)) {
			known[strings.TrimSpace(pair)] = section.Name
		}
	}
	return known
}

func TestRewritesKeepFindings(t *testing.T) {
	known := knownDifferences(t)
	gone, originals := map[string]bool{}, map[string]map[string]bool{}
	for pair := range known {
		gone[pair] = os.Getenv("UNLEAK_REWRITES") == ""
	}
	var same share
	eachRewriting(t, 8, known, func(pair string, before, after program) {
		if originals[before.name] == nil {
			originals[before.name] = before.findings(t)
		}
		changes := differences(blurred(pair, originals[before.name]), blurred(pair, after.findings(t)))
		same.add(len(changes) == 0)
		if gone[pair] = known[pair] != "" && len(changes) == 0; known[pair] == "" && len(changes) > 0 {
			t.Errorf("%s\n%s\n\n%s%s", pair, strings.Join(changes, "\n"), after.others[otherModule+".py"], after.first)
		}
	})
	var kept strings.Builder
	for line := range strings.Lines(read(t, differencesFile)) {
		if pair := strings.TrimSpace(line); !gone[pair] {
			kept.WriteString(line)
		} else if !*update {
			t.Errorf("this is no longer a difference, so run with -update: %s", pair)
		}
	}
	if *update {
		if err := os.WriteFile(differencesFile, []byte(kept.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("rewritings with the same findings: %s", &same)
}

// observe returns what Python makes of the program: the outcome of each use, or the tags of the lines at which it grows.
func (p program) observe(t *testing.T, python *specimen.Python, tags []int) (seen []string) {
	t.Helper()
	if p.outcome != "" {
		run := python.Observe(t, p.save(t)...)
		return []string{string(run.Outcome) + run.Error}
	}
	for _, u := range p.uses {
		used := p
		used.first += u.scenario()
		run := python.Observe(t, used.save(t)...)
		seen = append(seen, string(run.Outcome)+run.Error)
	}
	if len(tags) == 0 {
		return seen
	}
	// The last line with a tag is the statement's own, and those above it are helpers.
	var lines []int
	for _, tag := range tags {
		lines = append(lines, 1+strings.Count(p.first[:strings.LastIndex(p.first, fmt.Sprintf("#@%d\n", tag))], "\n"))
	}
	run := python.Sample(t, p.save(t), lines)
	for _, line := range run.Growing {
		seen = append(seen, fmt.Sprint("#@", tagAt(p.first, line)))
	}
	return append(seen, run.Error)
}

var measuredLine = regexp.MustCompile(`(?m)^ *[^@ ].*  # (?:bounded|by design|(?:warning|error) ULK\d+)  #@(\d+)$`)

func TestRewritesKeepMeaning(t *testing.T) {
	python := specimen.StartPython(t)
	originals := map[string][]string{}
	eachRewriting(t, 128, nil, func(pair string, before, after program) {
		var tags []int
		for _, match := range measuredLine.FindAllStringSubmatch(after.first, -1) {
			if tag, _ := strconv.Atoi(match[1]); before.isScript {
				tags = append(tags, tag)
			}
		}
		t.Run(pair, func(t *testing.T) {
			key := fmt.Sprint(before.name, tags)
			if originals[key] == nil {
				originals[key] = before.observe(t, python, tags)
			}
			if seen := after.observe(t, python, tags); !slices.Equal(seen, originals[key]) {
				t.Errorf("Python shows %q, and before the rewrite %q:\n%s", seen, originals[key], after.first)
			}
		})
	})
}
