package settings

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Explain returns the error of decoding a TOML file into a T in its writer's terms: with the
// file and the place, and for a value of the wrong type with its key and what that takes.
func Explain[T any](path string, text []byte, err error) error {
	var located *toml.DecodeError
	if errors.As(err, &located) {
		line, column := located.Position()
		path = fmt.Sprintf("%s:%d:%d", path, line, column)
	}
	var written map[string]any
	if toml.Unmarshal(text, &written) == nil {
		all := misfits("", written, reflect.TypeFor[T]())
		// The place is that of the first in the file.
		i := slices.IndexFunc(all, func(m misfit) bool {
			return located != nil && strings.Contains(m.key+".", dotted(located.Key())+".")
		})
		if len(all) > 0 {
			err = all[max(i, 0)]
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// A misfit is a value whose type its key does not take.
type misfit struct{ key, wanted, found string }

func (m misfit) Error() string { return fmt.Sprintf("%s takes %s, not %s", m.key, m.wanted, m.found) }

func misfits(key string, value any, want reflect.Type) (all []misfit) {
	if !fits(value, want) {
		return []misfit{{key, described(want, false), describedValue(value)}}
	}
	switch want = pointee(want); value := value.(type) {
	case []any:
		for i := 0; i < len(value) && want.Kind() == reflect.Slice; i++ {
			if !fits(value[i], want.Elem()) {
				return []misfit{{key, described(want, false), "a list with " + describedValue(value[i])}}
			}
			all = append(all, misfits(key, value[i], want.Elem())...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if inner := memberOf(want, name); inner != nil {
				all = append(all, misfits(strings.TrimPrefix(key+"."+dotted([]string{name}), "."), value[name], inner)...)
			}
		}
	}
	return all
}

func fits(value any, want reflect.Type) bool {
	return want.Kind() == reflect.Interface || noun(want) == noun(reflect.TypeOf(value))
}

// memberOf returns the type of a table's key, or nil if that is not read.
func memberOf(table reflect.Type, name string) reflect.Type {
	switch table.Kind() {
	case reflect.Map:
		return table.Elem()
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(table) {
			if strings.EqualFold(field.Tag.Get("toml"), name) {
				return field.Type
			}
		}
	}
	return nil
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func noun(t reflect.Type) string {
	switch t = pointee(t); {
	case t.PkgPath() == "time" || t.PkgPath() == reflect.TypeFor[toml.LocalDate]().PkgPath():
		return "date"
	case t.Kind() == reflect.Slice:
		return "list"
	case t.Kind() == reflect.Map || t.Kind() == reflect.Struct:
		return "table"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case t.Kind() == reflect.Int || t.Kind() == reflect.Int64:
		return "whole number"
	case t.Kind() == reflect.Float64:
		return "float"
	}
	return t.Kind().String()
}

func described(t reflect.Type, plural bool) string {
	name := "a " + noun(t)
	if plural {
		name = noun(t) + "s"
	}
	if (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && t.Elem().Kind() != reflect.Interface {
		name += " of " + described(t.Elem(), true)
	}
	return name
}

func describedValue(value any) string { return described(reflect.TypeOf(value), false) }

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func dotted(key []string) string {
	key = slices.Clone(key)
	for i, name := range key {
		if !bareKey.MatchString(name) {
			key[i] = strconv.Quote(name)
		}
	}
	return strings.Join(key, ".")
}
