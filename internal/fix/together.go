package fix

import (
	"fmt"
	"slices"

	"unleak/internal/graph"
	"unleak/internal/retention"
)

// An object is freed only when its last chain ends. This file ends together all that go through one store.

// everyHold makes a form that ends each way in which the stored value holds the subject, such as all
// entries of a table, with the first of the forms that fits it.
func everyHold(forms ...form) form {
	return func(d *draft) bool {
		if !d.merge(d.Chain, forms) {
			return false
		}
		for _, other := range d.otherHolds() {
			if !d.merge(other, forms) {
				d.adviceOnly = true
				d.fix.Title += heldToo(retention.Place(other.Edges[len(other.Edges)-1]), name(d.Subject))
				break
			}
		}
		return true
	}
}

// merge adds the edits of the first form that fits the chain. The first chain names the fix.
func (d *draft) merge(chain *retention.Chain, forms []form) bool {
	for _, write := range forms {
		part := draft{Chain: chain, source: d.source, mayCreate: d.mayCreate}
		if !write(&part) || part.failed {
			continue
		}
		if chain == d.Chain {
			*d = part
			return true
		}
		for _, e := range part.fix.Edits {
			if !slices.Contains(d.fix.Edits, e) {
				d.fix.Edits = append(d.fix.Edits, e)
			}
		}
		for _, want := range part.wanted {
			d.require(want)
		}
		if part.fix.Definition != "" || part.creates != "" {
			d.fix.Definition, d.creates = part.fix.Definition, part.creates
		}
		d.adviceOnly = d.adviceOnly || part.adviceOnly
		return true
	}
	return false
}

// otherHolds returns a chain for each further reference to the subject from what the store keeps.
func (d *draft) otherHolds() (chains []*retention.Chain) {
	met := map[*graph.Object]bool{d.Store.To: true, d.Store.From: true}
	at := slices.Index(d.Edges, d.Store)
	if at < 0 {
		return nil
	}
	paths := [][]*graph.Edge{d.Edges[:at+1]}
	// Each side of `a if c else b` is a store of its own.
	for _, e := range d.Store.From.Out {
		if e.Site.Op == d.Store.Site.Op && e.Label == d.Store.Label && e.Holds() && !e.Loaded && !met[e.To] {
			met[e.To], paths = true, append(paths, append(slices.Clone(d.Edges[:at]), e))
		}
	}
	for ; len(paths) > 0; paths = paths[1:] {
		holder := paths[0][len(paths[0])-1].To
		if holder == d.Subject || holder.Origin != graph.Made {
			continue
		}
		for _, e := range holder.Out {
			path := append(slices.Clone(paths[0]), e)
			switch {
			case !e.Holds() || e.Strength != graph.Strong || !e.Coexists(path[at]):
			case e.To == d.Subject && !slices.ContainsFunc(d.Edges, func(own *graph.Edge) bool { return own.From == holder && own.To == e.To }):
				chain := *d.Chain
				chain.Edges, chain.Store = path, path[at]
				chains = append(chains, &chain)
			case !met[e.To]:
				met[e.To], paths = true, append(paths, path)
			}
		}
	}
	return chains
}

func heldToo(place, subject string) string {
	return fmt.Sprintf("; this alone frees nothing, since %s holds `%s` too", place, subject)
}
