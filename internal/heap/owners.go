package heap

import (
	"cmp"
	"maps"
	"slices"
)

// A dominator tree would not do: a list of outputs, a running total and the last loss share their
// autograd graphs, so none of them dominates those. Instead each object goes to the first holder
// that a search in breadth reaches it from, and the roots start at different times.
const (
	// An inner call starts later than an outer one, whose names last longer, and a library later still.
	callDelay, mostCallDelay = 2, 4
	libraryDelay             = 6
	// crowd is how many tensors with graphs make a container the first to get those graphs.
	crowd = 3
)

// The owners of what no object owns.
const (
	unowned node = -1 - iota
	byRoot
	byNative
	byCollector
)

// tree gives each object one owner.
type tree struct {
	*Graph
	owner []node
	// order has each object after its owner.
	order []node
	roots map[node]*Root
	// graphs are the references into autograd's graphs, and classes those from an instance to its class.
	// Both are followed once no other way is left.
	graphs, classes []reference
	isNode          []bool

	// These are totals over what each object owns, itself included. The devices' bytes are part of bytes.
	bytes          []int64
	count, entries []int32
	devices        map[string][]int64
}

type reference struct{ from, to node }

func newTree(g *Graph) *tree {
	t := &tree{
		Graph: g, owner: make([]node, len(g.objects)), order: make([]node, 0, len(g.objects)), roots: map[node]*Root{},
		isNode: make([]bool, len(g.objects)), bytes: make([]int64, len(g.objects)), devices: map[string][]int64{},
	}
	kind, class := uint64(0), unknownType
	for i, o := range g.objects {
		if o.kind != kind {
			kind, class = o.kind, g.typeOf(node(i))
		}
		t.owner[i], t.isNode[i], t.bytes[i] = unowned, class.Sort == "node", (o.size+class.Extra+7)&^7
		if class.Device != "" && class.Device != Host {
			if t.devices[class.Device] == nil {
				t.devices[class.Device] = make([]int64, len(g.objects))
			}
			t.devices[class.Device][i] = t.bytes[i]
		}
	}
	t.fromRoots()
	t.fromGraphs()
	t.follow(t.classes)
	t.fromNowhere()
	t.total()
	return t
}

func (t *tree) claim(n, owner node) bool {
	if n == none || t.owner[n] != unowned {
		return false
	}
	t.owner[n], t.order = owner, append(t.order, n)
	return true
}

func (t *tree) fromRoots() {
	starts := make([][]node, libraryDelay+2)
	for i := range t.legend.Roots {
		root := &t.legend.Roots[i]
		if n := t.find(root.Address); t.claim(n, byRoot) {
			delay := min(root.Depth*callDelay, mostCallDelay)
			if root.File == "" && !root.Own {
				if delay = libraryDelay; root.Sort != "module" {
					delay++
				}
			}
			t.roots[n], starts[delay] = root, append(starts[delay], n)
		}
	}
	var level []node
	for delay := 0; delay < len(starts) || len(level) > 0; delay++ {
		if delay < len(starts) {
			level = append(slices.Clip(level), starts[delay]...)
		}
		done := len(t.order)
		for _, from := range level {
			for _, to := range t.references(from) {
				switch {
				case to == none || t.owner[to] != unowned:
				case t.isNode[to]:
					t.graphs = append(t.graphs, reference{from, to})
				case t.objects[to].address == t.objects[from].kind:
					t.classes = append(t.classes, reference{from, to})
				default:
					t.claim(to, from)
				}
			}
		}
		level = t.order[done:]
	}
}

// follow takes the references, and then all that they lead to.
func (t *tree) follow(references []reference) {
	done := len(t.order)
	for _, r := range references {
		t.claim(r.to, r.from)
	}
	t.spread(done)
}

func (t *tree) spread(done int) {
	for ; done < len(t.order); done++ {
		for _, to := range t.references(t.order[done]) {
			t.claim(to, t.order[done])
		}
	}
}

// fromGraphs gives the graphs first to the containers with the most tensors, then to attributes, then
// to the project's variables. Among equals the nearest wins, as a hidden state is nearer than its loss.
func (t *tree) fromGraphs() {
	const levels = 4
	crowds := map[node]int{}
	containers := func(n node, visit func(node)) {
		for i := 0; i < levels && t.owner[n] >= 0; i++ {
			if n = t.owner[n]; t.roots[n] == nil && t.typeOf(n).Sort == "container" {
				visit(n)
			}
		}
	}
	for _, r := range t.graphs {
		containers(r.from, func(n node) { crowds[n]++ })
	}
	turns := map[int][]reference{}
	for _, r := range t.graphs {
		top := r.from
		for t.owner[top] >= 0 {
			top = t.owner[top]
		}
		turn := 0
		switch root := t.roots[top]; {
		case root.Sort != "module" && root.File == "" && !root.Own:
			turn = 3
		case t.owner[r.from] == top:
			turn = 2
		default:
			containers(r.from, func(n node) {
				if crowds[n] >= crowd {
					turn = min(turn, -crowds[n])
				}
			})
		}
		turns[turn] = append(turns[turn], r)
	}
	for _, turn := range slices.Sorted(maps.Keys(turns)) {
		t.follow(turns[turn])
	}
}

// fromNowhere takes what no root leads to. If it has more references than the heap shows, native
// code or a running expression holds it, and otherwise it is garbage.
func (t *tree) fromNowhere() {
	inside := make([]uint32, len(t.counts))
	for n, owner := range t.owner {
		if owner == unowned {
			for _, to := range t.references(node(n)) {
				if to != none && t.owner[to] == unowned && int(to) < len(t.counts) {
					inside[to]++
				}
			}
		}
	}
	var entries []node
	for n, count := range t.counts {
		if t.owner[n] == unowned && count > uint64(inside[n]) {
			entries = append(entries, node(n))
		}
	}
	// One that no other refers to is the better name for what both lead to.
	slices.SortStableFunc(entries, func(a, b node) int { return cmp.Compare(min(inside[a], 1), min(inside[b], 1)) })
	for _, n := range entries {
		if t.claim(n, byNative) {
			t.spread(len(t.order) - 1)
		}
	}
	for n := range t.counts {
		if t.claim(node(n), byCollector) {
			t.spread(len(t.order) - 1)
		}
	}
}

func (t *tree) total() {
	t.count, t.entries = make([]int32, len(t.objects)), make([]int32, len(t.objects))
	devices := slices.Collect(maps.Values(t.devices))
	for _, n := range slices.Backward(t.order) {
		t.count[n]++
		if owner := t.owner[n]; owner >= 0 {
			t.bytes[owner] += t.bytes[n]
			t.count[owner] += t.count[n]
			t.entries[owner]++
			for _, bytes := range devices {
				bytes[owner] += bytes[n]
			}
		}
	}
}
