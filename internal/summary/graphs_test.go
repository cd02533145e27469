package summary

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/graph"
	"unleak/internal/ir"
	"unleak/internal/resolve"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

// In testdata, each definition is followed by what is known of its functions:
//
//	def keep(box, item): box.item = item
//	#= box attribute "item" item
//
// "#g" starts a line that only a function's own graph has, "#s" one that only its summary has, and "#=" one of both.
// An object that the function makes goes by its source, in angle brackets. "where" tells what else is known of the objects.
var expectation = regexp.MustCompile(`(?m)^#[gs=:] .*\n`)

func TestGraphsAndSummaries(t *testing.T) {
	eachSample(t, func(s *sample, path, want string) {
		archive := txtar.Parse([]byte(want))
		for i, file := range s.files {
			if strings.HasSuffix(file.Name, ".py") {
				archive.Files[i].Data = []byte(s.annotated(s.load(file.Name)))
			}
		}
		if got := txtar.Format(archive); *update {
			s.must(os.WriteFile(path, got, 0o600))
		} else if string(got) != want {
			s.Errorf("if this is right, run with -update:\n%s", udiff.Unified(path, "now", want, string(got)))
		}
	})
}

func (s *sample) annotated(m *ir.Module) string {
	text := m.Text()
	lines := strings.SplitAfter(text.Source, "\n")
	for _, statement := range m.Body.Op.Args(0) {
		_, end := statement.Span()
		line, _ := text.Position(end - 1)
		for n := range statement.All() {
			var told, title string
			if f := n.Func(); f != nil {
				told, title = s.described(f), strings.TrimSuffix(f.Scope.Path(), "."+f.Name)+"."+f.Name
			} else if class := n.Class(); class != nil {
				told, title = s.describedInherited(class), "the constructor of "+class.Name
			}
			if told != "" && (n.Is(ir.Body) || n.Index != statement.Index+1) {
				told = "#: " + title + "\n" + told
			}
			lines[line-1] += told
		}
	}
	if told := s.described(m.Body); told != "" {
		lines = append(lines, "#: the module\n", told)
	}
	return strings.Join(lines, "")
}

func (s *sample) described(f *ir.Func) (text string) {
	var own, passed []string
	var where string
	_, err := s.Inspect(f, func(g *graph.Graph) { own, where = spellGraph(g) })
	s.must(err)
	if !f.IsBody() {
		passed = s.spellSummary(s.Summary(f))
	}
	for _, line := range own {
		if i := slices.Index(passed, line); i >= 0 {
			text, passed = text+"#= "+line+"\n", slices.Delete(passed, i, i+1)
		} else {
			text += "#g " + line + "\n"
		}
	}
	for _, line := range passed {
		text += "#s " + line + "\n"
	}
	return text + when(where != "", "#g where "+where+"\n")
}

func (s *sample) describedInherited(class *ir.Class) (text string) {
	_, err := s.InspectInherited(class, func(g *graph.Graph) {
		lines, _ := spellGraph(g)
		text = "#g " + cmp.Or(strings.Join(lines, "\n#g "), "stores nothing") + "\n"
	})
	s.must(err)
	return text
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func sourceOf(n ir.Op) string {
	if f := n.Func(); f != nil {
		return f.Name
	} else if class := n.Class(); class != nil {
		return class.Name
	}
	if n.Is(ir.Tuple) && n.Len() > 1 {
		return "tuple"
	}
	start, end := n.Span()
	text, _, _ := strings.Cut(n.Module.Text().Source[start:end], "\n")
	if head, _, isCall := strings.Cut(text, "("); isCall && len(text) > 20 {
		return head + "(…)"
	}
	return text
}

func spellObject(o *graph.Object) string {
	switch {
	case o.Origin == graph.Loaded && o.Item:
		return spellObject(o.Parent) + "[" + o.Name + "]"
	case o.Origin == graph.Loaded:
		return spellObject(o.Parent) + "." + o.Name
	case o.Value.Kind == resolve.Plain:
		return "nothing"
	case o.Has(graph.Overflow):
		return "<any other>"
	case o.Origin == graph.Made, o.Name == "":
		kind := when(o.Shape != graph.Other && o.Shape != graph.Closure, strings.Fields(o.String())[2]+" ")
		return when(o.Origin == graph.Root, "root ") + "<" + kind + sourceOf(o.Site.Innermost().Op) + ">"
	}
	return when(o.Origin == graph.Root, "root ") + o.Name
}

// traits leaves out what the source makes plain.
func traits(g *graph.Graph, o *graph.Object) string {
	bare := graph.Object{Facts: o.Facts &^ (graph.Named | graph.Used | graph.Overflow)}
	if o.Name == "self" {
		bare.Facts &^= graph.Receiver
	}
	if slices.Contains(g.Returns, o) {
		bare.Facts &^= graph.Escaped
	}
	if o.Origin == graph.Loaded {
		bare.Facts &^= graph.Callable | graph.Dropped
	}
	_, facts, _ := strings.Cut(bare.String(), `""`)
	return strings.ReplaceAll(facts, "+", "") + when(o.Home != nil, " at home") + when(o.Alias != "", " called "+o.Alias)
}

func typeOf(o *graph.Object) string {
	switch v := o.Value; {
	case v.Kind == resolve.SomeClass && v.Class != nil:
		return " a kind of " + v.Class.Def.Name
	case v.Kind != resolve.Instance || o.Has(graph.Receiver|graph.IsTensor):
	case v.Class != nil:
		return when(!strings.HasPrefix(spellObject(o), "<"+v.Class.Def.Name+"("), " "+v.Class.Def.Name)
	case o.Origin != graph.Made || o.Site.Op.Code() < ir.Tuple:
		return " " + v.Type.Names[0][strings.LastIndexByte(v.Type.Names[0], '.')+1:]
	}
	return ""
}

func spellEdge(e *graph.Edge) string {
	bare := *e
	bare.From, bare.To, bare.While, bare.Handle = &graph.Object{}, &graph.Object{}, nil, nil
	parts := strings.Split(bare.String(), fmt.Sprintf("(%v)", bare.From))
	text := spellObject(e.From) + strings.Replace(parts[1], ` ""`, "", 1) + spellObject(e.To) + parts[2]
	text += when(e.Ambiguous, " ambiguous") + when(e.Library != "", " modelled") + when(e.Conditions > 0, fmt.Sprint(" conditions ", e.Conditions))
	if e.While != nil {
		text += " while " + spellObject(e.While)
	}
	if e.Handle != nil {
		text += " handle " + spellObject(e.Handle)
	}
	if e.Role == graph.CacheKey || e.Role == graph.Running || e.Role == graph.Local {
		text += " at " + sourceOf(e.Site.Op)
	}
	if (e.Role == graph.Argument || e.Role == graph.Local) && e.Site.Value.Present() {
		text += " from " + sourceOf(e.Site.Value)
	}
	return text
}

// spellGraph leaves out the edges of plain reads, and of methods that are only called.
func spellGraph(g *graph.Graph) (lines []string, where string) {
	mentioned := map[*graph.Object]bool{}
	for _, e := range g.Edges {
		read := e.Loaded && e.To.Parent == e.From && e.Role <= graph.Item && e.Strength == graph.Strong && !e.Dead && !e.Initial && e.Site.Func == g.Func
		called := e.Role == graph.Self && e.From.Origin == graph.Made && !slices.Contains(g.Returns, e.From) &&
			!slices.ContainsFunc(g.Edges, func(other *graph.Edge) bool { return other.To == e.From })
		if !read && !called && e.To.Value.Kind != resolve.Plain {
			lines, mentioned[e.From], mentioned[e.To] = append(lines, spellEdge(e)), true, true
		}
	}
	for _, o := range g.Returns {
		lines, mentioned[o] = append(lines, "returns "+spellObject(o)), true
	}
	for _, r := range g.Releases {
		kind, _, _ := strings.Cut(r.String(), " ")
		lines = append(lines, fmt.Sprintf("%s %s.%s%s", kind, spellObject(r.Base), r.Path, cmp.Or(r.Label, "*")))
	}
	known := map[string]bool{}
	for _, o := range g.Objects {
		if text := when(mentioned[o], typeOf(o)) + traits(g, o); text != "" && (mentioned[o] || o.Origin != graph.Made && o.Origin != graph.Fixed) {
			known[spellObject(o)+" is"+text] = true
		}
	}
	return lines, strings.Join(slices.Sorted(maps.Keys(known)), "; ")
}

func (s *sample) spellSummary(summary *Summary) []string {
	g := s.Expand(summary)
	for i, o := range summary.objects {
		expanded := g.Objects[i]
		expanded.Value, expanded.Item, expanded.Site = o.value, o.has(graph.IsItem), *(&applied{s.Engine, summary}).Site(summary.objectSite(i))
		if o.parent != absent {
			expanded.Parent = g.Objects[o.parent]
		}
	}
	for i, e := range summary.edges {
		g.Edges[i].Ambiguous, g.Edges[i].Library, g.Edges[i].Conditions = e.ambiguous, e.library, e.conditions
	}
	lines, _ := spellGraph(g)
	for _, r := range summary.overwrites {
		lines = append(lines, "overwrites "+summary.objects[r.base].name+"."+r.label)
	}
	for _, n := range summary.needs {
		lines = append(lines, "needs "+n.variable.Name+when(n.attribute != "", "."+n.attribute)+when(n.method != "", " for "+n.method)+
			when(n.taken != nil, ", which it has")+when(n.after != nil, ", by super"))
	}
	for i, facts := range summary.paramFacts {
		if facts&^graph.Escaped != 0 {
			lines = append(lines, "shows "+summary.f.Params[i].Name+" is"+traits(g, &graph.Object{Facts: facts}))
		}
	}
	for _, t := range summary.Tidyings {
		lines = append(lines, "tidies "+t.Class.Name+"."+t.Attribute+when(t.Inside, " inside"))
	}
	for field, class := range summary.Shares() {
		lines = append(lines, "shares "+field+" with a "+class.Def.Name)
	}
	if summary.tested != 0 {
		lines = append(lines, fmt.Sprintf("tests the parameters %b", summary.tested))
	}
	if summary.recursive {
		lines = append(lines, "is recursive")
	}
	return lines
}
