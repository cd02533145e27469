package cache

import (
	"crypto/sha256"
	"slices"

	"unleak/internal/finding"
	"unleak/internal/resolve"
)

// ReadFile reads a file for the analysis, and notes which bytes that got.
func (c *Cache) ReadFile(path string) ([]byte, error) {
	// Stamped first, so that an edit during the read leaves the stamp out of date.
	before := stampOf(path)
	data, err := c.read(path)
	var digest string
	if err == nil {
		digest = digestOf(data)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i, added := c.seen.add(subject{path, true})
	if n := &c.seen.nodes[i]; added {
		n.Digest, n.Stamp = digest, before
	} else if n.Digest != digest {
		n.Digest = "" // The analysis has now seen two versions.
	}
	return data, err
}

// Probed notes that the module at importer depends on what is at path.
func (c *Cache) Probed(importer, path string, found resolve.Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from, _ := c.seen.add(subject{importer, true})
	to, _ := c.seen.add(subject{path, false})
	c.seen.nodes[to].Found = found
	c.link(from, to)
}

// Imported notes that the module at importer depends on the one at path, which has been read.
func (c *Cache) Imported(importer, path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from, _ := c.seen.add(subject{importer, true})
	to, _ := c.seen.add(subject{path, true})
	c.link(from, to)
}

func (c *Cache) link(from, to int32) {
	if edge := [2]int32{from, to}; !c.edges[edge] {
		c.edges[edge] = true
		c.seen.nodes[from].Needs = append(c.seen.nodes[from].Needs, to)
	}
}

// Put notes the findings of a file that was read through ReadFile.
func (c *Cache) Put(path string, found []finding.Finding) {
	found = slices.Clone(found)
	var source, digest string
	if i := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Source != "" }); i >= 0 {
		source, digest = found[i].Source, digestOf([]byte(found[i].Source))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i, _ := c.seen.add(subject{path, true})
	n := &c.seen.nodes[i]
	n.Checked, n.Findings, n.Sourced = true, found, nil
	for j := range found {
		// A source that had to be decoded differs from the file, and is stored.
		if source != "" && digest == n.Digest && found[j].Source == source {
			found[j].Source, n.Sourced = "", append(n.Sourced, j)
		}
	}
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}

// reread returns a file's bytes, and whether they have the digest. A pipe is
// left for the analysis to read.
func (c *Cache) reread(path, digest string) ([]byte, bool) {
	if digest == "" || resolve.Probe(path) != resolve.Regular {
		return nil, false
	}
	data, err := c.read(path)
	return data, err == nil && digestOf(data) == digest
}
