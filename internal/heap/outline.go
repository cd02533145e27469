package heap

import (
	"cmp"
	"fmt"
	"slices"
)

// The names that are not the program's own.
const (
	// Item stands for any item of a container.
	Item = "[...]"
	// Native is the root of what has no name in Python: native code holds it, or an expression that is not finished.
	Native = "<unnamed>"
	// Host is the device that is the process's own memory.
	Host = "cpu"
)

const (
	// Objects that own less are not named, nor more than mostNamed of the others.
	leastNamed = 4 << 10
	mostNamed  = 20_000
	mostDepth  = 40
	// A name that comes this often in one path is the link of a chain, such as `node.previous`.
	chainRepeats = 4
	// A container's contents are told from so many objects, below so many of its last items.
	sampledObjects, sampledItems = 200, 4
)

// Snapshot is a heap in outline: the paths that own much of it.
type Snapshot struct {
	// places has each place after its parent.
	places []*place
	// Garbage is the bytes that wait for the collector.
	Garbage int64
	// Running has the lines of the project that calls were at, and Files its modules that were loaded.
	Running []Definition
	Files   []string
}

// Step is one name in a path, with what is under that name.
type Step struct {
	Name string
	// Type is nil for a root, and Root for any other step.
	Type *Type
	Root *Root
	// Code is the project's function that the object is, runs or binds.
	Code *Definition
}

// Content is something that was seen in a holder's items.
type Content struct {
	Type *Type
	Code *Definition
	// Depth is 0 for an item itself.
	Depth int
}

// Size is what a path owns.
type Size struct {
	Bytes, Objects int64
	// Devices has the part of Bytes that is not on the Host.
	Devices map[string]int64
	// entries counts the objects that it owns directly, and calls those that a root stands for.
	entries, calls int64
}

// OnHost is the part of the bytes that is in the process's own memory.
func (s Size) OnHost() int64 {
	bytes := s.Bytes
	for _, elsewhere := range s.Devices {
		bytes -= elsewhere
	}
	return bytes
}

// place is all the objects that have one path.
type place struct {
	Step
	Size
	parent *place
	// address is that of the one object that is most of it, if that is one that can be met again.
	address uint64
	largest int64
	// link is set where a chain starts, below which nothing is told apart.
	link     bool
	contents []Content
}

// Namer names references, given as the addresses of a holder and of what it holds. A holder's own
// reference comes before those from it. An empty name is a step that the source does not spell.
type Namer func(pairs []uint64) ([]string, error)

// Outline gives each object an owner, and has the paths to the large ones named.
func (g *Graph) Outline(name Namer) (*Snapshot, error) {
	t := newTree(g)
	large := t.large()
	var pairs []uint64
	for _, n := range large {
		if t.owner[n] >= 0 {
			pairs = append(pairs, t.objects[t.owner[n]].address, t.objects[n].address)
		}
	}
	names, err := name(pairs)
	if err != nil {
		return nil, err
	}
	if len(names) != len(pairs)/2 {
		return nil, fmt.Errorf("%w: %d names for %d references", errDamaged, len(names), len(pairs)/2)
	}
	o := outliner{tree: t, Snapshot: &Snapshot{}, byName: map[placeKey]*place{}, of: map[node]*place{}}
	o.unnamed()
	for _, n := range large {
		if t.owner[n] >= 0 {
			o.named(n, names[0])
			names = names[1:]
		} else if root := t.roots[n]; root != nil {
			o.join(o.place(nil, Step{Name: root.Name, Root: root}), n)
			o.of[n].calls++
		}
	}
	for _, root := range g.legend.Roots {
		if root.File != "" && root.At > 0 {
			o.Running = append(o.Running, Definition{root.Name, root.File, root.At})
		}
		if root.File != "" {
			o.Files = append(o.Files, root.File)
		}
	}
	return o.Snapshot, nil
}

// large returns the objects to name, each after its owner.
func (t *tree) large() []node {
	var found []node
	depths := map[node]int{}
	for _, n := range t.order {
		owner := t.owner[n]
		if t.bytes[n] < leastNamed || owner == byCollector || owner == byRoot && t.roots[n].Sort == "hidden" {
			continue
		}
		// What a tensor or an array holds is its own bulk.
		if depth := depths[owner]; owner < 0 || depth > 0 && depth < mostDepth && !isBulk(t.typeOf(owner)) {
			found, depths[n] = append(found, n), depth+1
		}
	}
	if len(found) <= mostNamed {
		return found
	}
	sizes := make([]int64, len(found))
	for i, n := range found {
		sizes[i] = t.bytes[n]
	}
	slices.Sort(sizes)
	least := sizes[len(sizes)-mostNamed-1]
	return slices.DeleteFunc(found, func(n node) bool { return t.bytes[n] <= least })
}

func isBulk(t *Type) bool {
	return t.Sort == "tensor" || t.Sort == "node" || t.Sort == "storage" || t.Sort == "array"
}

type placeKey struct {
	parent     *place
	name, file string
}

type outliner struct {
	*tree
	*Snapshot
	byName map[placeKey]*place
	of     map[node]*place
}

func (o *outliner) place(parent *place, step Step) *place {
	key := placeKey{parent: parent, name: step.Name}
	if step.Root != nil {
		key.file = step.Root.File
	}
	if o.byName[key] == nil {
		o.byName[key] = &place{Step: step, parent: parent}
		o.places = append(o.places, o.byName[key])
	}
	return o.byName[key]
}

// unnamed groups what has no name by its function or class, and totals the garbage.
func (o *outliner) unnamed() {
	root := o.place(nil, Step{Name: Native, Root: &Root{Sort: "native"}})
	for _, n := range o.order {
		switch o.owner[n] {
		case byCollector:
			o.Garbage += o.bytes[n]
		case byNative:
			step := Step{Name: o.typeOf(n).Name, Type: o.typeOf(n), Code: o.code(n, 1)}
			if step.Code != nil {
				step.Name = step.Code.Name
			}
			o.join(o.place(root, step), n)
			o.of[n].entries++
		}
	}
}

func (o *outliner) named(n node, name string) {
	parent := o.of[o.owner[n]]
	switch {
	case parent == nil:
	case name == "":
		o.of[n] = parent
		o.enter(parent, n)
	default:
		step, repeats := Step{Name: name, Type: o.typeOf(n), Code: o.code(n, 1)}, 1
		var first *place
		for p := parent; p != nil; p = p.parent {
			if p.Name == name && p.Type == step.Type {
				first, repeats = p, repeats+1
			}
		}
		if repeats < chainRepeats {
			o.join(o.place(parent, step), n)
		} else {
			first.link = true
		}
	}
}

// join counts an object towards a place.
func (o *outliner) join(p *place, n node) {
	o.of[n] = p
	p.Bytes, p.Objects = p.Bytes+o.bytes[n], p.Objects+int64(o.count[n])
	for device, bytes := range o.devices {
		if bytes[n] > 0 {
			if p.Devices == nil {
				p.Devices = map[string]int64{}
			}
			p.Devices[device] += bytes[n]
		}
	}
	// A running total is a new tensor at each step, and the dict of a call's locals is made for the snapshot.
	if o.bytes[n] > p.largest && p.Root == nil && !isBulk(o.typeOf(n)) {
		p.address, p.largest = o.objects[n].address, o.bytes[n]
	}
	o.enter(p, n)
}

// enter counts the items of an object that is a place, or an unspoken part of one, and samples them.
func (o *outliner) enter(p *place, n node) {
	if isBulk(o.typeOf(n)) {
		return
	}
	p.entries += int64(o.entries[n])
	if p.Root != nil || len(p.contents) > 0 && o.entries[n] < 16 || len(p.contents) > sampledObjects {
		return
	}
	type visit struct {
		node
		depth int
	}
	var queue []visit
	items := slices.DeleteFunc(slices.Clone(o.references(n)), func(to node) bool { return to == none || o.owner[to] != n })
	for i := 0; i < len(items); i += max(1, len(items)/sampledItems) {
		for _, item := range items[i:min(i+2, len(items))] {
			queue = append(queue, visit{item, 0})
		}
	}
	for i := 0; i < len(queue) && i < sampledObjects; i++ {
		at := queue[i]
		found := Content{Type: o.typeOf(at.node), Code: o.code(at.node, 1), Depth: at.depth}
		if !slices.ContainsFunc(p.contents, func(c Content) bool { return c.Type == found.Type && c.Code == found.Code }) {
			p.contents = append(p.contents, found)
		}
		references := o.references(at.node)
		for _, to := range references[:min(len(references), sampledObjects/8)] {
			if to != none && o.owner[to] == at.node && !isBulk(found.Type) {
				queue = append(queue, visit{to, at.depth + 1})
			}
		}
	}
	slices.SortStableFunc(p.contents, func(a, b Content) int { return cmp.Compare(a.Depth, b.Depth) })
}
