package project

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"unleak/internal/settings"
)

type files = map[string]string

func write(t *testing.T, tree files) string {
	t.Helper()
	top := t.TempDir()
	for name, text := range tree {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func newFinder(t *testing.T) *Finder {
	t.Helper()
	s, err := settings.NewFinder(settings.Flags{})
	if err != nil {
		t.Fatal(err)
	}
	return NewFinder(s)
}

func TestRoots(t *testing.T) {
	tests := []struct {
		name, file string
		others     []string
		want       []string
	}{
		{"src layout", "tests/t.py", []string{"pyproject.toml", "src/p/__init__.py"}, []string{".", "src"}},
		{"nearest project", "a/p/m.py", []string{".git/HEAD", "a/setup.py"}, []string{"a"}},
		{"setup.py in a package", "p/m.py", []string{".git/HEAD", "p/__init__.py", "p/setup.py"}, []string{"."}},
		{"requirements in a project", "demo/m.py", []string{"setup.cfg", "demo/requirements.txt"}, []string{"demo", "."}},
		{"requirements alone", "a/b/m.py", []string{"requirements-dev.txt"}, []string{"."}},
		{"glob characters", "[a]/b/m.py", []string{"[a]/requirements.txt"}, []string{"[a]"}},
		{"no marker, a script", "a/m.py", nil, []string{"a"}},
		{"no marker, below a package", "a/p/data/m.py", []string{"a/p/__init__.py"}, []string{"a"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			tree := files{test.file: ""}
			for _, name := range test.others {
				tree[name] = ""
			}
			top := write(t, tree)
			p, err := newFinder(t).Of(filepath.Join(top, test.file))
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			for _, root := range test.want {
				want = append(want, filepath.Join(top, root))
			}
			if !slices.Equal(p.Roots, want) {
				t.Errorf("roots are %v, want %v", p.Roots, want)
			}
		})
	}
}

func TestRequires(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("torch==1.10.0\r\n")
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name       string
		tree, want map[string]string
	}{
		{"loose forms", files{"requirements.txt": `# old>=1 \
torch>=1.8.*, <=1.11.0  # strict
Py_YAML.x [a,b] ( >= 5.4 ) ; python_version < "3.9"
numpy==1.26.0+cpu \
    --hash=sha256:00
split>=1,\
  <2
bare ; python_version >= "3.9"
linked @ https://example.org/linked.zip?v==1
-e .
--index-url=https://example.org
`}, files{"torch": ">=1.8.*,<=1.11.0", "py-yaml-x": ">=5.4", "numpy": "==1.26.0+cpu", "split": ">=1,<2"}},
		{"UTF-16", files{"requirements.txt": utf16}, files{"torch": "==1.10.0"}},
		{"line ends", files{"requirements.txt": "# old\ra>=1\rb>=2,\\\r\n<3\r\n"}, files{"a": ">=1", "b": ">=2,<3"}},
		{"byte order mark", files{"pyproject.toml": "\ufeff[project]\r\ndependencies = ['a<2']\r\n"}, files{"a": "<2"}},
		{"includes", files{
			"requirements.txt": "-r deps/base.txt\n-r missing.txt\n",
			"deps/base.txt":    "--requirement=../requirements.txt\na>=1\n",
		}, files{"a": ">=1"}},
		{"precedence", files{
			"pyproject.toml": `[project]
requires-python = ">= 3.9"
dependencies = ["a>=1", "b"]
optional-dependencies.x = ["c>=4", "d>=4"]
[dependency-groups]
dev = [{include-group = "x"}, "d>=5", "e>=5"]`,
			"requirements.txt":     "a==2\nb>=2\n",
			"requirements-dev.txt": "b==3\nc==3\n",
		}, files{"python": ">=3.9", "a": ">=1", "b": ">=2", "c": "==3", "d": ">=4", "e": ">=5"}},
		{"Poetry", files{"pyproject.toml": `[tool.poetry.dependencies]
python = "^3.9"
a = "^0.13.2"
b = {version = "~1.8.1", optional = true}
c = "1.2.*"
d = "*"
e = [{version = ">=1 <2 || ^3"}]
f = {path = "../f"}`}, files{"python": "^3.9", "a": "^0.13.2", "b": "~1.8.1", "c": "1.2.*", "e": ">=1 <2 || ^3"}},
		{"Poetry's lists and groups", files{"pyproject.toml": `[tool.poetry.dependencies]
python = "^3.9"
a = [{version = "^2", python = ">=3.11"}, {version = "^1", python = "<3.11"}, {version = "^0.1", python = "~3.7"}]
B_b = [{version = "2", platform = "linux"}, {version = "1", markers = "python_version < '3.8'"}]
c = {url = "https://example.org/c-1.2%2Bcpu-py3-none-any.whl"}
[tool.poetry.dev-dependencies]
d = "1"
[tool.poetry.group.test.dependencies]
a = "3"
e = "2"`}, files{"python": "^3.9", "a": "^1||^2", "b-b": "2", "c": "==1.2+cpu", "d": "1", "e": "2"}},
		{"constraints", files{
			"requirements.txt":  "-c pins/a.txt # why\n--constraint='pins/b c.txt'\n-rmore.in\na\nb>=1\nc>=2; sys_platform == 'linux'\n",
			"more.in":           "b!=1.*\n",
			"pins/a.txt":        "A==1\n-c indirect.txt\nc>=1\n",
			"pins/b c.txt":      "b<3\n",
			"pins/indirect.txt": "d===4\n",
		}, files{"a": "==1", "b": "<3,!=1.*,>=1", "c": ">=1,>=2", "d": "===4"}},
		{"markers", files{"requirements.txt": `a>=2; python_version >= '3.12'
a>=1; python_version < "3.12" --hash=sha256:00
b>=1
b==2; sys_platform == 'darwin' and platform_machine == 'arm64'
b==3; (sys_platform != 'darwin' or 'arm' not in platform_machine)
c>=1
c>=2; os_name == 'nt'
d>=1; python_version < '3'
e>=1; what is this
`}, files{"a": ">=1||>=2", "b": ">=1,==2||>=1,==3", "c": ">=1||>=1,>=2", "e": ">=1"}},
		{"a marker for a Python that the project does not allow", files{"pyproject.toml": `[project]
requires-python = ">=3.10.4"
dependencies = ["a==1; python_version<'3.10'", "a==2; '3.10' <= python_version", "b==1; python_full_version == '3.10.*'"]`},
			files{"python": ">=3.10.4", "a": "==2", "b": "==1"}},
		{"extras are alternatives", files{"pyproject.toml": "[project.optional-dependencies]\nnew = ['a>=2']\nold = ['a==1']"}, files{"a": "==1||>=2"}},
		{"wheels", files{"requirements.txt": `a @ https://example.org/a-1.0-py3-none-any.whl#sha256=00 ; os_name == "nt"
./wheels/B_b-2.0-py3-none-any.whl
git+https://example.org/c.git@v1#egg=c
`}, files{"a": "==1.0", "b-b": "==2.0"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, err := newFinder(t).Of(filepath.Join(write(t, test.tree), "m.py"))
			if err != nil {
				t.Fatal(err)
			}
			if !maps.Equal(p.Requires, test.want) {
				t.Errorf("got %v, want %v", p.Requires, test.want)
			}
		})
	}
}

func TestNestedRequirementsOverrideOnlyTheirFolder(t *testing.T) {
	top := write(t, files{"setup.py": "", "requirements.txt": "a>=1\nb>=1", "demo/requirements.txt": "a==2"})
	finder := newFinder(t)
	demo, err1 := finder.Of(filepath.Join(top, "demo/m.py"))
	main, err2 := finder.Of(filepath.Join(top, "m.py"))
	tests, err3 := finder.Of(filepath.Join(top, "tests/m.py"))
	if err1 != nil || err2 != nil || err3 != nil {
		t.Fatal(err1, err2, err3)
	}
	if !maps.Equal(demo.Requires, files{"a": "==2", "b": ">=1"}) || main.Requires["a"] != ">=1" {
		t.Errorf("demo requires %v, the rest %v", demo.Requires, main.Requires)
	}
	if main != tests {
		t.Error("two folders of one project got two projects")
	}
}

func TestBrokenPyprojectIsLocated(t *testing.T) {
	top := write(t, files{"pyproject.toml": "[project]\nname = oops\n"})
	_, err := newFinder(t).Of(filepath.Join(top, "m.py"))
	if err == nil || !strings.Contains(err.Error(), "pyproject.toml:2:8: ") {
		t.Errorf("got %v, want the file, line and column", err)
	}
}
