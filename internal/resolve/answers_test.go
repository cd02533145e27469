package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/outline"
	"unleak/internal/query"
)

// A sample is a project on disk. Each archive in testdata is one, and puts its questions as calls, with the answer after them:
//
//	value(Box().size)  # plain
//	member(Box, "open")  # method Box.open
type sample struct {
	*testing.T
	*Resolver
	dir   string
	files map[string]string
}

func (s *sample) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func newSample(t *testing.T, files map[string]string) *sample {
	s := &sample{T: t, dir: t.TempDir(), files: files}
	for name, text := range files {
		s.write(name, text)
	}
	return s.reopen()
}

func (s *sample) path(name string) string { return filepath.Join(s.dir, name) }

func (s *sample) write(name, text string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.must(os.WriteFile(s.path(name), []byte(text), 0o600))
}

// reopen returns the sample with a Resolver that has seen nothing.
func (s *sample) reopen() *sample {
	var rows []*model.File
	if text, ok := s.files["rows.toml"]; ok {
		file, err := model.Decode([]byte(text))
		s.must(err)
		rows = append(rows, file)
	}
	models, err := model.Load(nil, rows...)
	s.must(err)
	loader := NewLoader([]string{s.path("root")})
	loader.Traces = true
	r := New(loader, models)
	r.LongLived = []string{"Declared", "m.Outer.Dotted"}
	return &sample{s.T, r, s.dir, s.files}
}

func (s *sample) load(name string) *ir.Module {
	s.Helper()
	loaded, err := s.loader.Load(s.path(name))
	s.must(err)
	return loaded.Module
}

func spell(v *Value) string {
	if v == nil {
		return "nil"
	}
	text := []string{"unknown", "plain", "None", "module", "external", "function", "class", "some class", "instance"}[v.Kind]
	switch {
	case v.Name != "":
		text += " " + v.Name
	case v.Func != nil:
		text += " " + funcName(v.Func)
	case v.Class != nil:
		text += " " + v.Class.Def.Name
	case v.Meta != nil:
		text += " of " + v.Meta.Def.Name
	case v.Type != nil:
		text = strings.TrimPrefix(v.Type.Names[0], "builtins.")
	}
	if v.Item != nil {
		text += "[" + spell(v.Item) + "]"
	}
	if v.Var != nil {
		text += " in " + v.Var.Name
	}
	return text
}

func funcName(f *ir.Func) string {
	if f.Kind == ir.Lambda {
		return f.Name
	}
	return f.Scope.Path()
}

func spellMember(m *Member) string {
	words := []string{[]string{"missing", "method", "static", "classmethod", "property", "cached", "descriptor", "field", "shared", "library"}[m.Kind]}
	if m.Func != nil {
		words = append(words, funcName(m.Func))
	}
	if m.Value != nil && !m.Value.Equal(Anything) {
		words = append(words, spell(m.Value))
	}
	if m.Var != nil {
		words = append(words, "from", m.Var.Scope.Path())
	}
	return strings.Join(words, " ") + when(m.Setter != nil, " with setter") + when(m.Doubtful, " doubtful")
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// answer has r answer a question, whose arguments the sample's own Resolver looks up.
func (s *sample) answer(r *Resolver, n ir.Op) string {
	switch n.Callee().Name() {
	case "value":
		return spell(r.Expr(n.Arg(1)))
	case "reads":
		if first, again := s.reads(n.Arg(1), 1), s.reads(n.Arg(1), 2); first != again {
			return first + ", and then " + again
		}
		return s.reads(n.Arg(1), 1)
	}
	v, name := s.Settled(s.Expr(n.Arg(1))), n.Last().Name()
	switch n.Callee().Name() {
	case "member":
		return spellMember(r.Member(v.Class, name))
	case "inherited":
		return spellMember(r.Inherited(v.Class, s.Expr(n.Arg(2)).Class.Def, name))
	case "bases":
		return spellBases(r.Class(v.Class.Def))
	case "fields":
		var names []string
		for _, field := range r.Fields(v.Class) {
			names = append(names, field.Name+when(InitOnly(field), "?"))
		}
		return fmt.Sprint(names)
	case "costly":
		return fmt.Sprintf("%q", r.Costly(v))
	case "immortal":
		return fmt.Sprint(r.Immortal(v.Class))
	case "at_import":
		return fmt.Sprint(r.MadeAtImport(v.Class))
	case "fixed":
		return fmt.Sprint(v.Fixed())
	case "result":
		return spell(r.Result(v.Func))
	case "access":
		return spellMember(r.Access(v.Func))
	case "parameter":
		return spell(r.Parameter(v.Func.Scope.Own(name)))
	case "binds":
		f := v.Class.Def.Methods[len(v.Class.Def.Methods)-1]
		return fmt.Sprint(r.Descriptor(f.Decorators()[0], f))
	case "body":
		r.ReadsBody(v.Func)
	case "imports":
		return fmt.Sprint(r.Imports(v.Func.Module(), name))
	case "bodies":
		r.Member(v.Class, name)
		r.ReadsBodiesSince(0)
	case "looks_at":
		r.ReadsValue(v)
	default:
		s.Fatalf("there is no such question as %v", n)
	}
	return ""
}

// reads returns what a question rests on when it has been asked so many times.
func (s *sample) reads(n ir.Op, times int) string {
	s = s.reopen()
	n.Module = s.load(filepath.Base(n.Module.Path))
	var r Resolver
	for range times {
		r = s.Fork()
		s.answer(&r, n)
	}
	return s.inputs(&r.Trace, n.Module)
}

func spellBases(c *Class) string {
	var words []string
	for _, def := range c.MRO {
		words = append(words, def.Name)
	}
	for _, t := range c.Types {
		words = append(words, t.Names[0])
	}
	return strings.Join(words, " ") + when(c.Open, " open") + when(c.Record, " record")
}

// inputs names the parts in a trace, but for those of the module that asks. "lib" is all of a file, and "lib.f()" a body.
func (s *sample) inputs(trace *query.Trace, asker *ir.Module) string {
	var names []string
	for _, input := range trace.Inputs(0) {
		if input.Name != query.Exists && input.Path != asker.Path {
			names = append(names, strings.TrimSuffix(filepath.Base(input.Path), ".py")+partName(s.loader.imported(input.Path), input.Name))
		}
	}
	slices.Sort(names)
	return fmt.Sprint(slices.Compact(names))
}

func partName(f *file, name uint64) string {
	if name == query.Text {
		return ""
	}
	for _, class := range f.module.Classes {
		if all, apart := f.outline.FieldOf(class, ""); apart && all == name {
			return "." + class.Name + ".(fields)"
		}
	}
	switch {
	case name == outline.Imports:
		return ".*"
	case f.outline.Index(name) == 0:
		return ".(none)"
	case f.outline.At(name, 0) < 0:
		body := slices.IndexFunc(f.module.Funcs, func(function *ir.Func) bool { return f.outline.BodyOf(function) == f.outline.Index(name) })
		return "." + funcName(f.module.Funcs[body]) + "()"
	}
	v := f.module.Vars[f.outline.At(name, 0)]
	return "." + when(v.Scope.Class != nil, v.Scope.Path()+".") + when(v.Scope.Func != nil, "self.") + v.Name
}

type asked struct {
	file       string
	line       int
	op         int32
	text, want string
}

func (s *sample) questions(archive *txtar.Archive) (all []asked) {
	for _, file := range archive.Files {
		if !strings.Contains(string(file.Data), ")  # ") {
			continue
		}
		m, lines := s.load(file.Name), strings.Split(string(file.Data), "\n")
		for n := range m.Body.Op.All() {
			start, end := n.Span()
			if line, _ := m.Text().Position(start); n.Is(ir.Call) && strings.HasPrefix(string(file.Data[end:]), "  # ") {
				text, want, _ := strings.Cut(strings.TrimSpace(lines[line-1]), "  # ")
				all = append(all, asked{file.Name, line, n.Index, text, want})
			}
		}
	}
	return all
}

func eachSample(t *testing.T, test func(*sample, []asked)) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			s := newSample(t, files)
			questions := s.questions(archive)
			if len(questions) == 0 {
				t.Fatal("there is no question")
			}
			test(s, questions)
		})
	}
}

func (s *sample) expect(questions []asked) {
	for _, q := range questions {
		r := s.Fork()
		if got := s.answer(&r, ir.Op{Module: s.load(q.file), Index: q.op}); got != q.want {
			s.Errorf("%s:%d: %s is %s, want %s", q.file, q.line, q.text, got, q.want)
		}
	}
}

func TestAnswers(t *testing.T) { eachSample(t, (*sample).expect) }

func TestAnswersIgnoreTheOrderOfQuestions(t *testing.T) {
	eachSample(t, func(s *sample, questions []asked) {
		slices.Reverse(questions)
		s.expect(questions)
	})
}
