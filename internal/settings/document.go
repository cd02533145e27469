package settings

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document is a TOML file, kept so that an error can name its line.
type document struct {
	path string
	text []byte
	// prefix leads to the table that is ours.
	prefix []string
}

// mention is a key, or with a value one of the strings under that key.
type mention struct {
	key    []string
	value  string
	offset uint32
}

func open(path string) (*document, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return &document{path: path, text: text}, err
}

// at places an error at a key's string, or with no value at the key.
func (d *document) at(err error, value string, key ...string) error {
	for _, m := range d.mentions() {
		if m.value == value && slices.Equal(m.key, key) {
			return d.atMention(err, m)
		}
	}
	return fmt.Errorf("%s: %w", d.path, err)
}

func (d *document) atMention(err error, m mention) error {
	return fmt.Errorf("%s:%d: %w", d.path, 1+bytes.Count(d.text[:m.offset], []byte("\n")), err)
}

// checkKeys returns an error for the first key that the struct has no place for.
func (d *document) checkKeys(top reflect.Type) error {
	for _, m := range d.mentions() {
		t := top
		for _, name := range m.key {
			for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
				t = t.Elem()
			}
			if t.Kind() != reflect.Struct {
				break
			}
			var valid []string
			fields := reflect.VisibleFields(t)
			for _, field := range fields {
				if tag := field.Tag.Get("toml"); tag != "" && tag != "-" {
					valid = append(valid, tag)
					if tag == name {
						t = field.Type
					}
				}
			}
			if !slices.Contains(valid, name) {
				return d.atMention(unknownKey(name, valid), m)
			}
		}
	}
	return nil
}

func unknownKey(name string, valid []string) error {
	if name == "tool" {
		return fmt.Errorf("unknown key %q; only %s puts the settings under [tool.unleak]", name, SharedFile)
	}
	return fmt.Errorf("unknown key %q; the nearest is %q", name, nearest(name, valid))
}

// mentions lists what is written under the prefix, in order, with keys from there on.
func (d *document) mentions() []mention {
	var all []mention
	add := func(key []string, value string, at *unstable.Node) {
		if n := len(d.prefix); len(key) > n && slices.Equal(key[:n], d.prefix) {
			all = append(all, mention{key[n:], value, at.Raw.Offset})
		}
	}
	extend := func(key []string, node *unstable.Node) []string {
		for parts := node.Key(); parts.Next(); {
			key = append(slices.Clip(key), string(parts.Node().Data))
			add(key, "", parts.Node())
		}
		return key
	}
	var visit func(key []string, node *unstable.Node)
	visit = func(key []string, node *unstable.Node) {
		switch node.Kind {
		case unstable.KeyValue:
			visit(extend(key, node), node.Value())
		case unstable.String:
			add(key, string(node.Data), node)
		case unstable.Array, unstable.InlineTable:
			for children := node.Children(); children.Next(); {
				visit(key, children.Node())
			}
		}
	}
	var p unstable.Parser
	var current []string
	for p.Reset(d.text); p.NextExpression(); {
		if node := p.Expression(); node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
			current = extend(nil, node)
		} else {
			visit(current, node)
		}
	}
	return all
}
