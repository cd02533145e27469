// Package cache keeps what a run's queries have left in a file, for the next run.
package cache

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"reflect"
	"unsafe"

	"unleak/internal/overlay"
	"unleak/internal/query"
)

// A file has sections: the Index, each column of the Graph, the lengths of its values, and those values. A
// run in which nothing has changed reads only the first.

// Cache is that of one project, for one run.
type Cache struct {
	*query.Store
	file string
}

// Open reads the cache in a file that Locate named. One that is missing or damaged is empty.
func Open(file string, view *overlay.View) *Cache {
	index, head := readIndex(file)
	return &Cache{file: file, Store: query.NewStore(view, index, func() *query.Graph { return readGraph(file, head) })}
}

func readIndex(file string) (index query.Index, section []byte) {
	head := readSections(file, 1)
	if head == nil || gob.NewDecoder(bytes.NewReader(head[0])).Decode(&index) != nil {
		return query.Index{}, nil
	}
	return index, head[0]
}

// readGraph returns nil if the file is damaged, or if another run has replaced it since its head was read.
func readGraph(file string, head []byte) *query.Graph {
	var graph query.Graph
	var lengths []int32
	columns := append(graph.Columns(), &lengths)
	sections := readSections(file, len(columns)+2)
	if sections == nil || !bytes.Equal(sections[0], head) {
		return nil
	}
	for i, column := range columns {
		setColumn(column, sections[i+1])
	}
	values := sections[len(sections)-1]
	graph.Value = make([][]byte, len(lengths))
	for i, length := range lengths {
		graph.Value[i], values = values[:length], values[length:]
	}
	return &graph
}

// A column, given as a pointer to its slice, is stored as it lies in memory. Only the same build reads it again.

func bytesOf(column any) []byte {
	slice := reflect.ValueOf(column).Elem()
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// setColumn shares the section, which is an allocation of its own and so is aligned.
func setColumn(column any, section []byte) {
	slice := reflect.ValueOf(column).Elem()
	element := slice.Type().Elem()
	slice.Set(reflect.SliceAt(element, unsafe.Pointer(unsafe.SliceData(section)), len(section)/int(element.Size())))
}

// Save stores what this run has found out, with the earlier results that are not known to be stale. Of
// two runs at once, the later to save wins.
func (c *Cache) Save() error {
	if c.View.Torn() || !c.Outdated() || c.isTrifling() {
		return nil
	}
	index, graph := c.Next()
	var head bytes.Buffer
	if err := gob.NewEncoder(&head).Encode(index); err != nil {
		return err
	}
	lengths := make([]int32, len(graph.Value))
	for i, value := range graph.Value {
		lengths[i] = int32(len(value))
	}
	return replace(c.file, func(out *bufio.Writer) {
		writeSection(out, c.file, head.Bytes())
		for _, column := range append(graph.Columns(), &lengths) {
			writeSection(out, c.file, bytesOf(column))
		}
		writeSection(out, c.file, graph.Value...)
	})
}

// isTrifling reports whether the run has done less work than writing the file would be, as for an edit
// of one file in a large project. The next run then does that work again.
func (c *Cache) isTrifling() bool {
	const resultsPerComputation, computationsPerCheck = 50, 10
	computed, verified, stored := c.Effort()
	return computed+verified > 0 && (computed+verified*computationsPerCheck)*resultsPerComputation < stored
}
