package rules

import (
	"unleak/internal/finding"
	"unleak/internal/growth"
	"unleak/internal/retention"
)

// A tensor holds the graph that it was computed by, so a total or a list of them holds every step's.
//
//	for batch in loader: total += criterion(model(batch))
func init() {
	register(&Rule{
		Code: "ULK009", Name: "graph-accumulation",
		Summary: "A tensor is kept across steps with its graph",
		rank:    150,
		grows:   keepsGraphs,
		tell: func(g *Growth, f *finding.Finding) {
			f.Message, f.Label, f.Costly = g.Place()+" keeps the autograd graph of every step", "not detached", "a tensor"
			source := retention.Locate(g.Graph(g.Repeat).Source)
			f.Chain = append(f.Chain, finding.Link{Name: ".grad_fn", Message: "this has a graph, which all that is computed from it keeps", Location: source})
			f.Signature = graphSignature(g)
		},
	})
}

var (
	maybeNoGraph    = retention.Doubt{ID: "maybe-no-graph", Sentence: "the tensor may have no graph"}
	callerMayNoGrad = retention.Doubt{ID: "caller-may-no-grad", Sentence: "a caller may turn autograd off"}
	graphMayBeUsed  = retention.Doubt{ID: "graph-may-be-used", Sentence: "other code gets it, and may need its graph"}
	oneSequence     = retention.Doubt{ID: "one-sequence", Sentence: "it is the state of one sequence, which may be short"}
	oneStep         = retention.Doubt{ID: "one-step", Sentence: "the loop may be over the few parts of one step or sample"}
	mayDetach       = retention.Doubt{ID: "may-detach", Sentence: "the holder is a library's object, which may keep no graph"}
	mayBeReset      = retention.Doubt{ID: "may-be-reset", Sentence: "its owner's methods are out of sight, and may reset it"}
	shortLivedOwner = retention.Doubt{ID: "short-lived-owner", Sentence: "its owner may be short-lived, or use the graph later"}
)

// fewGraphs is the number of entries from which a bounded container of graphs matters.
const fewGraphs = 100

func keepsGraphs(g *Growth) bool {
	p := g.Repeat
	graph := g.Graph(p)
	// Summing losses for one `backward()` is by design, and so is stacking the steps of a forward pass.
	if graph == nil || graph.Needed || p.IsLoop() && p.IsInNetwork() {
		return false
	}
	if keyed, variety := g.Key(p); keyed && variety == "" {
		return false
	}
	if _, entries := g.Limit(); 0 < entries && entries < fewGraphs {
		return false
	}
	// What a pass over a data set has summed, what a request has left, or what has had its own backward pass, is of no use to another.
	mayBeUsed := graph.HandedOut && !graph.Spent && !p.IsOverBatches() && !p.AnswersClients()
	// An epoch's graphs are too many.
	var late []string
	if p.Entry != nil {
		late = p.Entry.Rarely
	}
	mayBeShort := p.Pace() == growth.Unknown && !g.IsInScript()
	if p.IsLoop() && (mayBeUsed || mayBeShort) || !g.stays(late...) {
		return false
	}
	switch {
	case graph.MayBeOff || graph.MayBeFrozen || graph.Assumed && g.Kind == growth.Entry:
		g.suspect(maybeNoGraph)
	case !p.IsOverBatches() && g.IsNeededElsewhere(p):
		g.suspect(graphMayBeUsed)
	case !graph.Spent && (graph.Recurrent || g.IsStacked(p) && !p.IsOverBatches()) && isOverOneSequence(g):
		g.suspect(oneSequence)
	case g.IsSequenceState(p):
		g.suspect(oneSequence)
	case isPartOfOneStep(g):
		g.suspect(oneStep)
	case g.IsInLibraryObject():
		g.suspect(mayDetach)
	case g.MayBeReset():
		g.suspect(mayBeReset)
	case mayBeUsed:
		g.suspect(graphMayBeUsed)
	case p.Pace() == growth.Unknown && !p.IsLoop():
		if g.Lifetime() != growth.Process {
			g.suspect(shortLivedOwner)
		} else if graph.Spent {
			g.suspect(mayRunOnce)
		}
	case !graph.Proven && !graph.Spent && !g.IsInScript() && !g.IsFromEntry() && !g.SetsMode():
		g.suspect(callerMayNoGrad)
	}
	if g.adds = "a graph, with the tensors that it has saved"; graph.Spent {
		g.adds = "the nodes of a graph, which `backward()` does not free"
	}
	return true
}

// shortSequence is the number of time steps up to which a recurrent network's graphs hardly matter.
const shortSequence = 200

func isOverOneSequence(g *Growth) bool {
	p := g.Repeat
	isEpisode := p.Count() == 0 && p.Pace() == growth.Long && !p.IsOverBatches() && g.IsRenewed(p, growth.Fixed)
	return p.IsLoop() && (p.Pace() == growth.Unknown || isEpisode || 0 < p.Count() && p.Count() <= shortSequence)
}

// fewSteps is the number of turns up to which any loop's graphs hardly matter.
const fewSteps = 30

// isPartOfOneStep reports whether the loop is short, or one of many that each start afresh and are no pass over a data set.
func isPartOfOneStep(g *Growth) bool {
	p := g.Repeat
	if !p.IsLoop() || p.Pace() == growth.Endless || p.IsOverBatches() || p.Count() > shortSequence {
		return false
	}
	return 0 < p.Count() && p.Count() <= fewSteps || g.CountsToUnknown(p) || g.IsRenewed(p, growth.Unknown)
}

// graphSignature says where a running program has the tensor.
func graphSignature(g *Growth) finding.Signature {
	s := finding.Signature{Subject: finding.Mark{Sort: "graph"}}
	switch variable, class, attributes := g.Root(); {
	case variable != nil:
		s.Kind, s.Holder, s.Attributes = finding.ByVariable, retention.VariableMark(variable.Scope, variable.Name), attributes
	case class != nil:
		s.Kind, s.Holder, s.Attributes = finding.ByInstance, retention.ClassMark(class), attributes
	}
	return s
}
