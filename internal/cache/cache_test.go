package cache

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/conc/iter"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/model"
	"unleak/internal/overlay"
	"unleak/internal/query"
	"unleak/internal/reflow"
)

const (
	holding   = "class Base:\n    def on(self, f):\n        self.f = f\n"
	harmless  = "class Base:\n    def on(self, f):\n        self.f = 1\n"
	subclass  = "class Child(Base):\n    def __init__(self):\n        self.on(self.run)\n    def run(self):\n        pass\n"
	importing = "from base import Base\n" + subclass
)

// tree is a project on disk, with its cache.
type tree struct {
	*testing.T
	project analysis.Project
	file    string
}

func newTree(t *testing.T, files map[string]string) *tree {
	t.Helper()
	p := &tree{T: t, project: analysis.Project{Roots: []string{t.TempDir()}}}
	var err error
	p.file, err = Locate(p.path(FolderName), &p.project)
	p.must(err)
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p *tree) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *tree) path(name string) string { return filepath.Join(p.project.Roots[0], name) }

func (p *tree) write(name, text string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.must(os.WriteFile(p.path(name), []byte(text), 0o666))
}

// run checks the files with the cache, on so many goroutines. It returns their reports, the names of those that
// were analysed, and how many summaries were computed.
func (p *tree) run(names []string, jobs int) (reports []query.Report, analysed []string, summaries int) {
	p.Helper()
	view := overlay.New(nil)
	c := Open(p.file, view)
	analyzer, err := analysis.NewOver(p.project, view, c.Store)
	p.must(err)
	reports = iter.Mapper[string, query.Report]{MaxGoroutines: jobs}.Map(names, func(name *string) query.Report {
		if settled := c.Settled(p.path(*name)); settled != nil {
			return analysis.Restore(view, p.path(*name), settled, true)
		}
		report, _ := analyzer.Report(p.Context(), p.path(*name), true)
		return report
	})
	analysed = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.Checked(p.path(name)) })
	computed, _, _ := c.Effort()
	p.must(c.Save())
	return reports, analysed, computed - len(analysed)
}

// fresh returns a file's report as a run on that file alone gives it, without a cache.
func (p *tree) fresh(name string) query.Report {
	analyzer, err := analysis.New(p.project)
	p.must(err)
	report, _ := analyzer.Report(p.Context(), p.path(name), true)
	return report
}

func encode(r query.Report) string {
	text, _ := json.MarshalIndent([]any{r.Findings, r.Unread}, "", " ")
	return strings.NewReplacer("null", "[]").Replace(string(text))
}

func same(a, b query.Report) bool { return encode(a) == encode(b) }

// check runs over the names. It fails unless exactly those in misses are analysed
// and every result is that of a run without a cache. It returns the last file's findings.
func (p *tree) check(names, misses string) []finding.Finding {
	p.Helper()
	reports, analysed, _ := p.run(strings.Fields(names), 1)
	if got := strings.Join(analysed, " "); got != misses {
		p.Errorf("analysed %q, want %q", got, misses)
	}
	for i, name := range strings.Fields(names) {
		if want := p.fresh(name); !same(reports[i], want) {
			p.Errorf("%s: got %v, want %v", name, reports[i], want)
		}
	}
	return reports[len(reports)-1].Findings
}

// stored returns what the cache's index has for a file.
func (p *tree) stored(name string) (file query.File) {
	index, _ := readIndex(p.file)
	if i := slices.IndexFunc(index.Files, func(f query.File) bool { return f.Path == p.path(name) }); i >= 0 {
		file = index.Files[i]
	}
	return file
}

func TestAChangeElsewhereIsSeen(t *testing.T) {
	for name, c := range map[string]struct {
		files      map[string]string
		path, text string
	}{
		"base class":     {map[string]string{"m.py": importing, "base.py": harmless}, "base.py", holding},
		"missing import": {map[string]string{"m.py": importing}, "base.py", holding},
		"broken import":  {map[string]string{"m.py": importing, "base.py": "def ("}, "base.py", holding},
		"shadowing":      {map[string]string{"m.py": importing, "base.py": harmless}, "base/__init__.py", holding},
		"star and cycle": {map[string]string{"m.py": importing, "base.py": "from m import *\nfrom far import *\n", "far.py": "from base import *\n"}, "far.py", holding},
		"passed module":  {map[string]string{"m.py": "from base import far\nBase = far.Base\n" + subclass, "base.py": "import far\n", "far.py": harmless}, "far.py", holding},
		"missing folder": {map[string]string{"m.py": "from a.b.c import Base\n" + subclass}, "a/b/c.py", holding},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTree(t, c.files)
			p.write("other.py", holding)
			before := p.check("other.py m.py", "other.py m.py")
			p.check("other.py m.py", "")
			p.write(c.path, c.text)
			if after := p.check("other.py m.py", "m.py"); reflect.DeepEqual(before, after) {
				t.Errorf("the edit does not change the findings: %v", after)
			}
			p.check("other.py m.py", "")
			p.must(os.Remove(p.path(c.path)))
			p.check("other.py m.py", "m.py")
		})
	}
}

func TestAnAnswerSharedWithAnotherFileCounts(t *testing.T) {
	p := newTree(t, map[string]string{"a.py": importing, "b.py": importing, "base.py": "from far import Base\n", "far.py": harmless})
	p.check("a.py b.py", "a.py b.py")
	p.write("far.py", holding)
	// The run on a.py stores the new far.py, which must not vouch for b.py.
	p.check("a.py", "a.py")
	if len(p.check("a.py b.py", "b.py")) == 0 {
		t.Error("no finding")
	}
}

func TestAPackageMarkerCounts(t *testing.T) {
	p := newTree(t, map[string]string{"pkg/m.py": importing, "pkg/base.py": holding})
	before := p.check("pkg/m.py", "pkg/m.py")
	p.write("pkg/__init__.py", "")
	if reflect.DeepEqual(before, p.check("pkg/m.py", "pkg/m.py")) {
		t.Error("the marker does not change the findings")
	}
}

func TestAPartialRunKeepsOtherFilesButNotDeletedOnes(t *testing.T) {
	p := newTree(t, map[string]string{"a.py": importing, "b.py": importing, "gone.py": importing, "base.py": holding})
	p.check("a.py b.py gone.py", "a.py b.py gone.py")
	p.write("a.py", "\ufeff"+strings.ReplaceAll(importing, "\n", "\r\n"))
	p.must(os.Remove(p.path("gone.py")))
	p.check("a.py", "a.py")
	p.write("b.py", importing)
	p.check("a.py b.py", "")
	if p.stored("gone.py").Path != "" {
		t.Error("the deleted file is still stored")
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	p := newTree(t, map[string]string{"m.py": importing, "base.py": harmless})
	base := p.path("base.py")
	p.check("m.py", "m.py")
	if p.stored("base.py").Version.Stamp != (overlay.Stamp{}) {
		t.Error("a new file's stamp is trusted")
	}
	time.Sleep(overlay.Grain + 100*time.Millisecond)
	p.check("m.py", "")
	if p.stored("base.py").Version.Stamp != overlay.Stat(base) {
		t.Error("the settled file has no stamp")
	}
	info, err := os.Stat(base)
	p.must(err)
	p.write("base.py", holding)
	p.must(os.Chtimes(base, info.ModTime(), info.ModTime()))
	time.Sleep(overlay.Grain + 100*time.Millisecond)
	p.check("m.py", "m.py")
}

func TestAFileReadInTwoVersionsIsNotTrusted(t *testing.T) {
	p := newTree(t, map[string]string{"m.py": importing, "base.py": holding})
	view := overlay.New(nil)
	c := Open(p.file, view)
	analyzer, err := analysis.NewOver(p.project, view, c.Store)
	p.must(err)
	analyzer.Check(p.path("base.py"))
	p.write("base.py", "\n"+holding)
	if found := analyzer.Check(p.path("m.py")); len(found) != 1 || !strings.Contains(found[0].Message, "base.py: it changed while") {
		t.Errorf("got %v", found)
	}
	p.must(c.Save())
	p.write("base.py", holding)
	p.check("m.py", "m.py")
}

func TestDamageEmptiesTheCache(t *testing.T) {
	p := newTree(t, map[string]string{"m.py": importing, "base.py": holding})
	p.check("m.py", "m.py")
	whole, err := os.ReadFile(p.file)
	p.must(err)
	for _, damaged := range [][]byte{nil, whole[:3], whole[:len(whole)/2], whole[:len(whole)-1], bytes.ReplaceAll(whole, []byte("Child"), []byte("Chilx"))} {
		p.must(os.WriteFile(p.file, damaged, 0o600))
		// An edit has the run read all of the file.
		p.write("base.py", holding+"# edited\n")
		p.check("m.py", "m.py")
		p.check("m.py", "")
	}
}

func TestEachSettingHasItsOwnFile(t *testing.T) {
	files := map[string]bool{}
	for _, project := range []analysis.Project{
		{}, {Roots: []string{"\xfe"}}, {Roots: []string{"\xff"}}, {Requires: map[string]string{"torch": "<2"}},
		{HelperModule: "a"}, {LongLived: []string{"a"}}, {Style: reflow.Style{Width: 70}},
		{Models: []*model.File{{Types: []*model.Type{{Costly: "a"}}}}}, {Models: []*model.File{{Types: []*model.Type{{Costly: "b"}}}}},
	} {
		file, err := Locate("", &project)
		if err != nil || files[file] {
			t.Errorf("%+v: %s, %v", project, file, err)
		}
		files[file] = true
	}
}

func TestPrune(t *testing.T) {
	p := newTree(t, nil)
	own := func(digit string) string { return strings.Repeat(digit, 32) + ".unleak" }
	for _, f := range []struct {
		name string
		age  time.Duration
		size int64
	}{
		{own("1"), time.Hour, maxBytes/2 + 1}, {own("1") + "7", time.Minute, 1}, {"notes", 2 * maxAge, 1},
		{own("2"), 2 * time.Hour, maxBytes/2 + 1}, {own("3"), 2 * maxAge, 1}, {own("4") + "7", 2 * maxDraftAge, 1},
	} {
		p.write(f.name, "")
		then := time.Now().Add(-f.age)
		p.must(errors.Join(os.Truncate(p.path(f.name), f.size), os.Chtimes(p.path(f.name), then, then)))
	}
	Prune(p.path(""))
	// A folder with the user's files is not hidden from git either.
	p.must(prepare(p.path("")))
	left, err := filepath.Glob(p.path("*"))
	if want := []string{p.path(own("1")), p.path(own("1") + "7"), p.path("notes")}; err != nil || !slices.Equal(left, want) {
		t.Errorf("left %v, %v; want %v", left, err, want)
	}
}
