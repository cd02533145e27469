// Package cache keeps each file's findings between runs, together with what they
// were drawn from, and hands them back only while all of that is unchanged.
//
// The analysis shares its answers between files, so what one file's check loads
// is not all that it rests on. The cache therefore keeps a graph: each module
// points to the paths that were probed and the files that were read for its
// imports. A file's findings stand while nothing that it reaches has changed.
package cache

import (
	"slices"
	"sync"

	"unleak/internal/finding"
	"unleak/internal/resolve"
)

// subject is what a node is about: a file's contents, or only what is at a path.
type subject struct {
	Path     string
	Contents bool
}

// node is one thing that was seen on disk.
type node struct {
	Subject subject
	// Found is what a probe saw.
	Found resolve.Entry
	// Digest is the hash of the contents. It is empty if they could not be relied on.
	Digest string
	// Stamp, unless it is zero, vouches for Digest without a read.
	Stamp stamp
	// Needs are the indexes of the nodes that this module's imports led to.
	Needs []int32
	// Checked says that Findings are those of the file.
	Checked  bool
	Findings []finding.Finding
	// Sourced lists the findings whose Source was left out, being the file's own bytes.
	Sourced []int
}

// Cache is that of one project, for one run. All calls of Findings come first.
// Then the analysis may call ReadFile, Probed, Imported and Put concurrently. Save comes last.
type Cache struct {
	file  string
	read  func(path string) ([]byte, error)
	old   *graph
	state []state
	// restamped says that a file was touched, and is worth saving with its new stamp.
	restamped bool
	neededBy  [][]int32

	mu    sync.Mutex
	seen  *graph
	edges map[[2]int32]bool
}

// state is what this run knows of a stored node.
type state uint8

const (
	unexamined state = iota
	unchanged
	// sound is unchanged, along with all that it reaches.
	sound
	// stale has changed, or reaches something that has.
	stale
)

// Open reads the cache in a file that Locate named. One that is missing or damaged is
// empty. Sources are read from the disk with read.
func Open(file string, read func(path string) ([]byte, error)) *Cache {
	old := newGraph(load(file))
	return &Cache{file: file, read: read, old: old, state: make([]state, len(old.nodes)), seen: newGraph(nil), edges: map[[2]int32]bool{}}
}

// Findings returns the stored findings of a file, if they still stand. Without
// withSource they may lack their Source, which spares reading the file.
func (c *Cache) Findings(path string, withSource bool) ([]finding.Finding, bool) {
	i, ok := c.old.index[subject{path, true}]
	if !ok || !c.old.nodes[i].Checked || !c.stands(i) {
		return nil, false
	}
	n := &c.old.nodes[i]
	found := slices.Clone(n.Findings)
	if withSource && len(n.Sourced) > 0 {
		data, ok := c.reread(path, n.Digest)
		if !ok {
			return nil, false
		}
		source := string(data)
		for _, j := range n.Sourced {
			found[j].Source = source
		}
	}
	return found, true
}

// stands reports whether a stored node and all that it reaches are unchanged.
func (c *Cache) stands(start int32) bool {
	reached, queued := []int32{start}, map[int32]bool{start: true}
	for next := 0; next < len(reached); next++ {
		i := reached[next]
		if c.examine(i); c.state[i] == stale {
			return false
		}
		if c.state[i] == sound {
			continue
		}
		for _, need := range c.old.nodes[i].Needs {
			if c.state[need] != sound && !queued[need] {
				reached, queued[need] = append(reached, need), true
			}
		}
	}
	for _, i := range reached {
		c.state[i] = sound
	}
	return true
}

// examine compares one stored node with the disk, once.
func (c *Cache) examine(i int32) {
	if c.state[i] != unexamined {
		return
	}
	c.state[i] = unchanged
	n := &c.old.nodes[i]
	if !n.Subject.Contents {
		if resolve.Probe(n.Subject.Path) != n.Found {
			c.spoil(i)
		}
		return
	}
	now := stampOf(n.Subject.Path)
	if now == n.Stamp && now != (stamp{}) && n.Digest != "" {
		return
	}
	if _, same := c.reread(n.Subject.Path, n.Digest); !same {
		c.spoil(i)
	} else if now != n.Stamp {
		n.Stamp, c.restamped = now, true
	}
}

// spoil marks a stored node as stale, with all that reach it.
func (c *Cache) spoil(changed int32) {
	if c.neededBy == nil {
		c.neededBy = make([][]int32, len(c.old.nodes))
		for i := range c.old.nodes {
			for _, need := range c.old.nodes[i].Needs {
				c.neededBy[need] = append(c.neededBy[need], int32(i))
			}
		}
	}
	for pending := []int32{changed}; len(pending) > 0; pending = pending[1:] {
		if i := pending[0]; c.state[i] != stale {
			c.state[i] = stale
			pending = append(pending, c.neededBy[i]...)
		}
	}
}

// Save stores what this run has checked, and keeps the older findings that are not
// known to be stale. Of two runs at once, the later to save wins.
func (c *Cache) Save() error {
	if len(c.seen.nodes) == 0 && !c.restamped {
		return nil
	}
	// The graph holds one version of each path, so what rested on another must go.
	for i := range c.old.nodes {
		n := &c.old.nodes[i]
		if j, ok := c.seen.index[n.Subject]; ok {
			if now := &c.seen.nodes[j]; now.Found != n.Found || now.Digest != n.Digest {
				c.spoil(int32(i))
			}
		} else if n.Checked {
			c.examine(int32(i)) // No run asks for a file that was deleted.
		}
	}
	for i := range c.old.nodes {
		if c.old.nodes[i].Checked && c.state[i] != stale {
			c.keep(int32(i))
		}
	}
	return store(c.file, c.seen.nodes)
}

// keep carries a stored node, and all that it reaches, into this run's graph.
func (c *Cache) keep(i int32) int32 {
	old := &c.old.nodes[i]
	j, added := c.seen.add(old.Subject)
	n := &c.seen.nodes[j]
	if added {
		n.Found, n.Digest, n.Stamp = old.Found, old.Digest, old.Stamp
	}
	if old.Checked && !n.Checked {
		n.Checked, n.Findings, n.Sourced = true, old.Findings, old.Sourced
	}
	needs := old.Needs
	old.Needs = nil // This ends import cycles.
	for _, need := range needs {
		c.link(j, c.keep(need))
	}
	return j
}

// graph is a project's one table of paths.
type graph struct {
	nodes []node
	index map[subject]int32
}

func newGraph(nodes []node) *graph {
	g := &graph{nodes: nodes, index: make(map[subject]int32, len(nodes))}
	for i := range nodes {
		g.index[nodes[i].Subject] = int32(i)
	}
	return g
}

func (g *graph) add(s subject) (i int32, added bool) {
	i, known := g.index[s]
	if !known {
		i = int32(len(g.nodes))
		g.nodes, g.index[s] = append(g.nodes, node{Subject: s}), i
	}
	return i, !known
}
