package server

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/driver"
	"unleak/rules"
)

const (
	strict = "[tool.unleak]\nstrict = true\n"
	cached = `import functools


class Model:
    @functools.cache
    def size(self, name):
        return len(name)
`
	cachedFinding = "ULK007 5 functools.cache"
	base          = `class Base:
    def keep(self, callback):
        mark = "😀"; self.callback = callback
`
	child = `from base import Base


class Child(Base):
    def __init__(self):
        self.keep(self.run)

    def run(self):
        print(self)
`
	childFinding = "ULK006 6 self.run"
)

func TestUnsavedTextIsChecked(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"m.py": "pass\n"})
	for _, name := range []string{"m.py", "new/never saved.py", "script", "untitled:Untitled-1"} {
		e.open(name, cached)
		e.expect(name, cachedFinding)
		e.replace(name, "import", "\nimport")
		e.expect(name, "ULK007 6 functools.cache")
		e.replace(name, "    @functools.cache\n", "")
		e.expect(name)
		e.texts[name], e.versions[name] = cached, 9
		e.notify("textDocument/didChange", object{"textDocument": e.id(name), "contentChanges": []object{{"text": cached}}})
		e.expect(name, cachedFinding)
		e.close(name)
		e.expect(name)
	}
	old := "git:" + filepath.ToSlash(e.root) + "/m.py?ref=HEAD"
	e.open(old, cached)
	e.expect(old)
}

func TestAnEditToABaseClassReachesItsImporters(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"base.py": base})
	e.open("child.py", child)
	e.expect("child.py", childFinding)
	e.open("base.py", base)
	e.replace("base.py", "self.callback = callback", "callback()")
	e.expect("child.py")
	e.close("base.py")
	e.expect("child.py", childFinding)

	e.write("base.py", "class Base:\n    def keep(self, callback): pass\n")
	e.eventually("child.py")
	e.must(os.Remove(filepath.Join(e.root, "base.py")))
	e.write("base/__init__.py", base)
	e.eventually("child.py", childFinding)
}

func (e *editor) chain(name string) (steps []string) {
	e.t.Helper()
	for _, step := range e.diagnostics(name)[0].Related {
		steps = append(steps, e.name(step.Location.URI)+":"+e.marked(step.Location.URI, step.Location.Range))
	}
	return steps
}

func TestAFileInAFolderThatIsNotOnDiskCanBeImported(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("job.py", "from new.inner.base import Base\nclass Job(Base):\n    def __init__(self): self.keep(self.run)\n    def run(self): print(self)\n")
	e.expect("job.py")
	e.open("new/inner/base.py", "class Base:\n    def keep(self, f): self.f = f\n")
	e.expect("job.py", "ULK006 3 self.run")
	e.close("new/inner/base.py")
	e.expect("job.py")
}

func TestADiagnosticHasItsChainAndALinkToItsRule(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"base.py": base})
	e.open("child.py", child)
	chain := []string{"child.py:6 self.keep(self.run)", "base.py:3 self.callback", "child.py:6 self.run", "child.py:6 self.run"}
	same(t, e.chain("child.py"), chain...)
	e.open("base.py", "\n\n"+base)
	chain[1] = "base.py:5 self.callback"
	same(t, e.chain("child.py"), chain...)

	d := e.diagnostics("child.py")[0]
	rule, _ := rules.Lookup(d.Code)
	if page, err := os.ReadFile(pathOf(d.Description.Href, "")); string(page) != rule.Page() {
		t.Errorf("%s is not the rule's page: %v", d.Description.Href, err)
	}
	if d.Source != "unleak" || !strings.Contains(d.Related[0].Message, "`self.run`") {
		t.Errorf("got %+v", d)
	}
}

func TestAHoverTellsWhatTheReportTells(t *testing.T) {
	t.Parallel()
	const growing = "SEEN = []\ndef serve(inbox):\n    while True:\n        SEEN.append(inbox.get().upper())\n"
	tells := func(e *editor, name, part, kind string, wanted ...string) string {
		t.Helper()
		h := e.hover(name, part)
		for _, want := range wanted {
			if h == nil || h.Contents.Kind != kind || !strings.Contains(h.Contents.Value, want) {
				t.Fatalf("%+v lacks %q as %s", h, want, kind)
			}
		}
		return h.Contents.Value
	}
	e := start(t, nil)
	e.open("m.py", cached)
	tells(e, "m.py", "cache\n", "markdown", "keeps every `Model`", "**chain:** @functools.cache -> self\n- m.py:5: ", "**until:** the process ends",
		`**fix:** \[unsafe] keep`, "```diff\n-    @functools.cache\n", "**risk:**")
	if h := e.hover("m.py", "return"); h != nil {
		t.Errorf("away from the finding: %+v", h)
	}
	e.replace("m.py", "import", "x = (\nimport")
	tells(e, "m.py", "cache\n", "markdown", "- m.py:6: ")
	e.open("g.py", growing)
	tells(e, "g.py", "inbox.get", "markdown", "**again:** g.py:3: ", "**impact:** high")

	e = startWith(t, nil, newSession(t), object{"capabilities": []int{}})
	e.open("m.py", cached)
	tells(e, "m.py", "cache\n", "plaintext", "chain: @functools.cache -> self", "fix:   [unsafe] keep")

	e = startWith(t, nil, newSession(t), object{"capabilities": modern["capabilities"], "initializationOptions": object{"joinedHover": true}})
	e.open("m.py", cached)
	if told := tells(e, "m.py", "cache\n", "markdown", "**chain:**", "**impact:**", "**fix:**"); strings.Contains(told, "m.py:5") || strings.Contains(told, "keeps every") {
		t.Errorf("the hover repeats the diagnostic:\n%s", told)
	}
}

func TestAHalfTypedLineLeavesTheOtherFindings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ below, indent, line string }{
		{"class Model", "", `def make(a, b=["x", {1: f'{a}'}]): return """text"""`},
		{"    @functools", "    ", "async def other(self) -> int: return (1)"},
		{"        return", "        ", "if name: name = name.strip(' ')"},
	} {
		e := start(t, nil)
		e.open("m.py", cached)
		e.replace("m.py", c.below, c.indent+"\n"+c.below)
		cursor, broken := position{e.find("m.py", c.below).Start.Line - 1, len(c.indent)}, 0
		for _, key := range c.line {
			e.change("m.py", textEdit{span{cursor, cursor}, string(key)})
			cursor.Character++
			shown := e.shown("m.py")
			if len(shown) > 0 && strings.HasPrefix(shown[0], "ULK000") {
				shown, broken = shown[1:], broken+1
			}
			same(t, shown, "ULK007 "+e.marked(e.uri("m.py"), e.find("m.py", "functools.cache")))
		}
		if len(e.shown("m.py")) != 1 || broken < len(c.line)/3 {
			t.Errorf("%q ends as %q, and was broken %d times", c.line, e.shown("m.py"), broken)
		}
	}
}

func TestAHalfTypedLineIsNotTakenForAMissingOne(t *testing.T) {
	t.Parallel()
	const released = "class Job:\n    def start(self):\n        self.step = self.run\n        self.step = None\n\n    def run(self):\n        print(self)\n"
	e := start(t, map[string]string{"saved.py": released})
	e.open("m.py", released)
	e.expect("m.py")
	e.replace("m.py", "= None", "=")
	e.expect("m.py", "ULK000 4")
	e.open("saved.py", e.texts["m.py"])
	e.expect("saved.py", "ULK000 4")
	e.replace("m.py", "        self.step =\n", "")
	e.expect("m.py", "ULK006 3 self.run")
}

func TestOtherEditsCountBesideAHalfTypedLine(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("base.py", "print(\n"+base)
	e.open("child.py", child)
	e.expect("base.py", "ULK000 1")
	e.expect("child.py", childFinding)
	same(t, e.chain("child.py")[1:2], "base.py:4 self.callback")
	e.replace("base.py", "self.callback = callback", "callback()")
	e.expect("child.py")

	e.save("pyproject.toml", strict+"ignore = ['ULK000']\n")
	e.eventually("base.py")
}

func TestPositionsAreRightOutsideASCII(t *testing.T) {
	t.Parallel()
	const line = `class Büro:
    def __init__(self): größe = "TEXT"; self.maß = self.lauf
    def lauf(self): print(self)
`
	astral := strings.Replace(line, "TEXT", "😀𝒳e\u0301日\u2028", 1)
	for name, text := range map[string]string{
		"astral": astral, "CRLF": strings.ReplaceAll(astral, "\n", "\r\n"), "CR": strings.ReplaceAll(astral, "\n", "\r"),
		"a byte order mark": "\ufeffé = lambda: 0; import functools; functools.cache(é)  # unleak: ignore[ULK001]\n" + astral,
		"Latin-1":           "# coding: latin-1\n" + line,
		"Shift JIS":         "# coding: shift_jis\n" + strings.NewReplacer("TEXT", "表示", "ü", "日", "ö", "本", "ß", "語").Replace(line),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := start(t, nil)
			e.open("m.py", text)
			e.replace("m.py", "; self.", ";  self.")
			want := []string{"ULK006 " + e.marked(e.uri("m.py"), e.find("m.py", "self.lauf"))}
			if strings.Contains(text, "unleak") {
				want = slices.Insert(want, 0, "ULK017 1 # unleak: ignore[ULK001]")
			}
			e.expect("m.py", want...)
			e.apply(e.actions("m.py", "self.lauf")[0])
			if shown := e.shown("m.py"); len(shown) != len(want)-1 || !strings.Contains(e.texts["m.py"], text[strings.Index(text, " gr"):strings.Index(text, `"; self`)]) {
				t.Errorf("the fix leaves %q in:\n%s", shown, e.texts["m.py"])
			}
		})
	}
}

func TestNoEditLosesWhatTheEncodingLacks(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("m.py", "# coding: latin-1\n"+strings.Replace(cached, "len(name)", `len(name + "😀")`, 1))
	e.expect("m.py", "ULK007 6 functools.cache")
	same(t, titles(e.actions("m.py", "@functools")))
}

func TestSettingsApplyAndAreReadAgain(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	e.open("pkg/m.py", cached+"# unleak: ignore[ULK001]\n")
	both := []string{cachedFinding, "ULK017 8 # unleak: ignore[ULK001]"}
	e.expect("pkg/m.py", both...)
	if d := e.diagnostics("pkg/m.py"); d[0].Severity != 1 || d[1].Severity != 3 {
		t.Errorf("the severities are %d and %d", d[0].Severity, d[1].Severity)
	}
	e.write("pyproject.toml", "[tool.unleak]\n")
	e.eventually("pkg/m.py", cachedFinding)
	for _, setting := range []string{"ignore = ['ULK007']", "exclude = ['pkg']", "per-file-ignores = {'m.py' = ['ULK007']}", "long-lived = ['Model']"} {
		e.save("pyproject.toml", "[tool.unleak]\n"+setting)
		e.eventually("pkg/m.py")
		e.save("pyproject.toml", strict)
		e.eventually("pkg/m.py", both...)
	}
	e.save("pkg/unleak.toml", "select = ['ULK001']")
	e.eventually("pkg/m.py")
}

func TestBrokenSettingsAreToldOnceAndCanBeMended(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"pyproject.toml": strict + "models = ['rows/own.toml']\n", "rows/own.toml": "'[formt](x)' = 1\n"})
	e.open("m.py", cached)
	e.expect("m.py", "ULK000 1")
	e.replace("m.py", "Model", "Net")
	if message := e.diagnostics("m.py")[0].Message; !strings.Contains(message, "formt") || len(e.said()) != 1 ||
		!strings.HasPrefix(e.said()[0], "window/showMessage") || !strings.Contains(e.said()[0], "[formt] (x)") {
		t.Errorf("the diagnostic is %q, and the messages are %q", message, e.said())
	}
	e.save("rows/own.toml", "format = 1\nlibrary = 'own'\n")
	e.eventually("m.py", cachedFinding)
}

func TestTheBaselineAppliesAndIsReadAgain(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"m.py": cached, "pyproject.toml": strict + "baseline = 'ci/known.json'\n", "ci/empty": ""})
	e.open("m.py", cached)
	e.expect("m.py", "ULK000 1")
	_, err := driver.Run(driver.Options{Paths: []string{e.root}, Jobs: 1, WriteBaseline: true})
	e.must(err)
	e.eventually("m.py")
	e.replace("m.py", "class Model", "class Net:\n    @functools.cache\n    def depth(self): return self.x\nclass Model")
	e.expect("m.py", cachedFinding)
	e.save("ci/known.json", `{"unleak-baseline": 1, "findings": []}`)
	e.eventually("m.py", cachedFinding, "ULK007 8 functools.cache")
}

func TestWhatAFullRunPassesOverIsNotChecked(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"env/pyvenv.cfg": "", ".gitignore": "made.py\n", "made.py": cached, "later/m.py": ""})
	e.must(exec.Command("git", "init", "--quiet", e.root).Run())
	for _, name := range []string{"env/lib/m.py", "made.py", "stub.pyi", "../python/site-packages/lib/m.py"} {
		e.open(name, cached+"(")
		e.expect(name)
	}
	e.write("later/made.py", cached)
	e.open("later/made.py", cached)
	e.expect("later/made.py")
	e.save(".gitignore", "")
	e.eventually("made.py", "ULK000 8", cachedFinding)
}

func TestAnImportThatCannotBeReadIsLogged(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"base.py": "def ("})
	e.open("child.py", child)
	e.expect("child.py")
	if said := e.said(); len(said) != 1 || !strings.HasPrefix(said[0], "window/logMessage") || !strings.Contains(said[0], "base.py cannot be read") {
		t.Errorf("got %q", said)
	}
}

// Most edits here come while the check of the one before is under way.
func TestAnyEditsEndInWhatACheckGives(t *testing.T) {
	t.Parallel()
	rows := [][]string{
		{"import functools, weakref, m0, m1, m2", "import functools, weakref, m0, m1, m2  # é"},
		{"TABLE = []", "TABLE = weakref.WeakSet()", "from m? import TABLE"},
		{"class C:", "class C(m?.C):"},
		{"    def __init__(self):"},
		{"        pass", "        self.add(self.run)", "        m?.put(self, self.run)", "        m?.TABLE.append(self)"},
		{"    def add(self, item):", "    def other(self, item):"},
		{"        self.item = item", "        m?.put(self, item)", "        pass"},
		{"    pass", "    @functools.cache"},
		{"    def run(self): print(self)"},
		{"def put(box, item):"},
		{"    box.slot = item", "    m?.put(box, item)", "    box.slot = weakref.ref(item)", "    box.add(item)"},
	}
	chance, e, found := rand.New(rand.NewPCG(1, 2)), start(t, nil), 0
	line := func(row int) string {
		return strings.ReplaceAll(rows[row][chance.IntN(len(rows[row]))], "?", fmt.Sprint(chance.IntN(3))) + "\n"
	}
	names := []string{"m0.py", "m1.py", "m2.py"}
	for _, name := range names {
		var text strings.Builder
		for row := range rows {
			text.WriteString(line(row))
		}
		e.open(name, text.String())
	}
	for range 40 {
		for range 1 + chance.IntN(4) {
			name, row := names[chance.IntN(3)], chance.IntN(len(rows))
			for _, text := range []string{"(\n", line(row)}[chance.IntN(2):] {
				e.change(name, textEdit{span{position{Line: row}, position{Line: row + 1}}, text})
			}
		}
		var shown, want []string
		for _, name := range names {
			for _, d := range e.diagnostics(name) {
				shown = append(shown, fmt.Sprint(name, d.Range.Start.Line+1, d.Range.Start.Character+1, d.Code, d.Message))
			}
			e.write(name, e.texts[name])
		}
		result, err := driver.Run(driver.Options{Paths: []string{e.root}, Jobs: 1})
		e.must(err)
		for _, f := range result.Findings {
			want = append(want, fmt.Sprint(filepath.Base(f.Location.Path), f.Location.Start.Line, f.Location.Start.Column, f.Code, f.Message))
		}
		same(t, shown, want...)
		found += len(want)
	}
	if found < 40 {
		t.Errorf("only %d findings were compared", found)
	}
}
