package retention

import (
	"slices"

	"unleak/internal/graph"
	"unleak/internal/ir"
)

var endedByLibrary = Doubt{"ended-by-library", "`%s` has the library destroy the holder, which lets go of it"}

// byEnding doubts a chain whose holder, or an owner of that, the code asks its library to destroy. That may come
// before the store, so it is no release.
//
//	self.setAttribute(Qt.WA_DeleteOnClose)
//	self.worker.finished.connect(self.worker.deleteLater)
func (r *releasing) byEnding() {
	endings := r.Engine.Models.Endings(r.Store.Label)
	if endings == nil || r.Store.Library == "" {
		return
	}
	var owners []string
	for _, e := range r.Edges {
		if owners = append(owners, e.From.Name, e.From.Alias); e == r.Store {
			break
		}
		owners = append(owners, e.Label)
	}
	isOwner := func(n ir.Op) bool { return n.Name() != "" && slices.Contains(owners, n.Name()) }
	look := func(code ir.Op, ends func(ir.Op) bool) {
		r.Engine.ReadsCode(code.Module)
		r.Graph.Spend(code.Size())
		for n := range code.All() {
			method, name := n, n.Name()
			if n.Is(ir.Call) {
				method, name = n.Arg(0), n.Arg(1).Name()
			}
			if method.Is(ir.Attr) && slices.Contains(endings, name) && ends(method.Arg(0)) {
				r.Suspect(endedByLibrary, name)
			}
		}
	}
	look(r.function.Op, isOwner)
	if class := r.Subject.Value.Class; class != nil && r.Subject.Has(graph.Receiver) {
		for _, def := range class.MRO {
			look(def.Op, isOwner)
		}
		// dialog = Options(); dialog.deleteLater()
		for _, maker := range r.File().Calling(class.Def.Name).Funcs() {
			look(maker.Op, func(ir.Op) bool { return true })
		}
	}
}
