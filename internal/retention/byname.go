package retention

import (
	"strings"

	"unleak/internal/graph"
)

// byName asks the file's other functions whether they let go of an attribute that is named as a cycle's
// store, its container or its handle is. Access paths cannot match these up, so they only give doubts.
func (r *releasing) byName() {
	if r.Kind != Cycle {
		return
	}
	if r.Store.Step() == graph.Computed {
		r.byComputedName()
	}
	for _, name := range r.names() {
		users := r.File().Mentioning(name)
		for _, tidying := range users.Tidyings(r.function.Class, name) {
			// model.step.close() leaves model.step as it is.
			if !tidying.Inside || name != r.Store.Label {
				r.Suspect(releasedByMaker, name)
				break
			}
		}
		for _, release := range users.OfOthers(name) {
			if release.By != r.function {
				r.suspectCall(release.By)
				break
			}
		}
	}
}

// byComputedName is byName for a setattr. It looks for a delattr in something that is reached by an attribute of the chain.
func (r *releasing) byComputedName() {
	for _, e := range r.Edges {
		if !isNamedAttribute(e) {
			continue
		}
		for _, release := range r.File().Mentioning(e.Label).OfOthers(graph.Computed) {
			if release.By != r.function && strings.Contains("."+string(release.Path), "."+e.Label+".") {
				r.suspectCall(release.By)
			}
		}
	}
}

// names returns the attributes that hold the store's target, its container and its handle.
func (r *releasing) names() (names []string) {
	store := r.Store
	if store.Role == graph.Attribute {
		names = append(names, store.Label)
	} else if store.Step() == graph.Items {
		names = append(names, store.From.Name)
	}
	if store.Handle != nil {
		for _, e := range r.Graph.Edges {
			if isStore(e) && graph.PathTo(e, store.Handle) != nil {
				names = append(names, e.Label)
			}
		}
	}
	return names
}
