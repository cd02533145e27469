package fix_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/finding"
	"unleak/internal/specimen"
)

func named(name string) specimen.Specimen {
	all := leaking()
	return all[slices.IndexFunc(all, func(s specimen.Specimen) bool { return s.String() == name })]
}

var (
	oneLineBody = regexp.MustCompile(`(?m)^( *(?:def|if|for) [^#\n]*:)\n +(return [^#\n]*)\n\n`)
	simpleCall  = regexp.MustCompile(`(?m)^( +[\w.]+(?: = [\w.]+)?\()([\w.]+)\)`)
	returnLine  = regexp.MustCompile(`(?m)^( +)return `)
)

// poem is a string whose lines must not be indented with the code around it.
const poem = "'''one\n two # three\n'''"

// vary gives a program another layout with the same meaning.
func vary(random *rand.Rand, source string) string {
	sometimes := func(pattern *regexp.Regexp, template string) {
		source = pattern.ReplaceAllStringFunc(source, func(match string) string {
			if random.IntN(2) == 0 {
				return match
			}
			return pattern.ReplaceAllString(match, template)
		})
	}
	sometimes(oneLineBody, "$1 $2\n\n")
	sometimes(simpleCall, "$1  # é (\n  $2,\n)")
	sometimes(returnLine, "# flush left\n${1}assert len("+poem+") == 17\n\n${1}return ")
	source += []string{"", "self_ref = _WeakCallback = results = key = 0\n", "def _WeakCallback(): pass\n"}[random.IntN(3)]
	if random.IntN(2) == 0 {
		source = strings.NewReplacer("import weakref\n", "weakref = 0\nfrom weakref import ref as watch\n", "weakref.ref(", "watch(").Replace(source)
	}
	if random.IntN(2) == 0 {
		source = strings.TrimSuffix(source, "\n")
	}
	step, newline := []string{"    ", "  ", "\t"}[random.IntN(3)], []string{"\n", "\r\n"}[random.IntN(2)]
	return strings.NewReplacer("    ", step, "\n", newline).Replace(source)
}

func TestVariedLayouts(t *testing.T) {
	python := specimen.StartPython(t)
	for i, name := range []string{
		"bound-method-attr/dispatch_dict", "bound-method-hook/own_emitter", "class-key-cache/cached_classmethod", "class-key-cache/type_of_instance",
		"closure-cycle/patched_member", "exception-cycle/saved_in_local", "fixable/bounded_method_cache", "fixable/class_among_arguments",
		"several/closures", "fixable/partial_copied", "fixable/two_tensors_and_a_saved_one", "recursive-closure/mutual",
		"recursive-closure/through_dispatch_table",
	} {
		s, fixed := named(name), 0
		for seed := range uint64(8) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				files, source := copyOf(t, s), vary(rand.New(rand.NewPCG(uint64(i), seed)), read(s.Files[0]))
				write(t, files[0], source)
				applied := fixAll(t, analysis.Project{}, files)
				fixed += applied
				result, seen := read(files[0]), python.Observe(t, files...)
				if seen.Outcome == "" || applied > 0 && len(check(analysis.Project{}, files)) == 0 && seen.Outcome == s.Outcome {
					t.Errorf("got %+v from:\n%s", seen, result)
				}
				if crlf := strings.Count(result, "\r\n"); crlf != 0 && crlf != strings.Count(result, "\n") ||
					strings.Contains(source, "\t") && strings.Contains(result, "\n    ") ||
					strings.Count(result, "# flush left") != strings.Count(source, "# flush left") || strings.Count(result, "# é") != strings.Count(source, "# é") {
					t.Errorf("the style or a comment is lost:\n%q", result)
				}
			})
		}
		if fixed == 0 {
			t.Errorf("no layout of %s was fixed", name)
		}
	}
}

const twoHooks = `class Bell:
    def __init__(self):
        self.hooks = [self.ring]
        self.last = [self.ring]

    def ring(self):
        pass
`

func fixedText(t *testing.T, project analysis.Project, source string) string {
	t.Helper()
	path := write(t, filepath.Join(t.TempDir(), "bell.py"), source)
	fixAll(t, project, []string{path})
	return read(path)
}

func TestPlaceOfImports(t *testing.T) {
	const needed = "import weakref\nfrom types import MethodType\n"
	for head, want := range map[string]string{
		"":                                          needed + "\n\n",
		"#!/bin/python\n# coding: utf-8\n":          "#!/bin/python\n# coding: utf-8\n" + needed + "\n\n",
		"'''Doc.'''\n\n\n":                          "'''Doc.'''\n\n" + needed + "\n\n",
		"from __future__ import annotations\n\n":    "from __future__ import annotations\n\n" + needed + "\n\n",
		"import os\nimport zlib\n\n":                "import os\nimport weakref\nimport zlib\nfrom types import MethodType\n\n\n",
		"import os; X = (\n1)\n\n":                  "import os; X = (\n1)\n" + needed + "\n\n",
		"import numpy\n\nX = 1\n\n":                 needed + "\nimport numpy\n\nX = 1\n\n\n",
		"from typing import Any\n\n":                needed + "from typing import Any\n\n\n",
		"from types import CodeType, new_class\n\n": "import weakref\nfrom types import CodeType, MethodType, new_class\n\n\n",
		"import weakref as w\nimport types\n\n":     "import weakref as w\nimport types\n\n\n",
		"if X:\n    import weakref\n\n":             needed + "\nif X:\n    import weakref\n\n\n",
	} {
		got := fixedText(t, analysis.Project{}, head+twoHooks)
		if !strings.HasPrefix(got, want+"class _WeakCallback:") || strings.Count(got, "class _Weak") != 1 {
			t.Errorf("after %q got:\n%s", head, got)
		}
	}
}

func TestHelperModule(t *testing.T) {
	root := t.TempDir()
	definition := plans(named("bound-method-hook/own_emitter").Files[0])[0].Definition
	write(t, filepath.Join(root, "weak.py"), "import weakref\nfrom types import MethodType\n"+strings.ReplaceAll(definition, "_WeakCallback", "WeakCallback"))
	got := fixedText(t, analysis.Project{Roots: []string{root}, HelperModule: "weak"}, "import os\n\n\n"+twoHooks)
	want := "import os\n\nfrom weak import WeakCallback\n\n\n" + strings.ReplaceAll(twoHooks, "self.ring", "WeakCallback(self.ring)")
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestEqualNeedsGiveEqualEdits(t *testing.T) {
	findings := check(analysis.Project{}, []string{write(t, filepath.Join(t.TempDir(), "bell.py"), twoHooks)})
	if len(findings) != 2 || !slices.Equal(applicable(findings[0])[:2], applicable(findings[1])[:2]) {
		t.Errorf("got %+v", findings)
	}
}

func TestAnnotationFollowsTheTable(t *testing.T) {
	source := read(named("fixable/annotated_table").Files[0])
	for annotation, want := range map[string]string{
		"dict[type, str]":           "weakref.WeakKeyDictionary[type, str]",
		"typing.Dict[type, str]":    `"weakref.WeakKeyDictionary[type, str]"`,
		"Final['dict[type, str]']":  "Final['weakref.WeakKeyDictionary[type, str]']",
		"MutableMapping[type, str]": "MutableMapping[type, str]",
	} {
		got := fixedText(t, analysis.Project{}, strings.Replace(source, "dict[type, str]", annotation, 1))
		if !strings.Contains(got, "_NAMES: "+want+" = weakref.WeakKeyDictionary()") {
			t.Errorf("for %s got:\n%s", annotation, got)
		}
	}
}

// Each case changes a specimen, and names the highest level that its finding may then have.
func TestLevels(t *testing.T) {
	for _, c := range []struct {
		why, specimen, old, new string
		want                    finding.Level
	}{
		{"only called", "recursive-closure/mutual", "", "", finding.Safe},
		{"an unknown consumer", "recursive-closure/mutual", "return item(value)", "return self.extend(map(item, value))", finding.Unsafe},
		{"locals", "recursive-closure/mutual", "return item(value)", "return item(value), eval('item')", finding.Unsafe},
		{"a local", "exception-cycle/saved_in_local", "", "", finding.Safe},
		{"deleted already", "exception-cycle/saved_in_local", "    raise failure", "    if payload:\n        raise failure\n    del failure", finding.Advice},
		{"a page to indent", "exception-cycle/saved_in_local", "    raise failure", strings.Repeat("    payload = None\n", 40) + "    raise failure", finding.Advice},
		{"many variables", "exception-cycle/saved_in_local", "failure = error", "failure = a = b = c = error", finding.Advice},
		{"a registry", "fixable/instance_set", "", "", finding.Advice},
		{"a longer-lived holder", "global-registry/long_lived_publisher", "", "", finding.Advice},
		{"listed keys", "fixable/annotated_table", "def scenario", "def known():\n    return list(_NAMES)\ndef scenario", finding.Advice},
		{"the only owner", "fixable/default_argument", "def scenario", "def reader():\n    made = Dial()\n    return made.read\ndef scenario", finding.Advice},
		{"the owner deleted", "fixable/default_argument", "    assert dial", "    read = dial.read\n    del dial\n    assert dial", finding.Advice},
		{"a deep copy", "fixable/default_argument", "    assert dial", "    copy.deepcopy(dial)\n    assert dial", finding.Advice},
		{"a shallow copy", "fixable/partial_copied", "copy.deepcopy(log)", "copy.copy(log)", finding.Advice},
		{"a method's name", "bound-method-attr/strategy_alias", "    def _mean(self, window):\n", "    def pick(self): pass\n    def _mean(self, window):\n        self.window = window\n", finding.Advice},
		{"the holder handed out", "fixable/copied_and_unregistered", "    def ring", "    def all(self): return self.hooks\n    def ring", finding.Advice},
		{"a dict", "closure-cycle/tokenizer_from_function", "codec.ids = ids", "codec['ids'] = ids", finding.Advice},
		{"slots", "fixable/default_argument", "class Dial:", "class Dial:\n    __slots__ = 'scale', 'read'", finding.Advice},
	} {
		t.Run(c.why, func(t *testing.T) {
			source := strings.Replace(read(named(c.specimen).Files[0]), c.old, c.new, 1)
			findings, level := check(analysis.Project{}, []string{write(t, filepath.Join(t.TempDir(), "changed.py"), source)}), finding.Advice
			for _, f := range findings {
				for _, s := range f.Suggestions {
					level = max(level, s.Level)
				}
			}
			if len(findings) == 0 || level != c.want {
				t.Errorf("got %s in %d findings, want %s", level, len(findings), c.want)
			}
		})
	}
}
