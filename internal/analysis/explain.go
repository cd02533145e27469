package analysis

import (
	"context"
	"fmt"
	"strings"

	"unleak/internal/graph"
)

// Explain prints, for developers, the graph and the summary of each function in
// the file whose dotted name is name or starts with it, as a class's methods do.
func (a *Analyzer) Explain(path, name string) (string, error) {
	module, err := a.loader.Load(path)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	engine := a.engine.Fork(context.Background())
	section := func(title string, edges []*graph.Edge, returns []*graph.Object, releases []graph.Release) {
		fmt.Fprintln(&out, title)
		for _, e := range edges {
			if e.Site.Func != nil {
				fmt.Fprintln(&out, " ", e)
			}
		}
		for _, o := range returns {
			fmt.Fprintln(&out, "  returns", o)
		}
		for _, r := range releases {
			fmt.Fprintln(&out, " ", r)
		}
	}
	for _, f := range module.Funcs {
		if dotted := f.Scope.Path(); dotted == name || strings.HasPrefix(dotted, name+".") {
			work, err := engine.Inspect(f, func(g *graph.Graph) { section("graph of "+dotted, g.Edges, g.Returns, nil) })
			if err != nil {
				return "", fmt.Errorf("%s: %w", dotted, err)
			}
			fmt.Fprintln(&out, "  work", work)
			s := engine.Expand(engine.Summary(f))
			section("summary of "+dotted, s.Edges, s.Returns, s.Releases)
		}
	}
	if out.Len() == 0 {
		return "", fmt.Errorf("%s defines no function or class %q", path, name)
	}
	return out.String(), nil
}
